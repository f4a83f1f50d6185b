"""What the history adds to a record when it is shown: its fix and cause, and the names that have left the code.

None of it is ever stored, so it follows a rebase, a reworded message or a name that comes back.
"""

from __future__ import annotations

from collections.abc import Sequence

from orgmem.code_history.fix_links import LinkedFix, cause_among
from orgmem.code_history.fixes import Fixes
from orgmem.records.kinds import Flat
from orgmem.records.view import LAST_FIXES, time_of


def with_fixes(history: Fixes, record: Flat, signals: Sequence[Flat]) -> Flat:
    """Return an episode whose `fixedBy` and `lastFixes` name its fixes by the commits that this clone has.

    If nobody has written a root cause, the reason that a fix gives is added as `causeFromFix`.
    """
    fixed_signals = sorted((signal for signal in signals if signal["kind"] == "fixed"), key=time_of)
    traceable_signals = [signal for signal in fixed_signals if signal["commits"] or signal.get("lines")]
    latest_signals = traceable_signals[-LAST_FIXES:]
    if not latest_signals:
        return record
    fixes_by_signal = history.linked(latest_signals)
    if not fixes_by_signal or not any(fixes_by_signal):
        return record

    record = record | {
        "fixedBy": _current_commits(record["fixedBy"], fixes_by_signal),
        "lastFixes": _last_fixes(latest_signals, fixes_by_signal),
    }
    if record["learning"].get("rootCause"):
        return record
    cause = _latest_cause(record, fixes_by_signal)
    if not cause:
        return record
    return record | {"causeFromFix": {"commit": cause.commit, "text": cause.reason}}


def with_dead_names(history: Fixes, record: Flat) -> Flat:
    """Return a record with the names in its lesson that the code no longer has."""
    (dead,) = history.dead_names([record])
    by_name = {
        name.mention.name: {"name": name.mention.name, "commit": name.commit, "renamedTo": name.successor}
        for name in dead
    }
    return record | {"outdated": list(by_name.values())} if dead else record


def _current_commits(recorded: Sequence[str], fixes_by_signal: Sequence[Sequence[LinkedFix]]) -> list[str]:
    """Return the `recorded` commits under the ids they have now, as after a rebase, and then the other fixes found."""
    found = [fix for fixes in fixes_by_signal for fix in fixes if fix.commit]
    current_ids = {fix.recorded: fix.commit for fix in found}
    commits = [current_ids.get(commit, commit) for commit in recorded]
    commits += [fix.commit for fix in found]
    return list(dict.fromkeys(commits))


def _last_fixes(signals: Sequence[Flat], fixes_by_signal: Sequence[Sequence[LinkedFix]]) -> list[Flat]:
    """Return the entries of `lastFixes`, newest first and each commit once."""
    entries: dict[str, Flat] = {}
    for signal, fixes in zip(reversed(signals), reversed(fixes_by_signal), strict=True):
        for fix in reversed(fixes):
            commit = fix.commit or fix.recorded
            entry: Flat = {"commit": commit, "subject": fix.subject, "date": signal["timestamp"]}
            if not fix.commit:
                entry["lost"] = True  # no branch here has the commit, so it is not shown
            entries.setdefault(commit, entry)
    return list(entries.values())[:LAST_FIXES]


def _latest_cause(record: Flat, linked: Sequence[Sequence[LinkedFix]]) -> LinkedFix | None:
    source = record.get("source")
    was_committed = not (isinstance(source, dict) and source.get("changes"))
    causes = (cause_among(fixes, failed_in_committed_code=was_committed) for fixes in reversed(linked))
    return next(filter(None, causes), None)
