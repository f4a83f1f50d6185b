"""Embedding the commits' messages, so that a question in the other language finds them."""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from orgmem.code_history.index import Commit, HistoryIndex
from orgmem.code_history.results import tidied
from orgmem.embedding.calibration import calibrate
from orgmem.embedding.encoder import Encoder

if TYPE_CHECKING:
    from orgmem.services import Services

_BATCH = 512
_MAX_TEXT = 400  # a message's start says what it is about


def embed_messages(services: Services, index: HistoryIndex, encoder: Encoder, deadline: float) -> int:
    """Embed the messages that lack a vector, the newest first, until the deadline. Return how many have one."""
    embedded = index.embedded(encoder.key)
    commits = list(index.newest())
    missing = [commit for commit in commits if commit.number not in embedded]
    left = len(missing)
    reporter = services.reporter
    for start in range(0, len(missing), _BATCH):
        if time.monotonic() > deadline:
            break
        reporter.progress("Embedding commits", start, len(missing))
        batch = missing[start : start + _BATCH]
        vectors = encoder.encode_passages([_text_of(commit) for commit in batch])
        with index.writing():
            index.add_vectors(encoder.key, [commit.number for commit in batch], vectors.tobytes())
        left -= len(batch)
    if missing:
        reporter.progress("Embedding commits", len(missing), len(missing))
        calibrate(encoder, services.cache.root)
    return len(commits) - left


def _text_of(commit: Commit) -> str:
    return " ".join(tidied(commit.message).split())[:_MAX_TEXT] or commit.paths[0]
