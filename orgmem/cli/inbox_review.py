"""The walk through the inbox, one key for each decision."""

from __future__ import annotations

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

import typer

from orgmem.cli.external_editor import edit_until_valid
from orgmem.cli.output import terminal
from orgmem.cli.output.inbox import print_item
from orgmem.errors import InvalidQueryError, InvalidRecordError, NotFoundError, OrgmemError
from orgmem.inbox.inbox import Inbox

if TYPE_CHECKING:
    from orgmem.inbox.promotion import Promoted

_PROMPT = "[p]romote  pri[v]ate  [e]dit  [r]eject  [s]kip  [u]ndo reject  [q]uit "
_KEYS = {"p": "promote", "v": "private", "e": "edit", "r": "reject", "s": "skip", "u": "undo", "q": "quit"}


def walk(inbox: Inbox, report: Callable[[list[Promoted]], None]) -> None:
    waiting = [item.id for item in inbox.list()]
    if not waiting:
        terminal.say("The inbox is empty.")
        return
    if not terminal.is_interactive():
        raise InvalidQueryError("A review needs a terminal. Without one, use `orgmem inbox promote` and `reject`.")
    total, promoted = len(waiting), 0
    rejected: list[str] = []  # dropped only at the end, so that a slip of the finger can be undone
    try:
        while waiting:
            choice = _decide(inbox, waiting[0], f"{total - len(waiting) + 1}/{total}", report, can_undo=bool(rejected))
            if choice == "quit":
                break
            if choice == "undo":
                waiting.insert(0, rejected.pop())
                continue
            id = waiting.pop(0)
            if choice == "reject":
                rejected.append(id)
            promoted += choice in ("promote", "private")
    finally:
        for id in rejected:
            with suppress(NotFoundError):
                inbox.reject(id)
        terminal.say(f"\n{promoted} promoted, {len(rejected)} rejected, {len(inbox.list())} left.")


def _decide(inbox: Inbox, id: str, place: str, report: Callable[[list[Promoted]], None], *, can_undo: bool) -> str:
    """Ask what to do with an item, and again after an edit or a failure."""
    while True:
        terminal.say("")
        try:
            item = inbox.get(id)
        except NotFoundError:
            return "skip"  # decided elsewhere
        try:
            print_item(item, inbox.preview(id), place=place)
        except InvalidRecordError as error:
            print_item(item, [], place=place)
            terminal.fail(str(error))
        choice = _ask(can_undo)
        try:
            if choice == "edit":
                edit_until_valid(inbox.draft(id), f"{id}.yaml", lambda text: inbox.revise(id, text))
                continue
            if choice in ("promote", "private"):
                report(inbox.promote(id, private=choice == "private"))
        except OrgmemError as error:
            terminal.fail(str(error))
        else:
            return choice


def _ask(can_undo: bool) -> str:
    sys.stdout.flush()
    print("\n" + (_PROMPT if can_undo else _PROMPT.replace("[u]ndo reject  ", "")), end="", file=sys.stderr, flush=True)
    choice = None
    while not choice or (choice == "undo" and not can_undo):
        try:
            choice = _KEYS.get(typer.getchar().lower() or "q")
        except EOFError:
            choice = "quit"
    terminal.note(f"> {choice}")
    return choice
