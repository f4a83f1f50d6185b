"""A record's globs mean what they mean to git."""

import subprocess

import pytest

from orgmem.records.globs import concerns, covers

PATHS = [
    *("app.py", "_app.py", ".env", "!urgent.txt", "#draft", "build", "a b.txt", "what?.md", "whatX.md", "模块.py"),
    *("src/app.py", "src/_app.py", "src/App.PY", "src/7.py", "src/.hidden.py", "src/*.py", "src/a-b.py", "src/].py"),
    *("src/deep/er/app.py", "src/build/out.js", "lib/src/app.py", "lib/build/x", "doc/a[1].md", "doc/a1.md"),
]
GLOBS = [
    *("*.py", "/*.py", "app.py", "/app.py", "src", "src/", "/src/", "build", "build/", "src/*", "src/*/", "*", "**"),
    *("src/**", "**/app.py", "src/**/app.py", "**/build/**", "src/**/", "s**c/app.py", "src/**.py", "*/app.py"),
    *("src/[^_]*.py", "src/[!_]*.py", "src/[a-z]*.py", "src/[[:digit:]].py", "src/[]].py", "src/a[-_]b.py"),
    *(r"src/\*.py", r"\!urgent.txt", r"\#draft", r"/what\?.md", r"doc/a\[1\].md", r"/a\ b.txt", "what?.md"),
    *("?app.py", ".*", "src/*.PY", "*.py  ", "模块.*", "src/[", "src/@(app).py", "~/*", "src/-*"),
]


@pytest.mark.parametrize("glob", GLOBS)
def test_a_glob_matches_what_git_ignores_for_it(folder, glob):
    folder.git("init", "-q")
    (folder.root / ".gitignore").write_text(glob + "\n", encoding="utf-8")
    command = ["git", "-c", "core.ignoreCase=false", "check-ignore", "--stdin", "-z"]
    done = subprocess.run(command, input="\0".join(PATHS), cwd=folder.root, capture_output=True, encoding="utf-8")
    assert [path for path in PATHS if concerns(glob, path)] == done.stdout.split("\0")[:-1]


@pytest.mark.parametrize(
    ("globs", "covered"),
    [
        (["src/**", "!src/made/**"], ["src/a.py"]),
        (["src/", "!src/made/", "keep.py"], ["src/a.py", "src/made/keep.py"]),
        (["!src/made/"], ["src/a.py", "b.py"]),
        (["*.py", "!{a,b}.py"], ["src/made/keep.py", "src/made/c.py"]),
    ],
)
def test_an_exclusion_takes_back_what_came_before_it(project, memory, globs, covered):
    paths = ["src/a.py", "src/made/keep.py", "src/made/c.py", "b.py"]
    assert [path for path in paths if covers(globs, path)] == covered

    memory.add({"type": "semantic", "concept": "No eval", "paths": globs, "guard": {"pattern": "eval"}})
    diff = "".join(f"--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+eval(text)\n" for path in paths)
    assert {violation.path for violation in memory.advise(diff=diff).violations} == set(covered)
    assert [path for path in paths if memory.advise(paths=[path]).tips] == covered
    assert [path for path in paths if memory.query(paths=[path]).memories] == covered
    assert not [problem for problem in memory.check() if problem.message.startswith("!")]


def test_windows_separators_and_names_in_brackets_are_understood():
    assert concerns(r"src\auth\*.py", "src/auth/login.py")
    assert concerns("app/[id]/*.tsx", "app/[id]/page.tsx")
    assert concerns("app/[...slug].tsx", "app/[...slug].tsx")
    assert concerns("*.{js, ts}", "a.ts")


def test_a_glob_of_many_stars_is_answered():
    assert not concerns("*a" * 30 + "*b", "ab" + "a" * 200)
    assert not concerns("**/a/" * 20 + "b", "b/" + "a/" * 60 + "c")
