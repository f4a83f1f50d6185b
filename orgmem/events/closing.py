"""Ending the failures whose tests have passed: fixed, and by which commits, or flaky."""

from __future__ import annotations

from collections.abc import Sequence

from orgmem.events.local_traces import LocalTraces
from orgmem.events.types import Resolved
from orgmem.events.writing import MAX_PATHS, Writer
from orgmem.failures.known import History, KnownFailure, Sighting
from orgmem.failures.lessons import lessons_of
from orgmem.records.text import headline_of

_MAX_FIX_COMMITS = 5  # whose paths are worth keeping


def close_failures(writer: Writer, history: History, *, weigh: bool) -> None:
    """Those that this very run has again stay open. With `weigh`, a fix supports the knowledge about its failure."""
    occurrence = writer.occurrence
    again = {failure.episode for failure in writer.report.failures}
    if not (red := [one for one in history.still_red(occurrence.event.branch) if one.id not in again]):
        return
    from orgmem.failures.passing import Evidence

    green, diff = occurrence.outcome == "success", occurrence.checkout.lines_changed_since
    traces = LocalTraces(writer.services.store.project)
    evidence = Evidence(
        occurrence.run,
        occurrence.source,
        green=green,
        diff_since=diff,
        as_shared=lambda command: traces.removed_from_text(command, occurrence.event.branch),
    )
    for failure in red:
        if sightings := evidence.answered(failure.still_red(occurrence.event.branch)):
            _close(writer, history, failure, sightings, weigh=weigh)


def _close(
    writer: Writer, history: History, failure: KnownFailure, sightings: Sequence[Sighting], *, weigh: bool
) -> None:
    from orgmem.failures.recognition import is_same_code

    checkout, here, last = writer.occurrence.checkout, writer.occurrence.source, sightings[-1].source
    green, red = here.get("commit", ""), str(last.get("commit", ""))
    flaky = bool(green) and any(is_same_code(one.source, here) for one in sightings)
    if not flaky and green and green == red and (checkout.changes or not last.get("changes")):
        return  # the fix is not committed yet; the run after the commit will name it
    if checkout.is_before(green, red):
        return  # a slow run of an older commit
    commits = {} if flaky or green == red else checkout.commits_between(red, green)
    # Whoever explains a failure shares it, and the team then needs its fix too. Those commits travel with the signal.
    is_the_teams_fix = failure.is_explained and not flaky
    private = all(one.private for one in sightings) or (writer.private and not is_the_teams_fix)
    if weigh and not flaky:
        # Before the closing signal, and in the red run's name: after a kill, the next run repeats it harmlessly.
        knowledge = [lesson for lesson in lessons_of(history, failure) if lesson["type"] == "semantic"]
        writer.weigh(knowledge, supports=True, private=private, run=f"{sightings[0].run}-fixed")
    paths = checkout.paths_changed_by(commits) if len(commits) <= _MAX_FIX_COMMITS else []
    fields = {"commits": [*commits], "subjects": [*commits.values()], "closes": [one.run for one in sightings]}
    more = {"tests": [*sightings[-1].tests]} if flaky else {"paths": paths if len(paths) <= MAX_PATHS else []}
    fields |= {key: value for key, value in more.items() if value}
    writer.signal(failure.id, "flaky" if flaky else "fixed", private=private, **fields)
    writer.report.resolved.append(Resolved(failure.id, headline_of(failure.record), tuple(commits), flaky))
