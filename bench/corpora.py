"""BEIR-layout folders (`corpus.jsonl`, `queries.jsonl`, `qrels.tsv`) as orgmem stores."""

import csv
import itertools
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from orgmem import Memory
from orgmem.cli.output.terminal import TerminalReporter


class Question(NamedTuple):
    text: str
    tags: list[str]
    answers: set[str]


def read_lines(file: Path) -> list[dict[str, Any]]:
    with file.open(encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


def record_id(document_id: str) -> str:
    return "doc-" + re.sub(r"[^\w-]", lambda match: f".{ord(match[0]):x}", document_id)


def as_record(document: dict[str, Any]) -> dict[str, Any]:
    """One document, one record: its title, else its first line, names it. A conversation becomes a tag."""
    metadata, title, text = document.get("metadata", {}), document.get("title", "").strip(), document["text"]
    if not title:
        title, _, text = text.strip().partition("\n")
    return {
        "type": "episode",
        "id": record_id(document["_id"]),
        "timestamp": metadata.get("created") or metadata.get("date") or "2026-01-01",
        "event": {"description": title or "(empty)"},
        "body": text,
        "tags": [metadata["conversation"]] if "conversation" in metadata else [],
    }


def mixed_records(folders: Iterable[Path]) -> Iterator[dict[str, Any]]:
    """The documents of several sets, shuffled, and then again under new ids for as long as anyone asks."""
    records = [
        (record := as_record(document)) | {"id": f"{folder.name}-{record['id']}"}
        for folder in folders
        for document in read_lines(folder / "corpus.jsonl")
    ]
    random.Random(0).shuffle(records)
    for turn in itertools.count():
        yield from (record | {"id": f"{record['id']}-{turn}"} for record in records)


def questions_in(folder: Path) -> list[Question]:
    """LoCoMo's category 5 has no answer in the conversation, and is left out."""
    answers = defaultdict(set)
    with (folder / "qrels.tsv").open(encoding="utf-8", newline="") as lines:
        for query, document, score in list(csv.reader(lines, delimiter="\t"))[1:]:
            if float(score) > 0:
                answers[query].add(record_id(document))
    questions = []
    for query in read_lines(folder / "queries.jsonl"):
        metadata = query.get("metadata", {})
        tags = [metadata["conversation"]] if "conversation" in metadata else []
        if answers[query["_id"]] and not (tags and metadata.get("category") == 5):
            questions.append(Question(query["text"], tags, answers[query["_id"]]))
    return questions


def build_store(project: Path, records: Iterable[dict[str, Any]], *, embed: bool = True) -> Memory:
    """Import the records and embed them. A store left by an earlier run is reused."""
    project.mkdir(parents=True, exist_ok=True)
    memory = Memory.open(project, create=True, search_parents=False, reporter=TerminalReporter())
    source = project / "records.jsonl"
    text = "".join(json.dumps(record) + "\n" for record in records)
    if not (source.exists() and source.read_text() == text and len(memory.ids()) == text.count("\n")):
        source.write_text(text)
        if skipped := memory.import_files(source).skipped:
            raise SystemExit(f"Not imported: {skipped[:5]}")
    if embed and (done := memory.reindex()).embedded != done.records:
        raise SystemExit("The model is not available, so the figures would be for keywords alone.")
    return memory


def store_of(folder: Path, work: Path) -> Memory:
    return build_store(work / folder.name, map(as_record, read_lines(folder / "corpus.jsonl")))
