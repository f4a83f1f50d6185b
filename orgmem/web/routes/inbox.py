"""The inbox. It is the host's own raw text, so even reading it takes a token that can write."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends

from orgmem import InboxItem, NotFoundError
from orgmem.web import bodies, results
from orgmem.web.access import Caller
from orgmem.web.parameters import Id, Who, failures, writer
from orgmem.web.replies import Reply

router = APIRouter(prefix="/inbox", tags=["Inbox"], dependencies=[Depends(writer)])


@router.get("", response_model=results.Inbox)
def list_inbox(caller: Who) -> Reply:
    """What waits, oldest first."""
    return Reply({"items": [item.to_dict() for item in visible_items(caller)]})


@router.post("", status_code=201, response_model=results.Offered)
def add_to_inbox(caller: Who, note: bodies.Note) -> Reply:
    """Keep text for review. Text offered twice is one item."""
    item = caller.memory.inbox.add(note.text, origin={"by": note.by, "url": note.url})
    return Reply({"id": item.id, "seen": item.seen}, 201)


@router.get("/{id}", response_model=results.InboxItem, responses=failures(404, 409))
def get_inbox_item(caller: Who, id: Id) -> Reply:
    """An item, with the `proposals` that promotion starts from."""
    item = _item(caller, id)
    proposals = tuple(caller.memory.inbox.preview(item.id))
    return Reply(item._replace(proposals=proposals, proposed_by=item.proposed_by or "rules").to_dict())


@router.patch("/{id}", response_model=results.InboxItem, responses=failures(404, 409))
def correct_inbox_item(caller: Who, id: Id, note: bodies.Correction) -> Reply:
    """Replace a note's text."""
    return Reply(caller.memory.inbox.correct(_item(caller, id).id, note.text).to_dict())


@router.get("/{id}/draft", response_model=results.Draft, responses=failures(404, 409))
def get_draft(caller: Who, id: Id) -> Reply:
    """What is proposed, as YAML to correct."""
    return Reply({"text": caller.memory.inbox.draft(_item(caller, id).id)})


@router.put("/{id}/draft", response_model=results.InboxItem, responses=failures(404, 409))
def revise_draft(caller: Who, id: Id, draft: bodies.FileText) -> Reply:
    """Replace what is proposed with a corrected draft."""
    return Reply(caller.memory.inbox.revise(_item(caller, id).id, draft.text).to_dict())


@router.post("/{id}/preview", response_model=results.Plan, responses=failures(404, 409))
def preview_inbox_item(
    caller: Who, id: Id, how: Annotated[bodies.Choices, Body(default_factory=bodies.Choices)]
) -> Reply:
    """What promoting an item with these choices would write. Nothing is written."""
    return Reply(caller.memory.inbox.plan(_item(caller, id).id, **_arguments(how)).to_dict())


@router.delete("/{id}", response_model=results.Rejected, responses=failures(404, 409))
def reject_inbox_item(caller: Who, id: Id) -> Reply:
    """Drop an item for good."""
    return Reply({"rejected": [caller.memory.inbox.reject(_item(caller, id).id).id]})


@router.post("/{id}/promote", response_model=results.Promoted, responses=failures(404, 409))
def promote_inbox_item(
    caller: Who, id: Id, how: Annotated[bodies.Promotion, Body(default_factory=bodies.Promotion)]
) -> Reply:
    """Make records of an item, or add evidence to those that it repeats."""
    done = caller.memory.inbox.promote(_item(caller, id).id, version=how.version, **_arguments(how))
    return Reply({"id": done[0].id, "records": [item.to_dict() for item in done]})


@router.post("/{id}/undo", response_model=results.InboxItem, responses=failures(404, 409))
def undo_promotion(caller: Who, id: Id) -> Reply:
    """Take back an item's promotion, unless what it wrote has changed since. The item waits again."""
    return Reply(caller.memory.inbox.undo(id).to_dict())


def visible_items(caller: Caller) -> list[InboxItem]:
    return [item for item in caller.memory.inbox.list() if _is_visible(caller, item)]


def _arguments(how: bodies.Choices) -> dict[str, Any]:
    return {"kind": how.type, "tags": how.tags, "private": how.private, "without": how.without}


def _item(caller: Caller, id: str) -> InboxItem:
    item = caller.memory.inbox.get(id)
    if _is_visible(caller, item):
        return item
    raise NotFoundError(f"The inbox has no item {id!r}.")


def _is_visible(caller: Caller, item: InboxItem) -> bool:
    """Tell whether a caller may see an item.

    A caller without access to private records sees it only if it changes none but the team's records, and adds no
    private one. An agent's proposal can quote a private record.
    """
    if caller.private:
        return True
    changed_ids = [proposal["id"] for proposal in item.proposals if proposal["action"] != "add"]
    added_records = [proposal["record"] for proposal in item.proposals if proposal["action"] == "add"]
    # This caller's memory lists only the team's records.
    changes_only_team_records = all(id in caller.memory.ids(prefix=id) for id in changed_ids)
    return changes_only_team_records and not any(record.get("private") for record in added_records)
