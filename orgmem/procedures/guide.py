"""How a front end follows the run of a procedure, and what it gets back."""

from __future__ import annotations

import json
from typing import Any, Literal, NamedTuple

from orgmem.records.kinds import Flat

Answer = Literal["done", "skipped", "failed", "stop"]
Outcome = Literal["succeeded", "failed", "skipped", "paused", "unapproved", "refused", "dry-run"]
Stream = int | None
"""A file descriptor to hand to a command, or None for the null device."""

_STEP_NOTES = ("agent", "input", "output", "validation", "estimatedTime")


class Task(NamedTuple):
    """A prerequisite, a step or the rollback. `notes` are its other fields, such as `validation`."""

    kind: Literal["prerequisite", "step", "rollback"]
    number: int
    action: str
    run: str = ""
    check: str = ""
    notes: tuple[tuple[str, str], ...] = ()

    @property
    def label(self) -> str:
        return f"{self.kind} {self.number}" if self.number else self.kind

    def to_dict(self) -> dict[str, Any]:
        commands = {"run": self.run or None, "check": self.check or None}
        return {"kind": self.kind, "number": self.number or None, "action": self.action, **commands, **dict(self.notes)}


class Plan(NamedTuple):
    """A procedure as it was read once. This copy is what is shown, approved and run, whatever happens to the file."""

    id: str
    name: str
    tasks: tuple[Task, ...]
    rollback: Task | None

    @classmethod
    def of(cls, procedure: Flat) -> Plan:
        tasks = [Task("prerequisite", number, text) for number, text in enumerate(procedure["prerequisites"], 1)]
        tasks += [_task("step", number, step, _STEP_NOTES) for number, step in enumerate(procedure["steps"], 1)]
        rollback = _task("rollback", 0, procedure.get("rollback") or {}, ("condition",))
        has_rollback = rollback.action or rollback.run or rollback.check
        return cls(procedure["id"], procedure["name"], tuple(tasks), rollback if has_rollback else None)

    @property
    def every_task(self) -> tuple[Task, ...]:
        return (*self.tasks, self.rollback) if self.rollback else self.tasks

    @property
    def has_commands(self) -> bool:
        return any(task.run or task.check for task in self.every_task)

    @property
    def content(self) -> str:
        """What an approval covers. Manual items count too: dropping "take a backup" changes what a command does."""
        return json.dumps({"id": self.id, "tasks": [task.to_dict() for task in self.every_task]}, indent=1)


class RunReport(NamedTuple):
    """How a run ended. `results` holds `done`, `skipped` or `failed` for each of the plan's tasks that was reached."""

    plan: Plan
    outcome: Outcome
    message: str
    approved: bool = False
    results: tuple[str, ...] = ()
    rollback: Literal["done", "failed", "manual"] | None = None
    run: str | None = None
    signal: str | None = None

    @property
    def id(self) -> str:
        return self.plan.id

    @property
    def ok(self) -> bool:
        """False if the run failed, or something is left to do."""
        return self.outcome in ("succeeded", "skipped", "dry-run")

    def to_dict(self) -> dict[str, Any]:
        results = dict(zip(self.plan.tasks, self.results, strict=False))
        tasks = [task.to_dict() | {"result": results.get(task)} for task in self.plan.tasks]
        return {
            "id": self.id,
            "name": self.plan.name,
            "outcome": self.outcome,
            "message": self.message,
            "approved": self.approved,
            "prerequisites": [task for task in tasks if task["kind"] == "prerequisite"],
            "steps": [task for task in tasks if task["kind"] == "step"],
            "rollback": self.plan.rollback.to_dict() | {"result": self.rollback} if self.plan.rollback else None,
            "run": self.run,
            "signal": self.signal,
        }


class Guide:
    """Is told of a run's steps and asked its questions. Subclass it and pass it to `Memory.run` or `Memory.event`.

    The defaults suit an unattended job: they show nothing, approve nothing and tick nothing.
    """

    def approves(self, plan: Plan) -> bool:
        """Tell whether the user, shown all of the plan, allows its commands, now and until it changes."""
        return False

    def ask(self, task: Task) -> Answer | None:
        """Return how a prerequisite, or a step with no `run`, went. None if there is nobody to ask."""
        return None

    def streams(self) -> tuple[Stream, Stream, Stream]:
        """Return the standard input, output and error of commands."""
        return None, None, None

    def run_started(self, plan: Plan, resumed_from: str | None) -> None:
        """Hear that a run has started. `resumed_from` is the time at which an interrupted run began."""

    def task_started(self, task: Task) -> None:
        """Hear that a prerequisite, a step or the rollback is next."""

    def command_started(self, command: str) -> None:
        """Hear that a command is about to run."""


def _task(kind: Literal["step", "rollback"], number: int, fields: Flat, notes: tuple[str, ...]) -> Task:
    commands = (fields.get(key) or "" for key in ("run", "check"))
    run, check = (command if command.strip() else "" for command in commands)
    given = tuple((key, fields[key]) for key in notes if fields.get(key))
    return Task(kind, number, fields.get("action", ""), run, check, given)
