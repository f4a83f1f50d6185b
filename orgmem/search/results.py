"""What a search gives back."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from orgmem.records.dates import date_of
from orgmem.records.kinds import Flat, kind_of, subtype_of
from orgmem.records.text import headline_of

if TYPE_CHECKING:
    from orgmem.code_history.results import Fix
    from orgmem.records.models import Record
    from orgmem.search.snippets import Snippet


class Passage(NamedTuple):
    """The part of a record that best answers a query, and the spans of its text that matched."""

    field: str
    text: str
    highlights: tuple[tuple[int, int], ...] = ()


def as_model(record: Flat) -> Record:
    from orgmem.records.models import MODELS  # pydantic takes longer to load than a query takes to run

    return MODELS[record["type"]].model_validate(record)


class Hit:
    """One record in a result.

    `data` is the flat record and `path` its file, relative to the project. `parts` add up to `score`;
    `measures` are the raw figures behind them. `reason` says why `related` lists it. A search of the
    organisation names each hit's `repository`. A `weak` hit is far behind the best, or would not be found alone.
    """

    def __init__(
        self,
        data: Flat,
        path: str,
        parts: Mapping[str, float] | None = None,
        measures: Mapping[str, float] | None = None,
        reason: str = "",
        excerpt: Callable[[], tuple[Snippet, Snippet | None]] | None = None,
        repository: str = "",
    ) -> None:
        self.data, self.path, self.reason, self._excerpt = data, path, reason, excerpt
        self.parts, self.measures = dict(parts or {}), dict(measures or {})
        self.repository = repository
        self.weak = False
        self.id: str = data["id"]
        self.score = round(sum(self.parts.values()), 6)

    @cached_property
    def record(self) -> Record:
        return as_model(self.data)

    @property
    def kind(self) -> str:
        """`episode`, `knowledge` or `procedure`."""
        return kind_of(self.data).name

    @property
    def subtype(self) -> str:
        """The episode type or the category; empty for a procedure."""
        return subtype_of(self.data)

    @property
    def date(self) -> datetime | None:
        return date_of(self.data)

    @property
    def title(self) -> Passage:
        return self._passages[0]

    @property
    def passage(self) -> Passage | None:
        """The best text besides the title, if the record has any."""
        return self._passages[1]

    @cached_property
    def _passages(self) -> tuple[Passage, Passage | None]:
        from orgmem.search.snippets import excerpt

        title, best = self._excerpt() if self._excerpt else excerpt(self.data, {})
        return Passage(*title), Passage(*best) if best else None

    def __repr__(self) -> str:
        return f"Hit({self.id!r}, {headline_of(self.data)!r}, score={self.score})"


class MemoryResult:
    """The best matches in order, how many matched in all, and the time taken in milliseconds.

    `fixes` are the commits that match, best first. `undated` counts the records that match, but that a filter by
    date left out for having none.
    """

    def __init__(
        self, hits: list[Hit], total_found: int, query_time: float = 0.0, *, has_reasons: bool = False
    ) -> None:
        self.hits = hits
        self.total_found = total_found
        self.query_time = query_time
        self.has_reasons = has_reasons
        self.fixes: list[Fix] = []
        self.undated = 0

    @property
    def memories(self) -> list[Record]:
        return [hit.record for hit in self.hits]

    @property
    def scores(self) -> list[float]:
        return [hit.score for hit in self.hits]

    def to_dict(self, *, explain: bool = False) -> dict[str, Any]:
        """Return the JSON shape.

        `reasons` (from `related`), `repositories` and `explanations` run parallel to `memories`.
        """
        result = {
            "memories": [hit.data for hit in self.hits],
            "totalFound": self.total_found,
            "queryTime": self.query_time,
            "scores": self.scores,
            "fixes": [fix.to_dict() for fix in self.fixes],
        }
        if self.undated:
            result["undated"] = self.undated
        if self.has_reasons:
            result["reasons"] = [hit.reason for hit in self.hits]
        if any(hit.repository for hit in self.hits):
            result["repositories"] = [hit.repository for hit in self.hits]
        if explain:
            result["explanations"] = [{"id": hit.id, "parts": hit.parts, "measures": hit.measures} for hit in self.hits]
        return result

    def __repr__(self) -> str:
        return f"MemoryResult({self.hits!r}, total_found={self.total_found})"
