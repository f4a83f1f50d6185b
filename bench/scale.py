"""A cold hybrid `orgmem query`, and the first indexing, as the store grows.

python bench/scale.py WORK_FOLDER DATA_FOLDER... [--plot docs/scale.svg]
"""

import argparse
import json
import re
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from corpora import mixed_records, questions_in, read_lines
from repositories import commit_all, git
from timing import IMPORTS, ORGMEM, Command, medians, peak_megabytes

from orgmem import Memory
from orgmem.cli.output.terminal import TerminalReporter

MONTHS = 60
UNPRINTABLE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufeff\ufffe\uffff]")
# Each has a contrast above 3.5 to 1 on white and on GitHub's dark page.
GREY, BLUE = "#767f89", "#2f7fe0"


def quoted(value: object) -> str:
    """JSON is YAML, once the characters that YAML does not take as they are have been escaped."""
    return UNPRINTABLE.sub(lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False))


def dated_records(folders: list[Path]) -> Iterator[dict[str, Any]]:
    for number, record in enumerate(mixed_records(folders)):
        year, month = divmod(number % MONTHS, 12)
        yield record | {"timestamp": f"{2021 + year}-{month + 1:02}-{number % 28 + 1:02}T12:00:00Z"}


def write_record(project: Path, record: dict[str, Any]) -> None:
    """Straight to its file: an import also checks and redacts, which is measured elsewhere."""
    folder = project.joinpath(".claude/memory/episodes", *record["timestamp"].split("-")[:2])
    folder.mkdir(parents=True, exist_ok=True)
    fields = "".join(f"  {name}: {quoted(record[name])}\n" for name in ("id", "timestamp", "tags", "body"))
    text = f"episode:\n{fields}  event:\n    description: {quoted(record['event']['description'])}\n"
    (folder / f"{record['id']}.yaml").write_text(text, encoding="utf-8")


def repository(work: Path, folders: list[Path], size: int) -> Path:
    """A git repository with this many records committed on `main`. One left by an earlier run is reused."""
    project = work.absolute() / f"{'+'.join(folder.name for folder in folders)}-{size}"
    if not (finished := project / ".git" / "written").exists():
        project.mkdir(parents=True, exist_ok=True)
        git(project, "init", "-q", "-b", "main")
        Memory.open(project, create=True, search_parents=False).close()
        for record in islice(dated_records(folders), size):
            write_record(project, record)
        commit_all(project)
        finished.touch()
    return project


def index(project: Path, size: int) -> None:
    with Memory.open(project, search_parents=False, reporter=TerminalReporter()) as memory:
        done = memory.reindex()
        if done.records != size or done.embedded != size:
            raise SystemExit(f"{project} should have {size} records with vectors, but has {done}.")


def first_indexing(project: Path) -> str:
    started = time.perf_counter()
    peak = peak_megabytes(Command([ORGMEM, "reindex", "--rebuild"], project), every=0.02)
    return f"{time.perf_counter() - started:9.1f} s{peak:7.0f} MB"


def plot(times: dict[int, float], imports: float, file: Path) -> None:
    import matplotlib
    from matplotlib.figure import Figure

    colours = dict.fromkeys(["text.color", "axes.labelcolor", "axes.edgecolor", "xtick.color", "ytick.color"], GREY)
    matplotlib.rcParams.update(colours)
    matplotlib.rcParams.update({"font.size": 11, "svg.hashsalt": "orgmem"})
    figure = Figure(figsize=(7, 3.6), layout="constrained")
    axes = figure.subplots()
    axes.plot(list(times), list(times.values()), "o-", color=BLUE, linewidth=2, label="orgmem query, hybrid")
    axes.axhline(imports, color=GREY, linestyle="--", linewidth=1, label="Python importing its libraries")
    for size, value in times.items():
        axes.annotate(f"{value:.2f} s", (size, value), (5, 8), textcoords="offset points", ha="right", color=BLUE)
    axes.set(xscale="log", xlabel="Records in the store (log scale)", ylabel="Seconds from a cold start")
    axes.set(xlim=(min(times) / 2.2, max(times) * 1.6), ylim=(0, 1.35 * max(times.values())))
    axes.set_xticks(list(times), [f"{size:,}" for size in times])
    axes.minorticks_off()
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False, loc="upper left")
    figure.savefig(file, transparent=True, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path, help="where the stores are built, and kept for the next run")
    parser.add_argument("folders", type=Path, nargs="+", help="BEIR-layout folders; the first gives the query")
    parser.add_argument("--size", type=int, action="append", help="default: 100, 1,000, 10,000 and 100,000")
    parser.add_argument("--keep-index", action="store_true", help="do not index anew, and so do not time it")
    parser.add_argument("--plot", type=Path, help="write a plot of time against size to this file")
    parser.add_argument("--rounds", type=int, default=15)
    arguments = parser.parse_args()
    sizes, folders = sorted(set(arguments.size or (100, 1_000, 10_000, 100_000))), arguments.folders
    texts = min(sizes[-1], sum(len(read_lines(folder / "corpus.jsonl")) for folder in folders))
    print(f"{texts:,} real documents, repeated under new ids in any larger store. They are embedded beforehand:")
    print("first indexing reads the files, indexes keywords and takes the vectors from the shared cache.", flush=True)
    enough = next(size for size in sizes if size >= texts)
    index(repository(arguments.work, folders, enough), enough)

    projects, indexing = {}, {}
    for size in sizes:
        projects[size] = repository(arguments.work, folders, size)
        indexing[size] = "" if arguments.keep_index else first_indexing(projects[size])
        index(projects[size], size)
    query = [ORGMEM, "query", questions_in(folders[0])[2].text]
    commands = {str(size): Command(query, project) for size, project in projects.items()}
    times = medians(commands | {"imports": Command(IMPORTS)}, arguments.rounds)

    print(f"{'records':>8}{'cold query':>12}{'x imports':>11}{'peak':>10}{'first indexing':>21}")
    for size in sizes:
        value, peak = times[str(size)], peak_megabytes(commands[str(size)])
        print(f"{size:8,}{value * 1000:9.0f} ms{value / times['imports']:11.2f}{peak:7.0f} MB{indexing[size]}")
    print(f"imports alone: {times['imports'] * 1000:.0f} ms")
    if len(sizes) > 1:
        print(f"{sizes[-1]:,} / {sizes[-2]:,} records: {times[str(sizes[-1])] / times[str(sizes[-2])]:.2f}")
    if arguments.plot:
        plot({size: times[str(size)] for size in sizes}, times["imports"], arguments.plot)


if __name__ == "__main__":
    main()
