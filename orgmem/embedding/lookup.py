"""Finding a model by its name: in a folder, in the Hugging Face cache, or else on the hub."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from orgmem.config.team import HUB_NAME
from orgmem.embedding.source import (
    MODULES,
    PINNED,
    SHARD_INDEX,
    WEIGHTS,
    Source,
    absence_marker,
    repository_folder,
    unavailable,
)
from orgmem.reporting import Reporter


def find_source(model: str, reporter: Reporter, *, download: bool) -> Source:
    # Anything shaped like a hub name is one, so that a folder in a clone cannot stand in for it.
    if not HUB_NAME.fullmatch(model):
        return _local(model)
    name = model if "/" in model else f"sentence-transformers/{model}"
    source = cached(name)
    if source:
        return source
    hint = f" (for the folder of that name, write ./{model})" if os.path.isdir(model) else ""
    if not download:
        state = "only partly" if repository_folder(name).is_dir() else "not"
        raise unavailable(name, f"is {state} downloaded; run `orgmem reindex` to fetch it{hint}")

    from orgmem.embedding.download import download_model

    download_model(name, reporter, hint)
    source = cached(name)
    if source:
        return source
    raise unavailable(name, "lacks files that an embedding model needs; choose another model")


def _local(model: str) -> Source:
    folder = os.path.abspath(os.path.expanduser(model))
    if not model or not os.path.isdir(folder):
        raise unavailable(repr(model), "is neither a folder nor a Hugging Face name; correct the setting")
    return Source(folder, Path(folder))


def cached(name: str) -> Source | None:
    """Return the pinned snapshot.

    Else that of `main`, or failing that any whole one: other tools move `main` for one file.
    """
    repository = repository_folder(name)
    main = ""
    with suppress(OSError, ValueError):
        main = (repository / "refs" / "main").read_text("ascii").strip()
    with suppress(OSError):
        for folder in sorted((repository / "snapshots").iterdir(), key=lambda f: (f.name != main, f.name)):
            source = Source(name, folder, folder.name)
            if folder.name == PINNED.get(name, folder.name) and _is_whole(source):
                return source
    return None


def _is_whole(source: Source) -> bool:
    folder = source.folder
    # transformers fetches a model without its pooling; guessing that would spoil vectors unnoticed.
    if not (folder / MODULES).exists() and not absence_marker(folder, MODULES).exists():
        return False
    with source.reading(MODULES):
        modules = source.read_json(MODULES, optional=True) or [{"type": "Transformer", "path": ""}]
        return all(_has_module(source, module["type"], module["path"]) for module in modules)


def _has_module(source: Source, kind: str, path: str) -> bool:
    folder = source.folder / path
    if kind.endswith("Pooling"):
        return (folder / "config.json").exists()
    if kind.endswith("Dense"):
        return (folder / "config.json").exists() and (folder / WEIGHTS).exists()
    if not kind.endswith("Transformer"):
        return True
    shards = source.read_json(os.path.join(path, SHARD_INDEX), optional=True).get("weight_map", {})
    needed = {"config.json", *(shards.values() or [WEIGHTS])}
    vocabularies = ("tokenizer.json", "vocab.*", "*.model")
    return all((folder / name).exists() for name in needed) and any(
        file.exists() for pattern in vocabularies for file in folder.glob(pattern)
    )
