"""Ending the failures whose tests have passed: fixed, and by which commits, or flaky."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from orgmem.events.checkout import Checkout
from orgmem.events.local_traces import LocalTraces
from orgmem.events.plan import MAX_PATHS, EventPlan
from orgmem.events.types import Resolved
from orgmem.failures.known import FailureHistory, KnownFailure, Sighting, is_same_code
from orgmem.failures.lessons import lessons_of
from orgmem.records.kinds import Flat
from orgmem.records.text import headline_of

if TYPE_CHECKING:
    from orgmem.failures.passing import PassingRun

_MAX_FIX_COMMITS = 5  # whose paths are worth keeping


def close_failures(plan: EventPlan, history: FailureHistory, project: Path, *, weigh: bool) -> None:
    """Plan the end of each open failure whose tests this run has passed.

    With `weigh`, a fix supports the knowledge about its failure.
    """
    occurrence, branch = plan.occurrence, plan.occurrence.event.branch
    failing_again = {failure.episode for failure in plan.report.failures}

    @cache
    def run() -> PassingRun:
        """Read the run. Most green ones find nothing open, and so their output is never read."""
        from orgmem.failures.passing import PassingRun

        traces = LocalTraces(project)
        return PassingRun(
            occurrence.run,
            occurrence.source,
            green=occurrence.outcome == "success",
            diff_since=occurrence.checkout.lines_changed_since,
            as_shared=lambda command: traces.removed_from_text(command, branch),
        )

    for failure in history.still_red(branch, lambda test: run().may_answer(test)):
        sightings = [] if failure.id in failing_again else run().answered(failure.still_red(branch))
        if sightings:
            _close(plan, history, failure, sightings, weigh=weigh)


def _close(
    plan: EventPlan, history: FailureHistory, failure: KnownFailure, sightings: Sequence[Sighting], *, weigh: bool
) -> None:
    """Plan the signal that ends these sightings: `flaky` if the code is unchanged, and otherwise `fixed`."""
    checkout, here = plan.occurrence.checkout, plan.occurrence.source
    last_red = sightings[-1].source
    green_commit, red_commit = here.get("commit", ""), str(last_red.get("commit", ""))
    is_flaky = bool(green_commit) and any(is_same_code(sighting.source, here) for sighting in sightings)
    on_same_commit = green_commit == red_commit
    is_own = all(sighting.private for sighting in sightings)
    is_uncommitted = bool(green_commit) and on_same_commit and not is_flaky
    if is_uncommitted and not is_own and (checkout.changes or not last_red.get("changes")):
        return  # the team's failure is open until its fix is committed
    if checkout.is_before(green_commit, red_commit):
        return  # a slow run of an older commit

    # Whoever explains a failure shares it, and the team then needs its fix too. Those commits travel with the signal.
    is_the_teams_fix = failure.is_explained and not is_flaky
    private = is_own or (plan.private and not is_the_teams_fix)
    if weigh and not is_flaky:
        # Before the closing signal, and in the red run's name: after a kill, the next run repeats it harmlessly.
        knowledge = [lesson for lesson in lessons_of(history, failure) if lesson["type"] == "semantic"]
        plan.weigh(knowledge, supports=True, private=private, run=f"{sightings[0].run}-fixed")

    subjects = {} if is_flaky or on_same_commit else checkout.commits_between(red_commit, green_commit)
    fields: Flat = {
        "commits": list(subjects),
        "subjects": list(subjects.values()),
        "closes": [sighting.run for sighting in sightings],
    }
    if is_flaky and sightings[-1].tests:
        fields["tests"] = list(sightings[-1].tests)
    if is_uncommitted and checkout.changes:
        fields |= _changed_by(checkout, checkout.changed_paths(""), [])
    elif 0 < len(subjects) <= _MAX_FIX_COMMITS:
        fields |= _changed_by(checkout, checkout.paths_changed_by(subjects), list(subjects))
    plan.add_signal(failure.id, "flaky" if is_flaky else "fixed", private=private, **fields)
    plan.report.resolved.append(Resolved(failure.id, headline_of(failure.record), tuple(subjects), is_flaky))


def _changed_by(checkout: Checkout, paths: list[str], commits: list[str]) -> Flat:
    """Return the fields by which a fix is found again: once it is committed, and after its commits are rewritten."""
    if not 0 < len(paths) <= MAX_PATHS:
        return {}
    return {"paths": paths, "lines": checkout.lines_of(commits) or None}
