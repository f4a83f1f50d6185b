"""A red `capture` with 500 and 5,000 stored failures, against another checkout.

python bench/red_capture.py WORK_FOLDER OTHER_CHECKOUT

The failures are copies of one that the other checkout captured from pytest's output, each with its own test and
error. All are still open on the branch, which is the most that a run has to look through.
"""

import argparse
import os
import random
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

from fresh_clone import WORDS
from repositories import commit_all, git
from timing import Command, medians, seconds

ORGMEM = [sys.executable, "-m", "orgmem"]
HERE = Path(__file__).resolve().parents[1]
TEST = "def test_NAME():\n    raise ValueError('WORDS')\n"
CAPTURE = [*ORGMEM, "capture", "--", "sh", "-c", "cat ../pytest.log; exit 1"]


def write_log(work: Path, name: str, words: str) -> None:
    (work / "test_shop.py").write_text(TEST.replace("NAME", name).replace("WORDS", words))
    pytest = [sys.executable, "-m", "pytest", "-c", os.devnull, "--rootdir", ".", "test_shop.py"]
    (work / "pytest.log").write_bytes(subprocess.run(pytest, cwd=work, capture_output=True, check=False).stdout)


def build(project: Path, failures: int, env: dict[str, str]) -> Path:
    if project.exists():
        return project
    project.mkdir(parents=True)
    git(project, "init", "-q", "-b", "main")
    seconds(Command([*ORGMEM, "init"], project, env=env))
    commit_all(project)
    write_log(project.parent, "placeholder", "some placeholder words")
    seconds(Command(CAPTURE, project, env=env, code=1))
    [first] = project.glob(".claude/memory/episodes/**/*.yaml")
    rng, text = random.Random(0), first.read_text()
    for number in range(1, failures):
        own = text.replace(first.stem, f"ep-{number}").replace("some placeholder words", " ".join(rng.sample(WORDS, 5)))
        own = re.sub(r"(?m)^( +(?:fingerprint|key|run): ).*", rf"\g<1>f{number:015x}", own)
        first.with_stem(f"ep-{number}").write_text(own.replace("placeholder", f"{rng.choice(WORDS)}_{number}"))
    commit_all(project)
    return project


def as_committed(project: Path, env: dict[str, str]) -> None:
    git(project, "clean", "-fdq")
    seconds(Command([*ORGMEM, "show", "ep-1"], project, env=env))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path, help="where the stores are built, and kept for the next run")
    parser.add_argument("other", type=Path, help="the top of the other checkout")
    parser.add_argument("--rounds", type=int, default=9)
    arguments = parser.parse_args()
    work = arguments.work.resolve()
    shared = {"CI": "true", "ORGMEM_MODEL": "none", "ORGMEM_DATA_DIR": str(work / "data")}
    envs = {
        side: shared | {"PYTHONPATH": str(code), "ORGMEM_CACHE_DIR": str(work / f"cache-{side}")}
        for side, code in {"this": HERE, "other": arguments.other.resolve()}.items()
    }
    commands = {}
    for size in (500, 5_000):
        for side, env in envs.items():
            project = build(work / f"{side}-{size}", size, envs["other"])
            commands[f"{side} {size}"] = Command(CAPTURE, project, partial(as_committed, project, env), env, code=1)
    write_log(work, "checkout", "the pool is exhausted")
    times = medians(commands, arguments.rounds)
    for name, value in times.items():
        print(f"{name:<12}{value * 1000:6.0f} ms")
    print(f"this / other, with 500: {times['this 500'] / times['other 500']:.2f}")
    print(f"5,000 / 500, in this:   {times['this 5000'] / times['this 500']:.2f}")


if __name__ == "__main__":
    main()
