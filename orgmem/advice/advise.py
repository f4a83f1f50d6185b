"""What the memory has to say about a task, some paths or a change. Without a task, it loads no search index."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

from orgmem.advice.by_path import following_code, matching_paths
from orgmem.advice.guarding import Guarding, guard_change
from orgmem.advice.guards import Violation, guarded_records, is_store_file
from orgmem.advice.unchecked import Unchecked, unread_files
from orgmem.catalog.catalog import Catalog
from orgmem.code_history.fixes import Fixes
from orgmem.code_history.recognition import kind_of as kind_of_file
from orgmem.errors import refuse_negative
from orgmem.git.diffs import FileDiff
from orgmem.git.project_diff import project_files
from orgmem.records.kinds import Flat, kind_of, subtype_of
from orgmem.records.lesson import lesson_of
from orgmem.records.plain import plain
from orgmem.records.text import title_of
from orgmem.text.lines import one_line, storable

if TYPE_CHECKING:
    from orgmem.code_history.former_places import FormerPlace
    from orgmem.code_history.results import EarlierFix, Fix, Undo
    from orgmem.services import Services

# A match by text weighs from 0 to 1.
_TRIPPED, _UNDONE, _PATH, _PER_NAMED_FOLDER, _PINNED, _TAG_IN_PATH = 10.0, 5.0, 0.6, 0.1, 0.5, 0.25


class Reason(NamedTuple):
    id: str
    weight: float
    why: str


class Tip(NamedTuple):
    """A record that applies. `group` is its category, its episode type or `procedure`."""

    id: str
    why: str
    group: str
    title: str
    lesson: list[str]
    confidence: float
    stale: bool
    disputed: bool
    path: str
    repository: str = ""  # in advice from the whole organisation

    def to_dict(self) -> dict[str, Any]:
        return plain(self, without=() if self.repository else ("repository",))


@dataclass
class Advice:
    """`tips` are best first, and `left_out` more were past the limit. `skipped_guards` has reasons by id."""

    tips: list[Tip]
    violations: list[Violation]
    skipped_guards: dict[str, str]
    left_out: int = 0
    undoes: Sequence[Undo] = ()
    """The past fixes that the change undoes."""
    unchecked: Sequence[Unchecked] = ()
    """What could not be checked. A gate passes only if nothing here is of its `check`."""
    same_file_only: frozenset[str] = frozenset()
    """The ids of the past failures that have nothing in common with the change but a file."""

    earlier_fixes: Sequence[EarlierFix] = ()
    """At most three fixes or reverts of the lines that the change touches. They are context, and fail no gate."""
    fixes: Sequence[Fix] = ()
    """The commits that bear on the task: reverts of what it asks for, then the fixes that match its words."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "advice": [tip.to_dict() for tip in self.tips],
            "violations": [violation.to_dict() for violation in self.violations],
            "skippedGuards": [{"id": id, "reason": reason} for id, reason in self.skipped_guards.items()],
            "leftOut": self.left_out,
            "undoes": [undo.to_dict() for undo in self.undoes],
            "earlierFixes": [fix.to_dict() for fix in self.earlier_fixes],
            "fixes": [fix.to_dict() for fix in self.fixes],
            "unchecked": [gap.to_dict() for gap in self.unchecked],
        }


def advise(
    services: Services,
    task: str = "",
    *,
    paths: Iterable[str] = (),
    diff: str | None = None,
    base: str | None = None,
    limit: int = 10,
) -> Advice:
    """Return the advice for a task, paths or a change. A record whose guard is tripped is listed whatever the limit."""
    refuse_negative(limit=limit)
    asked = [path for path in ([paths] if isinstance(paths, str) else paths) if path.strip()]
    changed = project_files(diff or "", services.store.project)
    added = {path: file.added for path, file in changed.items() if not is_store_file(path)}
    files = [path for path in dict.fromkeys([*asked, *changed]) if not is_store_file(path)]
    unread = unread_files(services.store.project, changed)
    moved = {path: file.old_path for path, file in changed.items() if file.old_path and path in added}
    services.cache.read(lambda _: None)
    history = services.history()
    past = _past(history, files, changed, unread, diff or "", base)
    guarding = guard_change(services.cache, added, unread, moved, past.former)
    advice = services.cache.read_again(
        lambda catalog: _advice(services, catalog, task.strip(), files, guarding, past, limit, asked)
    )
    if task.strip():
        told = {undo.commit for undo in past.undoes} | {fix.commit for fix in past.earlier_fixes}
        advice.fixes = [fix for fix in history.for_task(task, asked) if fix.commit not in told]
    for gap in advice.unchecked:
        services.reporter.notice(str(gap))
    return advice


class _Past(NamedTuple):
    undoes: list[Undo]
    earlier_fixes: list[EarlierFix]
    former: list[FormerPlace]
    unchecked: list[Unchecked]


def _past(
    history: Fixes,
    files: Sequence[str],
    changed: Mapping[str, FileDiff],
    unread: Mapping[str, str],
    diff: str,
    base: str | None,
) -> _Past:
    """Ask the history what it says of the change, and what the files were once called."""
    undoes, earlier_fixes = history.of_change(changed, diff, base)
    sources = {path: file for path, file in changed.items() if kind_of_file(path) == "source"}
    unchecked = [Unchecked("undoes", path, unread[path]) for path in sources if path in unread]
    if history.missing and any(file.hunks for file in sources.values()):
        unchecked.append(Unchecked("undoes", "the history", history.missing))
    return _Past(undoes, earlier_fixes, history.former_places(files), unchecked)


def _advice(
    services: Services,
    catalog: Catalog,
    task: str,
    files: Sequence[str],
    guarding: Guarding,
    past: _Past,
    limit: int,
    asked: Sequence[str],
) -> Advice:
    """Gather every reason for which a record applies, and rank the records by them."""
    guarded = guarded_records(catalog) if files else []
    tripped = list(_by_guard(guarding.violations))
    by_place = [*_by_path(catalog, guarded, files, past.former), *_by_tag(catalog, files)]
    by_content = list(_pinned(catalog))
    for undo in past.undoes:
        if undo.record:
            by_content.append(Reason(undo.record, _UNDONE, f"its fix {undo.commit[:7]} is undone"))
    if task:
        from orgmem.advice.by_task import matching_task

        by_content += map(Reason._make, matching_task(services, catalog, task))
    tips = _ranked(services, catalog, [*tripped, *by_place, *by_content])

    # A past failure that merely touched the same file is counted and not listed, unless the file was asked about.
    failures = set() if asked else {tip.id for tip in tips if tip.group == "failure"}
    same_file_only = frozenset(failures - {reason.id for reason in [*tripped, *by_content]})
    shown = sorted(tips, key=lambda tip: tip.id in same_file_only)[: max(limit, len(tripped))]
    return Advice(
        tips=shown,
        violations=guarding.violations,
        skipped_guards=guarding.skipped,
        left_out=len(tips) - len(shown),
        undoes=past.undoes,
        earlier_fixes=past.earlier_fixes,
        unchecked=[*guarding.unchecked, *past.unchecked],
        same_file_only=same_file_only,
    )


def _by_guard(violations: Iterable[Violation]) -> Iterator[Reason]:
    places: dict[str, list[str]] = {}
    for violation in violations:
        places.setdefault(violation.id, []).append(f"{violation.path}:{violation.line}")
    for id, found in places.items():
        yield Reason(id, _TRIPPED, f"its guard flags {_first_of(found)}")


def _by_path(
    catalog: Catalog, guarded: Sequence[Flat], paths: Sequence[str], former: Sequence[FormerPlace]
) -> Iterator[Reason]:
    matches = matching_paths(catalog, guarded, paths, advisable=True, or_inside=True)
    by_id = {match.id: match for match in [*following_code(catalog, guarded, former), *matches]}
    for match in by_id.values():
        why = f"concerns {_first_of(match.paths)}" + ("" if match.glob in match.paths else f" ({match.glob})")
        yield Reason(match.id, _PATH + _PER_NAMED_FOLDER * min(match.named_parts, 4), why)


def _by_tag(catalog: Catalog, paths: Iterable[str]) -> Iterable[Reason]:
    """Return the records with a tag that names one of these folders or files.

    Many records name no paths; for those, a tag that is the name of a folder or a file is the next best.
    """
    named = {part.partition(".")[0].casefold(): path for path in paths for part in re.split(r"[/\\]", path)}
    found = ((id, tag) for tag in named for id in catalog.labels.trusted_without_paths(storable(tag)))
    return {id: Reason(id, _TAG_IN_PATH, f"tagged {tag}, as in {named[tag]}") for id, tag in found}.values()


def _pinned(catalog: Catalog) -> Iterator[Reason]:
    return (Reason(record["id"], _PINNED, "pinned") for record in catalog.records.flagged("pinned"))


def _ranked(services: Services, catalog: Catalog, reasons: Iterable[Reason]) -> list[Tip]:
    by_record: dict[str, list[Reason]] = {}
    for reason in reasons:
        by_record.setdefault(reason.id, []).append(reason)
    scored = []
    for id, own in by_record.items():
        entry = catalog.entry(id)
        if entry:
            why = "; ".join(reason.why for reason in own)
            tip = tip_of(services.present(entry.record), services.store.shown(entry.path), why)
            scored.append((sum(reason.weight for reason in own) * _usefulness(entry.record), tip))
    return [tip for _, tip in sorted(scored, key=lambda pair: (-pair[0], -pair[1].confidence, pair[1].id))]


def _usefulness(record: Flat) -> float:
    """Return the factor for a record's rank.

    A disputed claim, or a failure that nobody has explained, gives way to what can be acted on.
    """
    unexplained = record["type"] == "episode" and not any(record["learning"].values())
    return 0.7 if unexplained or record.get("disputed") else 1.0


def tip_of(record: Flat, path: str, why: str, repository: str = "") -> Tip:
    return Tip(
        id=record["id"],
        why=why,
        group=subtype_of(record) or kind_of(record).name,
        title=one_line(title_of(record)),
        lesson=lesson_of(record),
        confidence=record["confidence"],
        stale=bool(record.get("stale")),
        disputed=bool(record.get("disputed")),
        path=path,
        repository=repository,
    )


def _first_of(places: Sequence[str]) -> str:
    return places[0] + (f" and {len(places) - 1:,} more" if len(places) > 1 else "")
