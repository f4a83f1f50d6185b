"""The first reading of a history against `git log -p`, and then a cold query with and without that history.

python bench/history_speed.py WORK_FOLDER CLONE

The clone needs a store with some records, and an uncommitted change. Growth is measured on made-up histories.
"""

import argparse
import random
import shutil
import subprocess
from pathlib import Path

from timing import ORGMEM, Command, medians, peak_megabytes

_FILES, _LINES = 300, 40


def make_history(folder: Path, commits: int) -> Path:
    """Each commit changes a line in two files, and every third says that it is a fix."""
    if folder.exists():
        return folder
    subprocess.run(["git", "init", "-q", "-b", "main", str(folder)], check=True)
    chance = random.Random(0)
    files = {f"src/part{n % 20}/file{n}.py": [f"value_{line} = {n}\n" for line in range(_LINES)] for n in range(_FILES)}
    with subprocess.Popen(
        ["git", "-C", str(folder), "fast-import", "--quiet"], stdin=subprocess.PIPE, text=True
    ) as git:
        for number in range(commits):
            message = f"{'Fix' if number % 3 == 0 else 'Change'} value {number}"
            git.stdin.write(f"commit refs/heads/main\ncommitter A <a@example.com> {10**9 + number} +0000\n")
            git.stdin.write(f"data {len(message)}\n{message}\n")
            for path in chance.sample(list(files), 2) if number else files:
                files[path][chance.randrange(_LINES)] = f"result = compute(value_{number})\n"
                text = "".join(files[path])
                git.stdin.write(f"M 644 inline {path}\ndata {len(text)}\n{text}\n")
    return folder


def first_reading(clone: Path, cache: Path, rounds: int) -> None:
    def forget() -> None:
        shutil.rmtree(cache, ignore_errors=True)

    ours = Command([ORGMEM, "query", "--git", "-n", "1"], clone, forget, {"ORGMEM_CACHE_DIR": str(cache)})
    times = medians({"ours": ours, "git": Command(["git", "log", "-p"], clone)}, rounds, warm_up=1)
    commits = int(subprocess.check_output(["git", "-C", str(clone), "rev-list", "--count", "HEAD"]))
    ratio, each, peak = times["ours"] / times["git"], times["ours"] / commits * 1000, peak_megabytes(ours, 0.02)
    print(
        f"{commits:,} commits: {times['ours']:.1f} s, {ratio:.2f} x git log -p, {each:.2f} ms a commit, {peak:.0f} MB"
    )


def later_commands(clone: Path, without_history: Path, rounds: int) -> None:
    """Time a query and `advise` in the clone, against a query in a copy of its store that has no history."""
    shutil.copytree(clone / ".claude", without_history / ".claude", dirs_exist_ok=True)
    subprocess.run(["git", "init", "-q", str(without_history)], check=True)
    for folder in clone, without_history:
        subprocess.run([ORGMEM, "reindex"], cwd=folder, check=True, capture_output=True)
    query = [ORGMEM, "query", "error in the parser"]
    commands = {
        "query over records alone": Command(query, without_history),
        "query": Command(query, clone),
        "advise": Command([ORGMEM, "advise"], clone),
    }
    times = medians(commands, rounds)
    for name, seconds in times.items():
        print(f"{name:<26}{seconds * 1000:5.0f} ms: {seconds / times['query over records alone']:.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    work = arguments.work.resolve()
    # An empty cache would index the store too, so the first reading is timed in a clone that has none.
    plain = work / "without-store"
    shutil.rmtree(plain, ignore_errors=True)
    subprocess.run(["git", "clone", "-q", str(arguments.clone), str(plain)], check=True)
    shutil.rmtree(plain / ".claude", ignore_errors=True)
    first_reading(plain, work / "cache", arguments.rounds)
    for commits in (10_000, 50_000):
        first_reading(make_history(work / f"history-{commits}", commits), work / "cache", 1)
    later_commands(arguments.clone, work / "records-alone", 5 * arguments.rounds)


if __name__ == "__main__":
    main()
