"""Going through a plan task by task, saving the progress after each."""

from __future__ import annotations

from typing import Literal

from orgmem.procedures.guide import Guide, Plan, RunReport, Task
from orgmem.procedures.shell import NotStartedError, Shell
from orgmem.store.run_state import Progress, RunState

_AFTER_ROLLBACK = {
    None: "It has no rollback.",
    "done": "It was rolled back.",
    "failed": "The rollback failed too, and needs a person.",
    "manual": "Roll it back by hand.",
}


class _PausedError(Exception):
    """The run cannot go on for now. The text says why, and how to continue."""


class Walkthrough:
    def __init__(self, plan: Plan, progress: Progress, state: RunState, shell: Shell, guide: Guide) -> None:
        self._plan, self._progress, self._state, self._shell, self._guide = plan, progress, state, shell, guide
        self._resume = f"`orgmem run {plan.id}`"

    def finish(self) -> RunReport:
        """Go on from the first unfinished task, to the end, a failure and its rollback, or a pause."""
        plan, progress = self._plan, self._progress
        try:
            while not progress.failure and len(progress.results) < len(plan.tasks):
                self._take(plan.tasks[len(progress.results)])
            report = self._failed() if progress.failure else self._completed()
        except _PausedError as pause:
            report = RunReport(plan, "paused", f"{plan.id} is paused at {pause}")
        return report._replace(results=tuple(progress.results), run=progress.run)

    def _take(self, task: Task) -> None:
        self._guide.task_started(task)
        result = "done" if task.run or self._progress.ran else self._ask(task)
        if result == "failed":
            self._progress.failure = task.label
        elif result == "done" and (why := self._run_commands(task)):
            result, self._progress.failure = "failed", f"{task.label}: {why}"
        self._progress.results.append(result)
        self._progress.ran = False
        self._state.save(self._progress)

    def _ask(self, task: Task) -> str:
        answer = self._guide.ask(task)
        if answer is None and task.check:
            return "done"  # the check speaks for the absent person
        if answer is None:
            raise _PausedError(
                f"{task.label}, which needs a person. Continue with {self._resume} on a terminal,"
                " or add --yes if every prerequisite and manual step holds."
            )
        if answer == "stop":
            raise _PausedError(f"{task.label}. Continue with {self._resume}.")
        if answer == "failed" and task.kind == "prerequisite":
            # Nothing was tried, so there is nothing to roll back or to hold against the procedure.
            raise _PausedError(f"{task.label}, which does not hold. Once it does, continue with {self._resume}.")
        return answer

    def _run_commands(self, task: Task) -> str:
        """Return why the task failed, or nothing."""
        try:
            if task.run and not self._progress.ran:
                how = self._shell.run(task.run)
                if how:
                    return f"its command {how}"
                self._progress.ran = True
                self._state.save(self._progress)
            if task.check and (how := self._shell.run(task.check)):
                return f"its check {how}"
        except NotStartedError as error:
            raise _PausedError(f"{task.label}: {error}. Mend that, then continue with {self._resume}.") from error
        return ""

    def _failed(self) -> RunReport:
        rollback = self._roll_back(self._plan.rollback) if self._plan.rollback else None
        message = f"{self._plan.id} failed at {self._progress.failure}. {_AFTER_ROLLBACK[rollback]}"
        return RunReport(self._plan, "failed", message, rollback=rollback)

    def _roll_back(self, task: Task) -> Literal["done", "failed", "manual"]:
        self._guide.task_started(task)
        failure = self._run_commands(task)
        if not task.run:
            return "done" if task.check and not failure else "manual"
        return "failed" if failure else "done"

    def _completed(self) -> RunReport:
        plan = self._plan
        steps = [
            result for task, result in zip(plan.tasks, self._progress.results, strict=False) if task.kind == "step"
        ]
        if "done" not in steps:
            return RunReport(plan, "skipped", f"Every step of {plan.id} was skipped, so the run is no evidence.")
        skipped = f", {steps.count('skipped')} skipped" if "skipped" in steps else ""
        return RunReport(
            plan, "succeeded", f"{plan.id} succeeded: {steps.count('done')} of {len(steps)} done{skipped}."
        )
