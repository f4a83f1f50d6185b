"""A promotion is undone whole or not at all, and any proposal can be corrected first."""

import pytest

from orgmem import ConflictError, InvalidRecordError, NotFoundError


def records(project):
    return {path: content for path, content in project.files().items() if path.endswith(".yaml")}


@pytest.fixture
def rule(project):
    project.write("semantic/patterns/kn-pool.yaml", "knowledge:\n  concept: The pool holds five  # measured\n")
    return "kn-pool"


@pytest.mark.parametrize(
    "proposal",
    [
        {"action": "add", "record": {"type": "semantic", "concept": "Close every cursor", "private": True}},
        {"action": "add", "record": {"type": "semantic", "concept": "The pool holds five", "tags": ["db"]}},
        {"action": "update", "id": "kn-pool", "changes": {"category": "constraint"}},
        {"action": "feedback", "id": "kn-pool", "verdict": "wrong", "reason": "It holds six", "run": "r"},
    ],
)
def test_undo_gives_back_the_files_and_the_item(project, memory, rule, proposal):
    before, item = records(project), memory.inbox.propose("About the pool", proposal)
    memory.inbox.promote(item.id)
    assert memory.inbox.undo(item.id) == item
    assert (records(project), memory.ids()) == (before, [rule])
    with pytest.raises(NotFoundError):
        memory.inbox.undo(item.id)


def test_a_record_that_was_edited_since_is_not_undone(memory):
    item = memory.inbox.add("Close every cursor")
    [written] = memory.inbox.promote(item.id)
    memory.update(written.id, {"tags": ["db"]})
    with pytest.raises(ConflictError, match="nothing was undone"):
        memory.inbox.undo(item.id)
    assert (memory.ids(), memory.inbox.list()) == ([written.id], [])


def test_a_proposed_change_and_a_verdict_can_be_corrected(memory, rule):
    change = memory.inbox.propose("Six", {"action": "update", "id": rule, "changes": {"concept": "The pool holds sx"}})
    memory.inbox.revise(change.id, memory.inbox.draft(change.id).replace("sx", "six"))
    memory.inbox.promote(change.id)
    assert memory.get(rule).concept == "The pool holds six"
    feedback = {"action": "feedback", "id": rule, "verdict": "wrong", "reason": "No", "run": "r"}
    verdict = memory.inbox.propose("Wrong", feedback)
    with pytest.raises(InvalidRecordError, match="helped or wrong"):
        memory.inbox.revise(verdict.id, "verdict: maybe\nreason: No")
    memory.inbox.revise(verdict.id, memory.inbox.draft(verdict.id).replace("wrong", "helped"))
    assert memory.inbox.promote(verdict.id)[0].action == "supported"
