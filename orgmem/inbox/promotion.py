"""Turning proposals into changes to the store. A proposal is JSON, in one of three shapes:

{"action": "add", "record": {…}}
{"action": "update", "id", "changes": {field: value}, "before": {field: value}}
{"action": "feedback", "id", "verdict": "helped" or "wrong", "reason", "run"}
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from datetime import datetime
from typing import Any, NamedTuple

from orgmem.catalog.catalog import Catalog
from orgmem.editing.editor import Opened
from orgmem.errors import ConflictError, InvalidQueryError, RecordNotFoundError
from orgmem.events.sharing import share_record
from orgmem.import_export.one_record import record_from_words
from orgmem.inbox.other_kind import as_other_kind
from orgmem.records.changes import apply_changes
from orgmem.records.dates import format_time
from orgmem.records.document import Document
from orgmem.records.kinds import Flat, kind_of, parse_kind, subtype_of
from orgmem.records.models import Source
from orgmem.records.plain import plain
from orgmem.records.shapes import parse_record
from orgmem.search.duplicates import Profile, near_duplicates
from orgmem.services import Services, entry_named
from orgmem.text.lines import one_line, storable

Proposal = Mapping[str, Any]


class Promoted(NamedTuple):
    """What promotion did to one record."""

    id: str
    action: str  # added, seen, supported, contradicted or updated
    path: str

    def to_dict(self) -> dict[str, Any]:
        return plain(self)


def proposed_by_rules(text: str, origin: Mapping[str, str] | None = None) -> list[Proposal]:
    from orgmem.inbox.extraction.rules import by_rules

    return additions(by_rules(text, origin))


def additions(records: Iterable[Flat]) -> list[Proposal]:
    return [{"action": "add", "record": parse_record(Document(record)).record} for record in records]


def validated(services: Services, proposal: Proposal) -> Proposal:
    """Return the proposal as it is stored: with full ids, and with the values that an update would replace."""
    services = services.with_private()
    match proposal:
        case {"action": "add", "record": Mapping() as record}:
            return {"action": "add", "record": services.editor.parse(record).record}
        case {"action": "update", "id": str(id), "changes": Mapping() as changes}:
            with services.editor.session():
                opened = services.editor.open(id)
                apply_changes(opened.record, changes, opened.fields)
                successor = changes.get("supersededBy")
                if successor:
                    changes = {**changes, "supersededBy": services.editor.catalog.resolve(successor)}
            before = {field: value_at(opened.record, field) for field in changes}
            return {"action": "update", "id": opened.record["id"], "changes": dict(changes), "before": before}
        case {"action": "feedback", "id": str(id), "verdict": "helped" | "wrong", "reason": str(), "run": str()}:
            return {**proposal, "id": services.cache.read(lambda catalog: catalog.resolve(id))}
    raise InvalidQueryError("A proposal needs the action add, update or feedback, and that action's fields.")


def left_out(proposals: list[Proposal], kind: str | None) -> list[Proposal]:
    """Return those that promoting one kind leaves for later.

    Where none is of that kind, the text is read as that kind.
    """
    others = [proposal for proposal in proposals if kind and kind_of(proposal["record"]) is not parse_kind(kind)]
    return others if len(others) < len(proposals) else []


class Promotion:
    """Of one item or entry. All it writes names that id as `source.from`, so a second try repeats nothing."""

    def __init__(self, services: Services, id: str, text: str, origin: Mapping[str, str], time: datetime) -> None:
        self._services, self._id, self._text, self._origin, self._time = services, id, text, origin, time
        self._source = {"by": "inbox", "from": id} | {key: origin[key] for key in ("by", "url") if key in origin}

    def apply(
        self, proposals: list[Proposal], kind: str | None, tags: Iterable[str], private: bool, **fields: Any
    ) -> list[Promoted]:
        """Carry out a proposal. The caller holds the store's lock."""
        records = self.records(proposals, kind, tags, private, **fields)
        first = proposals[0]
        if first["action"] != "add":
            self._services = self._services.with_private()
            return [self._update(first) if first["action"] == "update" else self._feedback(first)]
        return [self._explain(record) or self._add(record) for record in records]

    def records(
        self, proposals: list[Proposal], kind: str | None, tags: Iterable[str], private: bool, **fields: Any
    ) -> list[Flat]:
        """Return the records to add, all valid. There are none for a proposal about an existing record."""
        tags = [tags] if isinstance(tags, str) else list(tags)
        first = proposals[0]
        if first["action"] != "add":
            if kind or tags or private:
                raise InvalidQueryError(f"{self._id} is about {first['id']}: a type, tags and private do not apply.")
            return []
        records = [proposal["record"] for proposal in proposals]
        if kind:
            of_kind = [record for record in records if kind_of(record) is parse_kind(kind)]
            records = of_kind or [as_other_kind(kind, self._text, records)]
        fields |= {"private": True} if private else {}
        records = [self._completed(record, fields | {"tags+": tags}) for record in records]
        failure = next((record for record in records if subtype_of(record) == "failure"), None)
        if failure and "fingerprint" in self._origin:
            failure["fingerprint"] = self._origin["fingerprint"]
        return records

    def _completed(self, record: Flat, fields: Mapping[str, Any]) -> Flat:
        source = record.get("source") or {}
        record = record | {"source": ({"by": source} if isinstance(source, str) else source) | self._source}
        if record["type"] == "episode" and not record.get("timestamp"):
            record["timestamp"] = format_time(self._time.replace(microsecond=0))
        return apply_changes(parse_record(Document(record)).record, fields, Document(None))[0]

    def _explain(self, record: Flat) -> Promoted | None:
        """Write a failure's lesson into the episode that its run recorded, if there is one, and share that."""

        if not (record.get("fingerprint") and self._origin.get("episode")):
            return None
        services = self._services.with_private()
        try:
            episode = services.cache.read(lambda catalog: entry_named(catalog, self._origin["episode"])).record
        except RecordNotFoundError:
            return None
        if record.get("private") and not episode.get("private"):
            return None
        changes = {f"learning.{key}": text for key, text in record["learning"].items()}
        changes |= {f"event.{key}": text for key, text in record["event"].items() if text}
        services.editor.update(episode["id"], changes | {"tags+": record["tags"], "paths+": record["paths"]})
        if episode.get("private") and not record.get("private"):
            share_record(services, episode["id"])
        return _result(services, episode["id"], "added" if episode.get("private") else "updated")

    def _add(self, record: Flat) -> Promoted:
        if record.get("private") and self._services.allows_private:
            self._services.store.private_folder(create=True).mkdir(mode=0o700, exist_ok=True)
        services = self._services.with_private() if record.get("private") else self._services
        editor = services.editor
        with editor.session():
            twin = twin_of(editor.catalog, editor.scrubbed(record))
            if not twin:
                id = editor.add(record)
            elif self._wrote(twin):
                id = twin["id"]
            else:
                id, action = twin["id"], "seen" if record["type"] == "episode" else "supported"
                news = news_in(record, twin)
                if news:
                    editor.update(id, news)
                self._signal(services, id, action, **({"run": self._id} if action == "supported" else {}))
                return _result(services, id, action)
        result = _result(services, id, "added")
        # An episode reads as the earlier one that has its fingerprint.
        return result if result.id == id else result._replace(action="seen")

    def _update(self, proposal: Proposal) -> Promoted:
        id, changes = proposal["id"], dict(proposal["changes"])
        editor = self._services.editor
        with editor.session():
            opened = editor.open(id)
            self.refuse_stale(opened, proposal)
            successor = changes.get("supersededBy")
            if successor:
                editor.supersede(id, successor)
            source = opened.record.get("source") or {}
            source, by = {"by": source} if isinstance(source, str) else source, self._source["by"]
            marked = Source.model_validate(source if source.get("by") == by else source | {"updatedBy": by})
            editor.update(id, changes | {"source": marked})
        return _result(self._services, id, "updated")

    def refuse_stale(self, opened: Opened, proposal: Proposal) -> None:
        wanted = self._services.editor.scrubbed(apply_changes(opened.record, proposal["changes"], opened.fields)[0])
        present = self._services.editor.scrubbed(opened.record)
        for field, before in proposal["before"].items():
            if value_at(present, field) not in (before, value_at(wanted, field)):
                raise ConflictError(
                    f"{field} of {proposal['id']} has changed since {self._id} was proposed. "
                    "Reject the item, and make the change with `orgmem edit` if it still holds."
                )

    def _feedback(self, proposal: Proposal) -> Promoted:
        id, reason = self._services.cache.read(lambda catalog: catalog.resolve(proposal["id"])), proposal["reason"]
        if proposal["verdict"] == "helped":
            note = {"note": one_line(reason, 1000)} if reason.strip() else {}
            self._signal(self._services, id, "supported", run=proposal["run"], **note)
            return _result(self._services, id, "supported")
        episode = self._add(self.episode_against(id, reason))
        self._signal(self._services, id, "contradicted", episode=episode.id)
        return _result(self._services, id, "contradicted")

    def episode_against(self, id: str, reason: str) -> Flat:
        """Return the episode that says why a record was wrong."""
        doubted = self._services.with_private().cache.read(lambda catalog: entry_named(catalog, id)).record
        fields = {"related": [doubted["id"]], "private": doubted.get("private")}
        return self._completed(record_from_words("episode", storable(reason, escape=True), fields), {})

    def _signal(self, services: Services, id: str, kind: str, **fields: str) -> None:
        with services.editor.session():
            if not any(map(self._wrote, services.editor.catalog.signals([id]))):
                services.editor.add_signal({"record": id, "kind": kind, "source": self._source, **fields})

    def _wrote(self, data: Flat) -> bool:
        source = data.get("source")
        return isinstance(source, Mapping) and source.get("from") == self._id


def twin_of(catalog: Catalog, record: Flat) -> Flat | None:
    """Return the stored record that this one repeats."""
    twins = (entry_named(catalog, id).record for id in near_duplicates(catalog, record))
    # Evidence for a team record goes to git, where nothing private may.
    return next((twin for twin in twins if bool(twin.get("private")) == bool(record.get("private"))), None)


def news_in(record: Flat, twin: Flat) -> dict[str, Any]:
    """Return what only the repeat says, which would otherwise go with the item."""
    fields = {"steps" if field.startswith("steps.") else field for field in Profile(record).texts} | {"fingerprint"}
    news = {field: value_at(record, field) for field in sorted(fields) if not value_at(twin, field)}
    for field in ("tags", "paths", "related", "applications"):
        news[f"{field}+"] = [item for item in record.get(field, ()) if item not in (*twin[field], twin["id"])]
    return {field: value for field, value in news.items() if value}


def value_at(record: Flat, field: str) -> Any:
    value: Any = record
    for key in field.split("."):
        value = value.get(key) if isinstance(value, Mapping) else None
    return value or None


def _result(services: Services, id: str, action: str) -> Promoted:
    entry = services.cache.read(lambda catalog: entry_named(catalog, id), quiet=True)
    return Promoted(entry.record["id"], action, services.store.shown(entry.path))
