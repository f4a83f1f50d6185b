"""The inbox: rough text and agents' proposals, outside git and every search until someone decides."""

from __future__ import annotations

import builtins
import hashlib
import json
import sqlite3
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any, NamedTuple

from orgmem.errors import ConflictError, InvalidQueryError, OrgmemError
from orgmem.inbox.waiting import Table, promoting, redacting
from orgmem.personal.arguments import checked_text
from orgmem.records.plain import plain
from orgmem.records.text import title_of
from orgmem.services import Services
from orgmem.store.file_text import decode_file
from orgmem.text.lines import storable
from orgmem.text.secrets.redaction import Redactor

if TYPE_CHECKING:
    from orgmem.inbox.plan import Plan
    from orgmem.inbox.promotion import Promoted, Promotion, Proposal

MAX_CHARACTERS = 200_000
_MAX_ORIGIN = 20_000
_AGENT, _PERSON = "agent", "person"
_ITEMS = Table(
    "inbox_items",
    "id, text, origin, created_at, seen, proposals, proposed_by, error",
    "in-",
    "The inbox has no item {id}{hint}. It may have been promoted or rejected. `orgmem inbox list` shows the ids.",
)


class InboxItem(NamedTuple):
    id: str
    text: str
    origin: Mapping[str, str]
    created_at: datetime
    seen: int  # how often it was offered
    proposals: tuple[Proposal, ...]  # none until it is extracted, edited or sent by an agent
    proposed_by: str
    error: str  # why the last extraction failed

    def to_dict(self) -> dict[str, Any]:
        return plain(self, blank_as_null=("proposed_by", "error"))


class Inbox:
    """Wherever an id is taken, a unique prefix will do; an unknown one raises NotFoundError."""

    def __init__(self, services: Services) -> None:
        self._services = services

    def add(self, text: str, *, origin: Mapping[str, str] | None = None) -> InboxItem:
        """Keep text without its secrets.

        A second offer of it, or of its origin's `fingerprint`, counts on the first item. The origin's `by` and
        `url` become a record's source.
        """
        return self._offer(text, origin or {}, [])

    def add_session(self, name: str, *, origin: Mapping[str, str] | None = None) -> InboxItem:
        """Add a conversation, as it is now, to the inbox."""
        from orgmem.personal.sessions.sessions import Sessions

        return self.add(Sessions(self._services).transcript(name), origin={"session": name, **(origin or {})})

    def get(self, id: str) -> InboxItem:
        return _item(_ITEMS.named(self._services, id))

    def list(self) -> builtins.list[InboxItem]:
        """Return the items, oldest first."""
        return [_item(row) for row in _ITEMS.select(self._services, "ORDER BY position")]

    def preview(self, id: str) -> builtins.list[Proposal]:
        """Return what promotion starts from: the item's proposals, else those that the rules make of its text."""
        return [*self._chosen(self.get(id), ()).values()]

    def extract(self, id: str) -> InboxItem:
        """Store the records that the user's endpoint, else the rules, propose. A failure is noted, and raised."""
        from orgmem.inbox.extraction.extract import extract
        from orgmem.inbox.promotion import additions

        item = self.get(id)
        if item.proposed_by in (_AGENT, _PERSON):
            raise InvalidQueryError(
                f"{item.id} needs no extraction: its proposal was written by the {item.proposed_by}."
            )
        try:
            found = extract(self._services, item.text, item.origin)
            if not found.records:
                raise OrgmemError(f"{found.by} found nothing to record.")
        except OrgmemError as error:
            with self._services.state.writing() as db:
                db.execute(
                    "UPDATE inbox_items SET error = ? WHERE id = ?", (storable(str(error), escape=True), item.id)
                )
            raise
        with self._services.state.writing():
            if self.get(item.id).proposed_by != _PERSON:  # an edit made in the meantime wins
                self._keep(item.id, additions(found.records), found.by)
            return self.get(item.id)

    def draft(self, id: str) -> str:
        """Return what is proposed as YAML, to change and pass to `revise`."""
        from orgmem.inbox.drafts import draft_of

        return draft_of(self.preview(id))

    def revise(self, id: str, text: str | bytes) -> InboxItem:
        """Replace what is proposed with a corrected `draft`, in YAML or JSON. Raises InvalidRecordError."""
        from orgmem.inbox.drafts import revised

        id = self.get(id).id
        text = decode_file(text, id) if isinstance(text, bytes) else text
        self._keep(id, revised(self._services, self.preview(id)[0], text, id), _PERSON)
        return self.get(id)

    def correct(self, id: str, text: str) -> InboxItem:
        """Replace a note's text. What was extracted from the old text is dropped."""
        with redacting(self._services) as redactor:
            text = redactor.text(_tidied(text))
        with self._services.state.writing() as db:
            item = self.get(id)
            if item.proposed_by in (_AGENT, _PERSON):
                raise InvalidQueryError(f"{item.id} is not a note: its proposal was written by the {item.proposed_by}.")
            identity = _identity(text, item.origin, [])
            same = _ITEMS.select(self._services, "WHERE identity = ? AND id != ?", identity, item.id)
            if same:
                raise ConflictError(f"{same[0][0]} says this already. Reject one of the two.")
            db.execute("UPDATE inbox_items SET text = ?, identity = ? WHERE id = ?", (text, identity, item.id))
            self._keep(item.id, [], "")
            return self.get(item.id)

    def plan(
        self,
        id: str,
        *,
        kind: str | None = None,
        tags: Iterable[str] = (),
        private: bool = False,
        without: Collection[int] = (),
    ) -> Plan:
        """Return what `promote` would write now, given the same arguments. Nothing is written."""
        from orgmem.inbox.plan import plan_of

        item = self.get(id)
        return plan_of(self._services, self._promotion(item), self._chosen(item, without), kind, tags, private)

    def promote(
        self,
        id: str,
        *,
        kind: str | None = None,
        tags: Iterable[str] = (),
        private: bool = False,
        without: Collection[int] = (),
        version: str | None = None,
    ) -> builtins.list[Promoted]:
        """Write what is proposed, then drop the item. A record that exists already gains evidence instead.

        `kind` takes only the proposals of that kind, and the item stays with the rest; if it has none of that kind,
        one is made of its text. After a failure the item stays, and promoting it again repeats nothing.
        `without` drops the proposals at those positions, from 0. With the `version` of a `plan`, it raises
        ConflictError rather than write anything else.
        """
        from orgmem.inbox.plan import plan_of
        from orgmem.inbox.promotion import left_out
        from orgmem.inbox.undoing import undoable

        id, tags = self.get(id).id, [tags] if isinstance(tags, str) else [*tags]
        with promoting(self._services):
            item = self.get(id)
            promotion, chosen = self._promotion(item), self._chosen(item, without)
            if version and version != plan_of(self._services, promotion, chosen, kind, tags, private).version:
                raise ConflictError(f"Promoting {id} would no longer write what was previewed. Preview it again.")
            proposals = [*chosen.values()]
            with undoable(self._services, id):
                done = promotion.apply(proposals, kind, tags, private)
            rest = left_out(proposals, kind)
            if rest:
                self._keep(id, rest, item.proposed_by or "rules")
                self._services.reporter.notice(
                    f"{id} stays in the inbox with its other proposals. Promote or reject it."
                )
            else:
                _ITEMS.delete(self._services, id)
        return done

    def undo(self, id: str) -> InboxItem:
        """Take back an item's promotion, which must be one of the last 50, and return the item. It takes the full id.

        Raises ConflictError, and changes nothing, if a file that the promotion wrote has changed since.
        """
        from orgmem.inbox.undoing import undo_promotion

        with promoting(self._services):
            undo_promotion(self._services, storable(id, escape=True))
        return self.get(id)

    def reject(self, id: str) -> InboxItem:
        """Drop an item for good, and return it. The hook does not offer a rejected failure again."""
        item = self.get(id)
        with self._services.state.writing() as db:
            _ITEMS.delete(self._services, item.id)
            fingerprint = item.origin.get("fingerprint")
            if fingerprint:
                now = self._services.clock().timestamp()
                db.execute("REPLACE INTO inbox_rejections VALUES (?, ?)", (fingerprint, now))
        return item

    def about(self, episode: str) -> builtins.list[InboxItem]:
        """Return the items that the hook made of a recorded failure."""
        rows = _ITEMS.select(self._services, "WHERE json_extract(origin, '$.episode') = ?", episode)
        return list(map(_item, rows))

    def drop_about(self, episode: str) -> None:
        """Drop the hook's untouched items about a failure that has its cause now."""
        for item in self.about(episode):
            if not item.proposals and item.origin.get("textDigest") == digest_of_text(item.text):
                _ITEMS.delete(self._services, item.id)

    @property
    def takes_agent_writes(self) -> bool:
        """Whether the team has set `agentWrites: inbox`."""
        return self._services.config.read().agent_writes == "inbox"

    def propose(self, text: str, proposal: Proposal, *, origin: Mapping[str, str] | None = None) -> InboxItem:
        """Keep an agent's write, shaped as one of `InboxItem.proposals`, if it is valid now. `text` describes it."""
        from orgmem.inbox.promotion import validated

        return self._offer(text, {"by": _AGENT, **(origin or {})}, [validated(self._services, proposal)])

    def _offer(self, text: str, origin: Mapping[str, str], proposals: Sequence[Proposal]) -> InboxItem:
        text = _tidied(text)
        origin = {
            storable(str(key), escape=True): storable(str(value), escape=True) for key, value in origin.items() if value
        }
        checked_text("origin", json.dumps(origin, ensure_ascii=False), _MAX_ORIGIN)
        with redacting(self._services) as redactor:
            text, origin, proposals = redactor.text(text), redactor.data(origin), redactor.data(proposals)
        identity = _identity(text, origin, proposals)
        row = (identity, text, json.dumps(origin), self._services.clock().timestamp(), json.dumps(proposals))
        with self._services.state.writing() as db:
            db.execute(
                "INSERT INTO inbox_items (identity, text, origin, created_at, proposals, proposed_by, id) "
                "VALUES (?, ?, ?, ?, ?, ?, ?) ON CONFLICT (identity) DO UPDATE SET seen = seen + 1",
                (*row, _AGENT if proposals else "", _ITEMS.new_id(db)),
            )
            return _item(_ITEMS.select(self._services, "WHERE identity = ?", identity)[0])

    def _promotion(self, item: InboxItem) -> Promotion:
        from orgmem.inbox.promotion import Promotion

        text = item.text
        # The text of an agent's item only describes its proposal, which a person may have corrected since.
        if item.origin.get("by") == _AGENT and item.proposals and item.proposals[0]["action"] == "add":
            text = title_of(item.proposals[0]["record"])
        return Promotion(self._services, item.id, text, item.origin, item.created_at)

    def _chosen(self, item: InboxItem, without: Collection[int]) -> dict[int, Proposal]:
        from orgmem.inbox.promotion import proposed_by_rules

        proposals = dict(enumerate(item.proposals or proposed_by_rules(item.text, item.origin)))
        if without and not set(without) < proposals.keys():
            raise InvalidQueryError(f"without: expected some, but not all, of the positions 0 to {len(proposals) - 1}")
        return {position: one for position, one in proposals.items() if position not in without}

    def _keep(self, id: str, proposals: Sequence[Proposal], by: str) -> None:
        with redacting(self._services) as redactor:
            proposals = redactor.data(proposals)
        with self._services.state.writing() as db:
            db.execute(
                "UPDATE inbox_items SET proposals = ?, proposed_by = ?, error = '' WHERE id = ?",
                (json.dumps(proposals), storable(by, escape=True), id),
            )


def was_rejected(db: sqlite3.Connection, fingerprint: str) -> bool:
    return bool(db.execute("SELECT 1 FROM inbox_rejections WHERE fingerprint = ?", (fingerprint,)).fetchone())


def _tidied(text: str) -> str:
    return checked_text("text", text, MAX_CHARACTERS).strip("\r\n").rstrip()


def _identity(text: str, origin: Mapping[str, str], proposals: Sequence[Proposal]) -> str:
    same = proposals or ({"fingerprint": origin["fingerprint"]} if "fingerprint" in origin else text.strip())
    return hashlib.sha256(json.dumps(same, sort_keys=True).encode()).hexdigest()


def _item(row: Any) -> InboxItem:
    """Return the item in a row, without the secrets that were not known as such when it was stored."""
    id, text, origin, created_at, seen, proposals, proposed_by, error = row
    redactor = Redactor()
    return InboxItem(
        id=id,
        text=redactor.text(text),
        origin=redactor.data(json.loads(origin)),
        created_at=datetime.fromtimestamp(created_at, UTC),
        seen=seen,
        proposals=tuple(redactor.data(json.loads(proposals))),
        proposed_by=proposed_by,
        error=redactor.text(error),
    )


def digest_of_text(text: str) -> str:
    return hashlib.sha256(text.strip().encode(errors="replace")).hexdigest()[:16]
