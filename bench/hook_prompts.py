"""How often the prompt hook shows the right record, and how often it keeps quiet when no record applies.

python bench/hook_prompts.py WORK_FOLDER DOCUMENTS [--half tuning] [--among BEIR_FOLDER ...]

The prompts in hook_prompts.jsonl are model-written and model-labelled. `sources` are the right documents, and
`holding` is text that tells the right records from the others in a file of many rules. Tune on the tuning half only.
The reporting half was seen once before the rule's last change; the `fresh` set was not.
"""

import argparse
import json
import os
import random
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any
from unittest.mock import patch

from corpora import build_store, mixed_records, read_lines
from documents import copy_documents

from orgmem import Memory
from orgmem.advice.by_prompt import records_for
from orgmem.records.kinds import Flat
from orgmem.records.text import title_of

LIMIT = 3
SMALL_STORE = 5
Prompt = dict[str, Any]
Outcome = tuple[Prompt, list[Flat]]


def is_right(prompt: Prompt, record: Flat) -> bool:
    path = record.get("source", {}).get("path", "").removeprefix("docs/")
    return path in prompt["sources"] and prompt.get("holding", "") in json.dumps(record, ensure_ascii=False).lower()


def ask(memory: Memory, prompts: Iterable[Prompt]) -> list[Outcome]:
    parts = memory._services
    return parts.cache.read(
        lambda catalog: [(one, records_for(parts, catalog, one["prompt"], LIMIT)) for one in prompts]
    )


def imported(documents: Path, project: Path) -> list[Flat]:
    copy_documents(documents, project / "docs")
    with Memory.open(project, create=True, search_parents=False) as memory:
        memory.import_files([project / "docs"])
        return [json.loads(line) for line in memory.export().splitlines()]


def in_small_stores(work: Path, records: list[Flat], prompts: list[Prompt]) -> list[Outcome]:
    """Each store holds the right records for a few prompts, and is asked those and every everyday prompt."""
    on_topic, everyday = [one for one in prompts if one["sources"]], [one for one in prompts if not one["sources"]]
    random.Random(0).shuffle(on_topic)
    outcomes = []
    for start in range(0, len(on_topic), SMALL_STORE):
        own = on_topic[start : start + SMALL_STORE]
        right = [next(record for record in records if is_right(one, record)) for one in own]
        with build_store(work / str(start), {record["id"]: record for record in right}.values()) as memory:
            outcomes += ask(memory, own + everyday)
    return outcomes


def report(name: str, outcomes: list[Outcome], *, mistakes: bool) -> None:
    on_topic = [[is_right(prompt, record) for record in shown] for prompt, shown in outcomes if prompt["sources"]]
    silent = [not shown for prompt, shown in outcomes if not prompt["sources"]]
    found, shown_in_all = sum(map(any, on_topic)), sum(map(len, on_topic))
    precision = sum(map(sum, on_topic)) / (shown_in_all or 1)
    print(
        f"{name:<32} right record {found}/{len(on_topic)} ({found / len(on_topic):.0%}), "
        f"silence {sum(silent)}/{len(silent)} ({sum(silent) / len(silent):.0%}), "
        f"{shown_in_all / len(on_topic):.1f} shown on topic, of which {precision:.0%} labelled right"
    )
    for prompt, shown in outcomes if mistakes else []:
        if not any(is_right(prompt, record) for record in shown) and (shown or prompt["sources"]):
            print(f"    {prompt['prompt'][:70]} -> {[title_of(record)[:30] for record in shown]}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path, help="where the stores are built, and kept for the next run")
    parser.add_argument("documents", type=Path, help="a folder of Markdown")
    parser.add_argument("--half", choices=("tuning", "reporting", "fresh"), default="reporting")
    parser.add_argument("--among", type=Path, nargs="+", help="BEIR-layout folders that fill a larger store")
    parser.add_argument("--records", type=int, default=10_000, help="the size of that store")
    parser.add_argument("--mistakes", action="store_true", help="list them")
    arguments = parser.parse_args()
    prompts = [one for one in read_lines(Path(__file__).with_suffix(".jsonl")) if one["half"] == arguments.half]
    work = arguments.work.resolve()
    records = imported(arguments.documents, work / "imported")
    stores = {"documents": records}
    if arguments.among:
        stores["large"] = [*records, *islice(mixed_records(arguments.among), arguments.records - len(records))]
    for name, contents in stores.items():
        with build_store(work / name, contents) as memory:
            report(f"{len(contents):,} records", ask(memory, prompts), mistakes=arguments.mistakes)
            with patch.dict(os.environ, ORGMEM_MODEL="none"):
                report(f"{len(contents):,} records, no model", ask(memory, prompts), mistakes=False)
    small = in_small_stores(work / arguments.half, records, prompts)
    report(f"stores of {SMALL_STORE} records", small, mistakes=arguments.mistakes)


if __name__ == "__main__":
    main()
