"""What a busy year's store costs a job that starts with an empty cache.

python bench/fresh_clone.py WORK_FOLDER [--against OLD_CHECKOUT]
"""

import argparse
import os
import random
import shutil
import subprocess
import sys
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

from repositories import commit_all, git
from timing import Command, medians

from orgmem import Memory

ORGMEM = [sys.executable, "-m", "orgmem"]
HERE = Path(__file__).resolve().parents[1]
WORDS = [
    "cache",
    "pool",
    "token",
    "queue",
    "index",
    "schema",
    "lock",
    "retry",
    "upload",
    "parser",
    "session",
    "worker",
    "socket",
    "limit",
    "config",
]
FAILING = "import sys; print('ConnectionError: the pool is exhausted'); sys.exit(1)"


def year_of_files(records: int, *, released: bool) -> Iterator[tuple[str, str]]:
    """Five red runs for each record, a fifth of them on main. The release wrote no symptoms, and less of a run."""
    rng, start = random.Random(0), datetime.now(UTC).replace(microsecond=0) - timedelta(days=365)

    def source(branch: str, run: str) -> str:
        fields = {"by": "github-actions", "url": f"https://example.com/runs/{run}", "job": "test", "command": "pytest"}
        fields |= {"branch": branch, "commit": f"c{rng.getrandbits(156):039x}"}
        fields |= {} if released else {"runner": "pytest", "platform": "linux", "ran": str(rng.randrange(900, 999))}
        return "  source:\n" + "".join(f"    {key}: {value}\n" for key, value in (fields | {"run": run}).items())

    def signal(id: str, kind: str, time: datetime, rest: str) -> tuple[str, str]:
        path = f"signals/{time:%Y/%m}/{id}.{kind}.{time:%Y%m%d%H%M%S}-{rng.getrandbits(32):08x}.yaml"
        return path, f'signal:\n  record: {id}\n  kind: {kind}\n  timestamp: "{time:%Y-%m-%dT%H:%M:%SZ}"\n{rest}'

    def said(words: int) -> str:
        return " ".join(rng.choices(WORDS, k=words))

    episodes = records * 2 // 5
    for n in range(episodes, records):
        id, about = f"kn-{n}", f"  concept: {said(6)} {n}\n  definition: {said(40)}\n  confidence: 0.8\n"
        text = f"knowledge:\n  id: {id}\n  category: pattern\n{about}  tags: [{said(1)}]\n"
        if n % 20:
            yield f"semantic/patterns/{id}.yaml", text
        else:
            about = f"  name: {said(3)}\n  trigger:\n    condition: {said(4)}\n    type: hybrid\n    priority: low\n"
            steps = "".join(f"    - step: {step}\n      action: {said(8)}\n" for step in (1, 2, 3))
            yield f"procedural/general/pr-{n}.yaml", f"procedure:\n  id: pr-{n}\n{about}  steps:\n{steps}"
    for n in range(records * 5):
        time, run = start + timedelta(days=365 * n / (records * 5)), f"run-{n}"
        id, branch = f"ep-{n % episodes}", "main" if rng.random() < 0.2 else f"topic-{n // 3}"
        if n < episodes:
            error, test = f"{said(5)} {n}", f"tests/test_{said(1)}.py::test_{said(1)}_{n}"
            text = f'episode:\n  id: {id}\n  type: failure\n  timestamp: "{time:%Y-%m-%dT%H:%M:%SZ}"\n'
            text += f"  event:\n    description: {error}\n  learning:\n    confidence: 0.8\n  tags: [ci]\n"
            text += f"{source(branch, run)}  fingerprint: f{n:015x}\n  failedTests:\n    - {test}\n  body: |-\n"
            text += "".join(f"    E   {said(8)}\n" for _ in range(12))
            if not released:
                text += f"  recognisedBy:\n    version: 1\n    key: k{n:015x}\n    errors:\n      - type: ValueError\n"
                text += f"        message: {error}\n        tests:\n          - {test}\n"
            yield f"episodes/{time:%Y/%m}/{id}.yaml", text
        else:
            yield signal(id, "seen", time, source(branch, run))
        fix = f"  commits: [c{rng.getrandbits(156):039x}]\n  subjects:\n    - Fix {said(4)}\n  closes:\n    - {run}\n"
        yield signal(id, "fixed", time + timedelta(minutes=20), fix + source(branch, f"{run}-green"))


def build(project: Path, records: int, *, released: bool = False, fold: bool = False) -> Path:
    if project.exists():
        return project
    project.mkdir(parents=True)
    git(project, "init", "-q", "-b", "main")
    subprocess.run([*ORGMEM, "init"], cwd=project, check=True, capture_output=True)
    for path, text in year_of_files(records, released=released):
        (file := project / ".claude/memory" / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
    git(project, "add", "-A")
    if fold:
        with Memory.open(project) as memory:
            memory.consolidate(fold_signals=True, apply=True)
    commit_all(project)
    return project


def as_cloned(project: Path, work: Path) -> None:
    """Take away what earlier runs left, which a new clone would not have: the cache and private failures."""
    for folder in "cache", "data":
        shutil.rmtree(work / folder, ignore_errors=True)
    git(project, "clean", "-fdxq")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path, help="where the stores are built, and kept for the next run")
    parser.add_argument("--against", type=Path, help="another version's source, to compare first indexing with")
    parser.add_argument("--records", type=int, default=1000)
    parser.add_argument("--scale", type=int, default=10, help="how many times larger the store that is indexed is")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    work, size = arguments.work.resolve(), arguments.records
    os.environ.update(ORGMEM_MODEL="none", ORGMEM_CACHE_DIR=str(work / "cache"), ORGMEM_DATA_DIR=str(work / "data"))

    def cold(project: Path, *words: str, code: int = 0, source: Path = HERE) -> Command:
        before = partial(as_cloned, project, work)
        return Command([*ORGMEM, *words], project, before, {"PYTHONPATH": str(source)}, code)

    stores = {
        "empty": build(work / "empty", 0),
        "as 0.1.0 wrote it": build(work / f"released-{size}", size, released=True),
        "as written now": build(work / f"current-{size}", size),
        "folded": build(work / f"folded-{size}", size, fold=True),
    }
    for colour, script, code in (("green", "pass", 0), ("red", FAILING, 1)):
        captured = ("capture", "--", sys.executable, "-S", "-c", script)
        times = medians({name: cold(at, *captured, code=code) for name, at in stores.items()}, arguments.rounds, 1)
        for name, seconds in times.items():
            print(
                f"{colour:<6}{name:<20}{seconds * 1000:6.0f} ms  {seconds / times['empty']:.2f} times the empty store"
            )
    if arguments.against:
        large = build(work / f"released-{size * arguments.scale}", size * arguments.scale, released=True)
        sources = {"now": HERE, "before": arguments.against.resolve()}
        times = medians({name: cold(large, "show", "ep-0", source=at) for name, at in sources.items()}, 1, 0)
        print(f"first indexing: {times['now']:.1f} s, {times['before'] / times['now']:.1f} times as fast as before")


if __name__ == "__main__":
    main()
