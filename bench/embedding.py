"""Bulk embedding, as the base install does it, against sentence-transformers on the same cores.

python bench/embedding.py WORK_FOLDER DATA_FOLDER...

It needs the `sentence-transformers` extra. Neither side uses a GPU or the cache of vectors.
"""

import argparse
import os
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

import torch
from corpora import build_store, mixed_records
from sentence_transformers import SentenceTransformer

from orgmem.config.team import DEFAULT_MODEL
from orgmem.embedding.cpu_encoder import CpuEncoder
from orgmem.embedding.lookup import find_source
from orgmem.embedding.recipe import read_recipe
from orgmem.reporting import Reporter
from orgmem.search.passages import passages_of
from orgmem.store.user_folders import user_folder


def real_passages(work: Path, folders: list[Path], count: int, max_tokens: int) -> list[str]:
    """The passages that indexing these documents would embed, in order."""
    project = work / f"{'+'.join(folder.name for folder in folders)}-passages-{count}"
    with build_store(project, islice(mixed_records(folders), count), embed=False) as memory:
        entries = memory._cache.read(
            lambda catalog: [catalog.entry(record["id"]) for record in islice(mixed_records(folders), count)]
        )
    return [passage for entry in entries if entry for passage in passages_of(entry.record, max_tokens)][:count]


def seconds(encode: Callable[[list[str]], Any], passages: list[str]) -> float:
    time.sleep(0.5)  # the other side's idle threads spin for a moment
    started = time.perf_counter()
    encode(passages)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path, help="where the store is built, and kept for the next run")
    parser.add_argument("folders", type=Path, nargs="+", help="BEIR-layout folders")
    parser.add_argument("--passages", type=int, default=500)
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    recipe = read_recipe(find_source(DEFAULT_MODEL, Reporter(), download=True))
    # The weights are stored as bfloat16, which most CPUs compute many times more slowly.
    library = SentenceTransformer(str(recipe.source.folder), device="cpu", model_kwargs={"torch_dtype": "float32"})
    library.max_seq_length = recipe.max_tokens
    encoders: dict[str, Callable[[list[str]], Any]] = {
        "orgmem": CpuEncoder(recipe, user_folder("cache"), bulk=True).encode_passages,
        "sentence-transformers": lambda texts: library.encode(
            texts, prompt=recipe.passage_prefix, normalize_embeddings=True
        ),
    }
    passages = real_passages(arguments.work, arguments.folders, arguments.passages, recipe.max_tokens)

    # This also warms both up.
    own, theirs = (encode(passages[:32]) for encode in encoders.values())
    rounds = [{name: seconds(encode, passages) for name, encode in encoders.items()} for _ in range(arguments.rounds)]
    times = {name: median(round[name] for round in rounds) for name in encoders}
    print(f"{len(passages)} passages, {DEFAULT_MODEL}, {os.cpu_count()} cores, {torch.get_num_threads()} torch threads")
    for name, value in times.items():
        print(f"{name:<22}{value:6.2f} s {len(passages) / value:6.0f} passages a second")
    print(f"orgmem / sentence-transformers: {times['orgmem'] / times['sentence-transformers']:.2f}")
    print(f"Lowest cosine between their vectors, of {len(own)}: {(own * theirs).sum(axis=1).min():.6f}")


if __name__ == "__main__":
    main()
