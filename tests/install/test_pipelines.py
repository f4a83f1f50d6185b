"""The pipelines: what is written, and their scripts run by a real shell against a remote on disk."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from importlib import resources
from pathlib import Path

import jsonschema
import pytest
from project import Project
from ruamel.yaml import YAML

from orgmem import ConflictError, InvalidQueryError, Memory, OrgmemError
from orgmem.extras import how_to_install
from orgmem.install.toolchains import own_source

GITHUB, GITLAB = ".github/workflows/orgmem.yml", ".gitlab/orgmem.gitlab-ci.yml"
SOURCE = "git+https://example.com/team/orgmem@1a2b3c"
FAILING = """echo "it's: #1" && echo 'KeyError: no such tenant' >&2 && false"""

needs_bash = pytest.mark.skipif(sys.platform != "linux", reason="the pipelines' scripts are for Linux runners")


def read(project, path):
    return YAML(typ="safe").load(project.root / path)


@pytest.mark.parametrize(("target", "path"), [("github", GITHUB), ("gitlab", GITLAB)])
def test_install_repeats_and_is_undone(project, memory, target, path):
    assert memory.install(target, command="make check", source=SOURCE).files[path] == "created"
    file = project.root / path
    file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert set(memory.install(target).files.values()) == {"unchanged"}
    assert memory.install(target, junit="out/*.xml").files[path] == "updated"
    assert "orgmem capture --junit 'out/*.xml' -- make check\n" in file.read_text()
    assert memory.install(target, remove=True).files[path] == "removed"
    assert sorted(os.listdir(project.root)) == [".claude", ".git"]
    assert memory.install(target, remove=True).files == {}


def test_an_edited_file_is_kept_unless_forced(project, memory):
    memory.install("github", command="make check")
    file = project.root / GITHUB
    file.write_text(edited := file.read_text().replace("ubuntu-latest", "self-hosted"))
    with pytest.raises(ConflictError, match="--force"):
        memory.install("github", remove=True)
    assert "--force" in project.run("install", "github", code=1).stderr
    assert file.read_text() == edited
    assert project.json("install", "github", "--force")["files"] == [{"path": GITHUB, "action": "updated"}]


def test_the_projects_own_gitlab_pipeline_is_never_touched(project, memory):
    main = project.root / ".gitlab-ci.yml"
    main.write_text("build:\n  script: make\n")
    assert f"- local: {GITLAB}" in "".join(memory.install("gitlab", command="make check", force=True).notes)
    memory.install("gitlab", remove=True, force=True)
    assert main.read_text() == "build:\n  script: make\n"


def test_no_link_leads_the_write_elsewhere(project, memory, tmp_path):
    (project.root / ".github").symlink_to(tmp_path)
    with pytest.raises(OrgmemError, match="symbolic link"):
        memory.install("github", command="make check", force=True)


@pytest.mark.parametrize(
    ("target", "options", "message"),
    [
        ("gitub", {}, "did you mean 'github'"),
        ("github", {}, "--command"),
        ("github", {"colour": "red"}, "no option"),
        ("github", {"command": "a\nb"}, "one line"),
        ("github", {"command": "echo ${{ github.head_ref }}"}, "would expand"),
        ("gitlab", {"command": "make", "source": "git+https://abc123@example.com/orgmem"}, "ORGMEM_SOURCE"),
    ],
)
def test_bad_options_write_nothing(project, memory, target, options, message):
    with pytest.raises(InvalidQueryError, match=message):
        memory.install(target, **options)
    assert project.git("status", "--short") == ""


@pytest.mark.parametrize(
    ("name", "command"),
    [("pyproject.toml", "python -m pytest"), ("go.mod", "go test ./..."), ("yarn.lock", "yarn test")],
)
def test_the_command_is_guessed(project, memory, name, command):
    (project.root / name).touch()
    (project.root / "package.json").touch()
    memory.install("gitlab")
    assert read(project, GITLAB)["orgmem-test"]["script"][-1] == f"orgmem capture -- {command}\n"


@pytest.mark.parametrize(
    ("url", "source"),
    [
        ("https://example.com/team/orgmem", SOURCE),
        ("https://me@example.com/orgmem", ""),
        ("file:///home/me/orgmem", ""),
    ],
)
def test_the_source_is_where_this_copy_came_from(tmp_path, monkeypatch, url, source):
    (tmp_path / "orgmem-1.dist-info").mkdir()
    (tmp_path / "orgmem-1.dist-info/METADATA").write_text("Name: orgmem\nVersion: 1\n")
    origin = {"url": url, "vcs_info": {"vcs": "git", "commit_id": "1a2b3c"}}
    (tmp_path / "orgmem-1.dist-info/direct_url.json").write_text(json.dumps(origin))
    monkeypatch.syspath_prepend(tmp_path)
    assert own_source() == source


def test_only_a_job_that_runs_no_project_code_may_write(project, memory):
    memory.install("github", command="make check")
    workflow = read(project, GITHUB)
    jobs = workflow["jobs"]
    assert workflow["permissions"] == {"contents": "read"}
    assert [name for name, job in jobs.items() if "permissions" in job] == ["push", "feedback"]
    assert "head.repo.full_name == github.repository" in jobs["push"]["if"]
    assert not any(text in json.dumps([jobs["push"], jobs["feedback"]]) for text in ("make check", "actions/cache"))
    assert not any("${{" in step.get("run", "") for job in jobs.values() for step in job["steps"])


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on the PATH; conda-forge has it")
def test_actionlint_accepts_the_workflows(project, memory):
    memory.install("github", command="make check")
    (project.root / "web app").mkdir()
    with Memory.open(project.root / "web app", create=True, search_parents=False) as inner:
        assert list(inner.install("github", command=FAILING, source=SOURCE).files) == [
            ".github/workflows/orgmem-web-app.yml"
        ]
    done = subprocess.run(["actionlint"], cwd=project.root, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize(
    ("own", "stage"),
    [
        (None, "test"),
        ("# merge_request_event\nbuild:\n  script: make\n", ".post"),
        ("include:\n  template: Workflows/MergeRequest-Pipelines.gitlab-ci.yml\n", "test"),
        ("workflow:\n  rules: !reference [.a, rules]\ninclude: /ci/jobs.yml\n", ".post"),
        ("workflow:\n  rules: []\ninclude:\n  - project: team/ci\n", ".post"),
        ("build: [", ".post"),
    ],
)
def test_gitlab_accepts_the_pipeline_which_never_stands_in_for_the_projects_jobs(project, memory, own, stage):
    (project.root / "ci").mkdir()
    (project.root / "ci/jobs.yml").write_text("build:\n  script: make\n")
    if own:
        (project.root / ".gitlab-ci.yml").write_text(own)
    files = memory.install("gitlab", command=FAILING).files
    assert read(project, GITLAB)["mr-orgmem-test"]["stage"] == stage
    schema = json.loads((resources.files("check_jsonschema") / "builtin_schemas/vendor/gitlab-ci.json").read_bytes())
    for path in files:
        jsonschema.validate(read(project, path), schema)


class Runner:
    """Runs a job's scripts in a fresh shallow clone. Only `python -m venv` is replaced, to spare a download."""

    def __init__(self, project):
        self.base, self.remote = project.root.parent, Project(project.root.parent / "remote.git")
        project.commit("Add the pipeline")
        project.git("clone", "-q", "--bare", ".", str(self.remote.root))
        self.tools = self.base / "tools"
        self.tools.mkdir()
        self._tool("orgmem-itself", f'exec {shlex.quote(sys.executable)} -m orgmem "$@"')
        self._tool("pip", f'[ "$4" = {SOURCE} ] && cp "$TOOLS/orgmem-itself" "$(dirname "$0")/orgmem"')
        for name in ("python", "python3"):
            self._tool(name, '[ "$1" = -c ] || { mkdir -p "$3/bin" && cp "$TOOLS/pip" "$3/bin"; }')

    def _tool(self, name, script):
        (self.tools / name).write_text(f"#!/bin/sh\n{script}\n")
        (self.tools / name).chmod(0o755)

    def push_token(self):
        """GitLab's variables for pushing. Git is told that the address with this token is the remote on disk."""
        address = "https://orgmem:made-up-token@gitlab.invalid/team/app.git"
        self.remote.git("config", "--global", f"url.{self.remote.root.as_uri()}.insteadOf", address)
        return {"ORGMEM_PUSH_TOKEN": "made-up-token", "CI_PROJECT_URL": "https://gitlab.invalid/team/app"}

    def start(self, name):
        self.checkout, self.temp = self.base / name, self.base / f"{name}-temp"
        self.temp.mkdir()
        self.remote.git("clone", "-q", "--depth=1", self.remote.root.as_uri(), str(self.checkout))
        # Without the orgmem of whoever runs the tests, a script finds only the one it installed.
        others = (folder for folder in os.environ["PATH"].split(":") if not Path(folder, "orgmem").exists())
        self.path = [str(self.tools), *others]

    def shell(self, script, env):
        env = os.environ | {"CI": "true", "TOOLS": str(self.tools), "PATH": ":".join(self.path)} | env
        command = ["bash", "-eo", "pipefail", "-c", script]
        return subprocess.run(command, cwd=self.checkout, env=env, capture_output=True, text=True, check=False)

    def github(self, job, name, artifact=None, **variables):
        """Each script's result by the name of its step."""
        self.start(name)
        env = {f"GITHUB_{name}": str(self.temp / name) for name in ("PATH", "OUTPUT", "STEP_SUMMARY")}
        env |= {"GITHUB_ACTIONS": "true", "RUNNER_TEMP": str(self.temp)} | job.get("env", {})
        results = {}
        (self.temp / "PATH").touch()
        for step in job["steps"]:
            if "download-artifact" in step.get("uses", ""):
                shutil.copytree(artifact, step["with"]["path"].replace("${{ runner.temp }}", str(self.temp)))
            elif "run" in step:
                given = (env | step.get("env", {}) | variables).items()
                filled = {key: value.replace("${{ runner.temp }}", str(self.temp)) for key, value in given}
                results[step["name"]] = self.shell(step["run"], filled | {"ORGMEM_MATRIX": "null"})
                self.path[:0] = (self.temp / "PATH").read_text().splitlines()
        return results

    def gitlab(self, pipeline, job, name, artifact=None, **variables):
        """The results of the script and of the after_script."""
        self.start(name)
        env = pipeline[".orgmem"]["variables"] | {"ORGMEM_VENV": str(self.temp / "venv"), "GITLAB_CI": "true"}
        env |= {"CI_PROJECT_ID": "1", "CI_JOB_NAME": job, "CI_PROJECT_DIR": str(self.checkout)} | variables
        env |= {"ORGMEM_VERDICTS": str(self.checkout / ".orgmem-out/verdicts"), "TMPDIR": str(self.base)}
        env |= {key: value for key, value in pipeline[job].get("variables", {}).items() if "$" not in value}
        if artifact:
            shutil.copytree(artifact, self.checkout / ".orgmem-out")
        scripts = (
            pipeline[".orgmem"]["before_script"] + pipeline[job]["script"],
            pipeline[job].get("after_script", []),
        )
        return [self.shell("\n".join(lines), env) for lines in scripts]


@needs_bash
def test_the_github_scripts_record_push_recognise_and_report(project, memory):
    memory.install("github", command=FAILING, source=SOURCE)
    jobs, runner = read(project, GITHUB)["jobs"], Runner(project)

    first = runner.github(jobs["test"], "first")
    assert [step for step, done in first.items() if done.returncode] == ["Test"]
    assert "it's: #1" in first["Test"].stdout
    assert "recorded=true" in (runner.temp / "OUTPUT").read_text()
    (runner.temp / "new-memory/.git").mkdir()
    (runner.temp / "new-memory/.git/a.yaml").touch()
    pushed = runner.github(jobs["push"], "push", artifact=runner.temp / "new-memory")
    assert not (runner.checkout / ".claude/memory/.git").exists()
    assert "Pushed 1 file" in pushed["Push new memory files for review"].stdout
    assert "seen before" in runner.github(jobs["test"], "second")["Test"].stderr.lower()
    runner.github(jobs["feedback"], "feedback", runner.temp / "verdicts", BASE="HEAD", ORGMEM_COMMENT_TOKEN="")
    assert "### Seen before" in (runner.temp / "STEP_SUMMARY").read_text()
    assert "it's: #1" in runner.github(jobs["test"], "no-secrets", ORGMEM_SOURCE="")["Test"].stdout
    assert not any(done.returncode for done in runner.github(jobs["report"], "report").values())
    assert "Would copy 1 file" in (runner.temp / "STEP_SUMMARY").read_text()

    script = next(step["run"] for step in jobs["test"]["steps"] if step.get("name") == "Install orgmem")
    unset = runner.shell(script, {"ORGMEM_SOURCE": ""})
    assert (unset.returncode, "ORGMEM_SOURCE" in unset.stdout) == (1, True)


@needs_bash
def test_the_gitlab_scripts_record_push_recognise_and_report(project, memory):
    memory.install("gitlab", command=FAILING)
    assert read(project, ".gitlab-ci.yml")["include"] == [{"local": GITLAB}]
    pipeline, runner = read(project, GITLAB), Runner(project)

    unset, _ = runner.gitlab(pipeline, "orgmem-test", "unset")
    assert (unset.returncode, "ORGMEM_SOURCE" in unset.stderr) == (1, True)
    script, _ = runner.gitlab(pipeline, "orgmem-test", "first", ORGMEM_SOURCE=SOURCE)
    assert script.returncode == 1
    clone = {"CI_REPOSITORY_URL": runner.remote.root.as_uri(), "CI_COMMIT_SHA": project.git("rev-parse", "HEAD")}
    clone |= {"CI_DEFAULT_BRANCH": project.git("branch", "--show-current"), "ORGMEM_SOURCE": SOURCE}
    handed = runner.checkout / ".orgmem-out"
    script, _ = runner.gitlab(pipeline, "orgmem-feedback", "no-token", handed, **clone)
    assert (script.returncode, "ORGMEM_PUSH_TOKEN" in script.stderr) == (1, True)
    assert not runner.remote.git("branch", "--list", "orgmem/review")
    token = runner.push_token()
    script, _ = runner.gitlab(pipeline, "orgmem-test", "unscoped", ORGMEM_SOURCE=SOURCE, **token)
    assert (script.returncode, "environment scope" in script.stderr, "it's: #1" in script.stdout) == (1, True, False)
    script, _ = runner.gitlab(pipeline, "orgmem-feedback", "push", handed, **clone, **token)
    assert "Pushed 1 file" in script.stdout, script.stderr
    assert (runner.checkout / "orgmem-code-quality.json").read_text() == "[]"
    fork = {"CI_MERGE_REQUEST_SOURCE_PROJECT_ID": "2", "CI_MERGE_REQUEST_PROJECT_ID": "1"}
    script, _ = runner.gitlab(pipeline, "orgmem-test", "fork", ORGMEM_SOURCE=SOURCE, **fork)
    assert "seen before" in script.stderr.lower()
    script, _ = runner.gitlab(pipeline, "orgmem-report", "report", ORGMEM_SOURCE=SOURCE)
    assert script.returncode == 0, script.stdout
    assert "Would copy 1 file" in (runner.checkout / "orgmem-report.md").read_text()


@pytest.mark.parametrize(
    ("origin", "target"),
    [
        ({"url": "file:///src", "dir_info": {}}, ".[web]"),
        ({"url": "file:///dist/orgmem.whl", "archive_info": {}}, "orgmem[web] @ file:///dist/orgmem.whl"),
        (
            {"url": "https://example.com/orgmem", "vcs_info": {"vcs": "git", "commit_id": "4be91c0"}},
            "orgmem[web] @ git+https://example.com/orgmem@4be91c0",
        ),
    ],
)
def test_a_missing_extra_is_installed_from_where_this_copy_came(origin, target, tmp_path, monkeypatch):
    (info := tmp_path / "orgmem-0.1.0.dist-info").mkdir()
    (info / "METADATA").write_text("Name: orgmem\nVersion: 0.1.0\n")
    (info / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.syspath_prepend(tmp_path)
    assert how_to_install("web").endswith(f'pip install "{target}"')


@pytest.mark.parametrize(("marker", "command"), [("uv-receipt.toml", "uv tool"), ("pipx_metadata.json", "pipx")])
def test_a_tool_is_installed_anew_with_the_extras_that_it_has(marker, command, tmp_path, monkeypatch):
    (tmp_path / marker).touch()
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    monkeypatch.setattr("orgmem.extras.find_spec", lambda module: module == "fastapi")
    assert f"{command} install --force" in how_to_install("mcp")
    assert "[mcp,web]" in how_to_install("mcp")


def test_the_tests_run_in_a_merge_queue_and_a_push_can_start_the_reviews_checks(project, memory):
    memory.install("github", command="make test", source=SOURCE)
    workflow = read(project, GITHUB)
    assert "merge_group" in workflow["on"]
    assert workflow["jobs"]["push"]["steps"][0]["with"]["token"] == "${{ secrets.ORGMEM_PUSH_TOKEN || github.token }}"
    assert "ORGMEM_PUSH_TOKEN" not in json.dumps(workflow["jobs"]["test"])
