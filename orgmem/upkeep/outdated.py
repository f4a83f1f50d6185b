"""The stored lessons that name code which is gone, and mending those whose code was only renamed."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import reduce
from operator import getitem

from orgmem.code_history.dead_names import DeadName
from orgmem.code_history.fixes import Fixes
from orgmem.records.document import Place
from orgmem.records.kinds import Flat
from orgmem.records.mentions import mentions_in
from orgmem.upkeep.record_files import StoredRecord


def with_dead_names(history: Fixes, files: Sequence[StoredRecord]) -> list[tuple[StoredRecord, list[DeadName]]]:
    """Return the active records that have dead names, each with them."""
    naming = [file for file in files if file.record["status"] == "active" and mentions_in(file.record)]
    dead = history.dead_names([file.record for file in naming]) if naming else []
    return [(file, names) for file, names in zip(naming, dead, strict=True) if names]


def is_repairable(name: DeadName) -> bool:
    """Tell whether a name can be replaced unasked. A command that people have approved is left to them."""
    return name.is_certain and name.mention.place[-1] not in ("run", "check")


def renamed_fields(record: Flat, dead: Sequence[DeadName]) -> dict[Place, str]:
    """Return the new text of each field in which a name can be replaced."""
    texts: dict[Place, str] = {}
    for name in filter(is_repairable, dead):
        place = name.mention.place
        text = texts.get(place) or str(reduce(getitem, place, record))  # type: ignore[arg-type]
        whole_name = rf"(?<![\w/-]){re.escape(name.mention.name)}(?![\w-])"
        texts[place] = re.sub(whole_name, name.successor.replace("\\", r"\\"), text, flags=re.ASCII)
    return texts
