"""Query speed in a git repository of real text, each figure against a yardstick from the same run.

python bench/speed.py WORK_FOLDER DATA_FOLDER... [--only PART]
"""

import argparse
import random
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from itertools import cycle, islice, zip_longest
from pathlib import Path
from statistics import mean, median
from typing import Any, NamedTuple
from unittest import mock

import numpy as np
from corpora import questions_in
from repositories import git
from scale import dated_records, index, repository, write_record
from timing import IMPORTS, ORGMEM, Command, medians, peak_megabytes

from orgmem import Memory
from orgmem.catalog.catalog import Catalog
from orgmem.embedding.cpu_encoder import CpuEncoder
from orgmem.records.kinds import Flat
from orgmem.records.text import text_fields
from orgmem.reporting import Reporter
from orgmem.text.terms import query_terms, terms_of

WARM_UP = 5
CHANGED_ON_BRANCH = 20


class Setting(NamedTuple):
    project: Path
    records: list[dict[str, Any]]
    query: Command
    questions: list[str]
    rounds: int


def distinct_questions(folders: list[Path], count: int) -> list[str]:
    """From each set in turn, so that the largest does not decide the figure."""
    sets = [[question.text for question in questions_in(folder)] for folder in folders]
    for seed, texts in enumerate(sets):
        random.Random(seed).shuffle(texts)
    return list(dict.fromkeys(text for turn in zip_longest(*sets) for text in turn if text))[:count]


def edits(setting: Setting) -> Iterator[None]:
    """Each step gives another record a sentence that no run has embedded before."""
    for record in cycle(setting.records):
        sentence = f"Checked again in build {time.time_ns()}, and it still holds."
        yield write_record(setting.project, record | {"body": f"{sentence}\n{record['body']}"})


def restore(project: Path) -> None:
    git(project, "switch", "-q", "--discard-changes", "main")


def compare(calls: Mapping[str, Callable[[str], object]], questions: list[str]) -> None:
    """Time two calls on each question, once. They take turns at going first."""
    times: dict[str, list[float]] = {name: [] for name in calls}
    for number, question in enumerate(questions):
        for name in list(calls)[:: -1 if number % 2 else 1]:
            started = time.perf_counter()
            calls[name](question)
            if number >= WARM_UP:
                times[name].append(1000 * (time.perf_counter() - started))
    for name, values in times.items():
        print(f"  {name:<14}median {median(values):7.2f} ms   mean {mean(values):7.2f} ms")
    own, yardstick = times.values()
    ratios = f"{median(own) / median(yardstick):.2f} by medians, {mean(own) / mean(yardstick):.2f} by means"
    print(f"  {' / '.join(calls)}: {ratios}")


def cold(setting: Setting) -> None:
    print("A cold hybrid query")
    commands = {"query": setting.query, "imports": Command(IMPORTS)}
    times = medians(commands, setting.rounds)
    for name, command in commands.items():
        print(f"  {name:<14}{times[name] * 1000:6.0f} ms {peak_megabytes(command):6.0f} MB")
    print(f"  query / imports: {times['query'] / times['imports']:.2f}")


def changed(setting: Setting) -> None:
    print("A cold hybrid query after one file was changed by hand")
    commands = {"changed": setting.query._replace(before=edits(setting).__next__), "unchanged": setting.query}
    times = medians(commands, setting.rounds)
    for name, value in times.items():
        print(f"  {name:<14}{value * 1000:6.0f} ms")
    print(f"  changed / unchanged: {times['changed'] / times['unchanged']:.2f}")


def warm(setting: Setting) -> None:
    print(f"A hybrid query in a long-lived process, {len(setting.questions) - WARM_UP} distinct queries")
    with Memory.open(setting.project) as memory:
        encoder = memory._services.model().open(memory._cache.root, Reporter(), download=False)
        compare({"Memory.query": memory.query, "encoding": encoder.encode_query}, setting.questions)


def keywords(setting: Setting) -> None:
    print(f"The top 10 by keywords, {len(setting.questions) - WARM_UP} distinct queries, first-time terms included")

    def run(catalog: Catalog) -> None:
        columns = memory._services.indexes.columns(catalog)
        own, allowed = memory._services.indexes.keywords(), np.ones(columns.count, np.bool_)
        entries = filter(None, map(columns.entry, range(columns.count)))
        texts = (fts5_text(entry.record) for entry in entries)
        with database:
            database.execute("CREATE VIRTUAL TABLE records USING fts5(text, content='', tokenize='ascii')")
            database.executemany("INSERT INTO records VALUES (?)", zip(texts))
            database.execute("INSERT INTO records (records) VALUES ('optimize')")
        calls: dict[str, Callable[[str], object]] = {
            "orgmem": lambda text: top_ten(own.score(query_terms(text), allowed).bm25),
            "SQLite FTS5": lambda text: fts5_top_ten(database, text),
        }
        compare(calls, setting.questions)

    with Memory.open(setting.project) as memory, closing(sqlite3.connect(":memory:")) as database:
        memory._cache.read(run)


def top_ten(scores: Any) -> object:
    best = np.argpartition(-scores, min(10, len(scores) - 1))[:10]
    return best[np.argsort(-scores[best])]


def fts5_token(term: str) -> str:
    """In hexadecimal, FTS5's tokenizer leaves a term whole."""
    return term.encode().hex()


def fts5_text(record: Flat) -> str:
    return " ".join(fts5_token(term) for _, text in text_fields(record) for term in terms_of(text))


def fts5_top_ten(database: sqlite3.Connection, text: str) -> object:
    match = " OR ".join(map(fts5_token, query_terms(text))) or '""'
    sql = "SELECT rowid FROM records WHERE records MATCH ? ORDER BY bm25(records) LIMIT 10"
    return database.execute(sql, (match,)).fetchall()


def branches(setting: Setting) -> None:
    print("Passages embedded, and the time until every record is indexed")
    project = setting.project
    git(project, "switch", "-q", "-C", "edited")
    for _ in islice(edits(setting), CHANGED_ON_BRANCH):
        pass
    git(project, "commit", "-qam", "Edit some records")
    count_embedded(f"a new branch, {CHANGED_ON_BRANCH} records edited", project)
    for branch in ("main", "edited"):
        git(project, "switch", "-q", branch)
        count_embedded(f"back to `{branch}`", project)
    with tempfile.TemporaryDirectory(dir=project.parent) as second:
        git(project, "worktree", "add", "-q", "--detach", second, "main")
        count_embedded("a second worktree", Path(second))
        with Memory.open(second) as memory:
            memory._cache.reset()
    git(project, "worktree", "prune")


def count_embedded(label: str, project: Path) -> None:
    """`reindex` leaves nothing for later, as a query might."""
    spy = mock.patch.object(CpuEncoder, "encode_passages", autospec=True, side_effect=CpuEncoder.encode_passages)
    with spy as encode, Memory.open(project) as memory:
        started = time.perf_counter()
        done = memory.reindex()
        seconds = time.perf_counter() - started
    passages = sum(len(call.args[1]) for call in encode.call_args_list)
    print(f"  {label:<34}{passages:5} passages{seconds:7.1f} s   {done.embedded:,} of {done.records:,} have vectors")


def main() -> None:
    parts = {part.__name__: part for part in (cold, changed, warm, keywords, branches)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path, help="where the store is built, and kept for the next run")
    parser.add_argument("folders", type=Path, nargs="+", help="BEIR-layout folders; the first gives the cold query")
    parser.add_argument("--only", choices=parts, action="append")
    parser.add_argument("--size", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=21, help="of each cold command")
    parser.add_argument("--queries", type=int, default=300, help="in a long-lived process")
    arguments = parser.parse_args()
    size, folders = arguments.size, arguments.folders
    project = repository(arguments.work, folders, size)
    setting = Setting(
        project,
        list(islice(dated_records(folders), min(size, 100))),
        Command([ORGMEM, "query", questions_in(folders[0])[2].text], project),
        distinct_questions(folders, arguments.queries + WARM_UP),
        arguments.rounds,
    )
    print(f"{size:,} records from {', '.join(folder.name for folder in folders)}")
    for name in arguments.only or parts:
        restore(project)
        index(project, size)
        parts[name](setting)
    restore(project)


if __name__ == "__main__":
    main()
