"""Lessons that the hook noticed. They wait outside git until somebody has looked at them."""

from __future__ import annotations

import json
from collections.abc import Mapping

from orgmem.parts import Parts
from orgmem.records.dates import format_time
from orgmem.store.layout import data_folder
from orgmem.store.secrets import Redactor


def offer_candidate(parts: Parts, text: str, origin: Mapping[str, str]) -> None:
    """The first line of `text` is a title. `origin` has `by`, `session`, `command` and the failure's `fingerprint`."""
    candidate = Redactor().data({"text": text, "origin": origin, "time": format_time(parts.clock())})
    file = data_folder(parts.store.project, create=True) / "candidates.jsonl"
    with file.open("ab", buffering=0) as lines:  # one write, so that parallel hooks do not cut into each other
        lines.write(json.dumps(candidate).encode() + b"\n")
