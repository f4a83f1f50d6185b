"""Which records a coding agent is shown for a prompt. Silence is the default."""

from __future__ import annotations

from typing import TYPE_CHECKING

from orgmem.records.kinds import Flat
from orgmem.search.catalog import Catalog

if TYPE_CHECKING:
    from orgmem.parts import Parts


def records_for(parts: Parts, catalog: Catalog, prompt: str, limit: int) -> list[Flat]:
    """The active records that apply, best first."""
    from orgmem.search.openings import neighbours

    if prompt.lstrip().startswith("/") or len(prompt) < 12:
        return []
    return [one.record for one in neighbours(catalog, prompt[:1000]) if one.coverage >= 0.5][:limit]
