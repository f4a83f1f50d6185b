"""A team's memory, kept as YAML files in its git repository.

    from orgmem import Memory

    memory = Memory.open(".")
    memory.query("token rejected after deploy", tags=["jwt"], limit=5).memories

The names here are the public API; every submodule is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from orgmem.errors import (
    AmbiguousIdError,
    ConflictError,
    InvalidQueryError,
    InvalidRecordError,
    ModelUnavailableError,
    OrgmemError,
    Problem,
    RecordNotFoundError,
    StoreError,
    StoreNotFoundError,
)
from orgmem.reporting import Reporter

if TYPE_CHECKING:
    from orgmem.curation.confidence import Decay
    from orgmem.curation.drafts import RecordFile
    from orgmem.exchange.report import ImportReport, Skipped
    from orgmem.memory import Memory, Reindexed
    from orgmem.records.models import (
        Context,
        Episode,
        Event,
        Evidence,
        Guard,
        Knowledge,
        Learning,
        Procedure,
        Record,
        Rollback,
        Source,
        Step,
        Trigger,
    )
    from orgmem.search.query import MemoryQuery
    from orgmem.search.results import Hit, MemoryResult, Passage

__version__ = "0.1.0"

__all__ = [
    "AmbiguousIdError", "ConflictError", "Context", "Decay", "Episode", "Event", "Evidence", "Guard", "Hit",
    "ImportReport", "InvalidQueryError", "InvalidRecordError", "Knowledge", "Learning", "Memory", "MemoryQuery",
    "MemoryResult", "ModelUnavailableError", "OrgmemError", "Passage", "Problem", "Procedure", "Record",
    "RecordFile", "RecordNotFoundError", "Reindexed", "Reporter", "Rollback", "Skipped", "Source", "Step",
    "StoreError", "StoreNotFoundError", "Trigger",
]  # fmt: skip

# Lightest first: a name is looked for in each, so that `Memory` does not load pydantic.
_MODULES = (
    "memory",
    "search.results",
    "search.query",
    "exchange.report",
    "curation.confidence",
    "curation.drafts",
    "records.models",
)

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module in _MODULES if name in __all__ else ():
            if hasattr(found := import_module(f"orgmem.{module}"), name):
                return getattr(found, name)
        raise AttributeError(f"module 'orgmem' has no attribute {name!r}")
