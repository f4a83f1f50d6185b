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
    """Return an episode with its fixes as this clone has them. Until a cause is written, their reason stands in."""
    fixed = sorted((signal for signal in signals if signal["kind"] == "fixed"), key=time_of)
    latest = [signal for signal in fixed if signal["commits"] or signal.get("lines")][-LAST_FIXES:]
    linked = history.linked(latest) if latest else None
    if not (linked and any(linked)):
        return record
    fixes = [fix for own in linked for fix in own]
    successors = {fix.recorded: fix.commit for fix in fixes if fix.commit}
    commits = [*(successors.get(commit, commit) for commit in record["fixedBy"]), *successors.values()]
    listed: dict[str, Flat] = {}
    for signal, own in zip(reversed(latest), reversed(linked), strict=True):
        for fix in reversed(own):
            entry: Flat = {"commit": fix.commit or fix.recorded, "subject": fix.subject, "date": signal["timestamp"]}
            if not fix.commit:
                entry["lost"] = True  # no branch here has the commit, so it is not shown
            listed.setdefault(fix.commit or fix.recorded, entry)
    record = record | {"fixedBy": list(dict.fromkeys(commits)), "lastFixes": list(listed.values())[:LAST_FIXES]}
    cause = None if record["learning"].get("rootCause") else _latest_cause(record, linked)
    return record | {"causeFromFix": {"commit": cause.commit, "text": cause.reason}} if cause else record


def with_dead_names(history: Fixes, record: Flat) -> Flat:
    """Return a record with the names in its lesson that the code no longer has."""
    (dead,) = history.dead_names([record])
    by_name = {
        name.mention.name: {"name": name.mention.name, "commit": name.commit, "renamedTo": name.successor}
        for name in dead
    }
    return record | {"outdated": list(by_name.values())} if dead else record


def _latest_cause(record: Flat, linked: Sequence[Sequence[LinkedFix]]) -> LinkedFix | None:
    source = record.get("source")
    was_committed = not (isinstance(source, dict) and source.get("changes"))
    causes = (cause_among(fixes, failed_in_committed_code=was_committed) for fixes in reversed(linked))
    return next(filter(None, causes), None)
