"""Where a model's files are: a local folder or a snapshot in the Hugging Face cache.

The cache is read directly, because importing huggingface_hub costs more than a whole query.
"""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from orgmem.config.team import DEFAULT_MODEL
from orgmem.errors import ModelUnavailableError, OrgmemError

WEIGHTS = "model.safetensors"
SHARD_INDEX = "model.safetensors.index.json"
MODULES = "modules.json"

# A later upload under the same name must not change a team's vectors, or part them from their organisation's.
PINNED = {DEFAULT_MODEL: "d0638e6c9b1f30388df3fd3187951b547c422883"}


class Source(NamedTuple):
    """A model on disk. `revision` is the hub's commit, and empty for a local folder."""

    name: str
    folder: Path
    revision: str = ""

    def read_json(self, name: str, *, optional: bool = False) -> Any:
        """Return the file's content; `{}` for an optional file that is absent."""
        path = self.folder / name
        if optional and not path.exists():
            return {}
        with self.reading(name):
            return json.loads(path.read_bytes())

    def damaged(self, cause: str) -> ModelUnavailableError:
        way_out = (
            f"delete {self.folder.parents[1]} and run `orgmem reindex` to download it again"
            if self.revision
            else "put a complete copy of the model there"
        )
        return unavailable(self.name, f"is damaged or incomplete ({cause}); {way_out}")

    @contextmanager
    def reading(self, what: str) -> Iterator[None]:
        """Blame the model's files for a failure inside the block."""
        try:
            yield
        except OrgmemError:
            raise
        except FileNotFoundError as error:
            raise self.damaged(f"{what} is missing") from error
        except Exception as error:  # The files can hold anything, and tokenizers raises plain Exception.
            raise self.damaged(f"{what}: {summary(error)}") from error


def unavailable(name: str, rest: str) -> ModelUnavailableError:
    return ModelUnavailableError(" ".join(f"The model {name} {rest}.".splitlines()))


def summary(error: BaseException) -> str:
    """Return the start of a library's message, which may run to paragraphs."""
    lines = str(error).strip().splitlines()
    return lines[0][:160].rstrip(".") if lines else type(error).__name__


def hub_cache() -> Path:
    """Return the folder that huggingface_hub would use."""
    get = os.environ.get
    home = get("HF_HOME") or os.path.join(get("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    cache = get("HF_HUB_CACHE") or get("HUGGINGFACE_HUB_CACHE") or os.path.join(home, "hub")
    return Path(os.path.expandvars(os.path.expanduser(cache)))


def repository_folder(name: str) -> Path:
    return hub_cache() / f"models--{name.replace('/', '--')}"


def absence_marker(snapshot: Path, name: str) -> Path:
    """Return the cache's own way to note that a revision has no such file."""
    return snapshot.parents[1] / ".no_exist" / snapshot.name / name
