"""`install git`: the merge driver for records, and the hooks for those who ask."""

from __future__ import annotations

import os
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from orgmem.editing.merge.exit_code import MARKERS_WRITTEN
from orgmem.errors import ConflictError, StoreError
from orgmem.git.repository import Repository
from orgmem.git.work_tree import work_tree_of
from orgmem.install.edits.files import Edit
from orgmem.install.edits.marked_sections import Section, content_of
from orgmem.install.git_hooks import HOOKS, Hooks
from orgmem.install.targets import Installed
from orgmem.store.layout import STORE

if TYPE_CHECKING:
    from orgmem.services import Services

_ATTRIBUTES = Section("orgmem", "\n".join(f"{STORE}/*/**/*.{suffix} merge=orgmem" for suffix in ("yaml", "yml")))
_KEY = "merge.orgmem.driver"
# When a driver is missing or dies, git keeps our side with no markers. So all but two exit codes end in a text merge.
_DRIVER = (
    "if command -v orgmem >/dev/null 2>&1; then orgmem merge-driver --marker-size %L -- %O %A %B %P; "
    f"case $? in 0) exit 0;; {MARKERS_WRITTEN}) exit 1;; esac; fi; "
    "git merge-file --marker-size=%L -L ours -L base -L theirs %A %O %B || exit 1"
)


class GitStatus(NamedTuple):
    """What is in force in this clone. Outside git, nothing is."""

    in_git: bool
    attribute: bool
    driver: bool
    hooks: dict[str, bool]


def git_status(project: Path) -> GitStatus:
    top = work_tree_of(project)
    if not top:
        return GitStatus(False, False, False, dict.fromkeys(HOOKS, False))
    hooks = Hooks(top, project)
    driver = bool(Repository(top).config.get(_KEY))
    return GitStatus(True, _attribute_applies(project), driver, {hook: hooks.installed(hook) for hook in HOOKS})


def install_git(services: Services, *, remove: bool, force: bool, hooks: bool = False) -> Installed:
    """Install the merge driver and the hooks. With `remove`, `hooks` takes out the hooks alone."""
    project = services.store.project
    top = work_tree_of(project)
    repository = Repository(top or project)
    if not top or repository.problem():
        raise StoreError(f"{project} is not in a repository that git can open. Run `git init` first.")
    driver = repository.config.get(_KEY, local=True)
    if driver and "orgmem merge-driver --marker-size" not in driver and not force and not (remove and hooks):
        raise ConflictError(f"{_KEY} in git's config is not the one that orgmem writes. --force overrides it.")
    edits, notes = _removals(top, project, hooks) if remove else _additions(top, project, hooks)
    try:
        for edit in edits:
            edit.apply()
    except OSError as error:
        raise StoreError(f"Cannot write {edit.file}: {error.strerror}. Mend that and run this again.") from error
    files = {_shown(top, edit.file): edit.action for edit in edits}
    config = _shown(top, repository.git_path("config"))
    if not remove:
        if driver != _DRIVER:
            repository.config.set(_KEY, _DRIVER)
        files[config] = "unchanged" if driver == _DRIVER else "updated"
        notes += _reminders(project)
    elif driver and not hooks and not _driver_is_named(top):
        repository.config.remove_section(_KEY.rpartition(".")[0])
        files[config] = "updated"
    return Installed("git", files, notes)


def _additions(top: Path, project: Path, with_hooks: bool) -> tuple[list[Edit], list[str]]:
    attributes = project / ".gitattributes"
    if os.path.lexists(attributes) and content_of(attributes) is None:
        raise ConflictError(f"{attributes} is not a regular file, so git does not read it. Replace it with one.")
    edits, notes = [_ATTRIBUTES.put(attributes)], []
    hooks = Hooks(top, project)
    for hook in HOOKS if with_hooks else ():
        obstacle = hooks.obstacle(hook)
        if obstacle:
            shown = _shown(top, hooks.file(hook))
            notes.append(f"Left alone: {shown} {obstacle}. To use orgmem there, have it run: {hooks.command(hook)}")
        else:
            edits.append(hooks.put(hook))
    if edits[1:] and not hooks.folder.is_relative_to(top) and Repository(top).config.get("core.hooksPath"):
        notes.append(f"Other repositories may share {hooks.folder}. The hooks act only in those with a {STORE}.")
    return edits, notes


def _removals(top: Path, project: Path, hooks_only: bool) -> tuple[list[Edit], list[str]]:
    hooks = Hooks(top, project)
    attributes = None if hooks_only else _ATTRIBUTES.take_out(project / ".gitattributes")
    return [*filter(None, [attributes]), *(edit for hook in HOOKS for edit in hooks.take_out(hook))], []


def _reminders(project: Path) -> list[str]:
    notes = ["Commit .gitattributes. Git does not clone its config, so each clone runs `orgmem install git` once."]
    if not _attribute_applies(project):
        notes.append("Another `merge` attribute overrides orgmem's; `git check-attr merge FILE` shows which.")
    if not shutil.which("orgmem"):
        notes.append("orgmem is not on PATH. Until it is, git merges records as text and the hooks do nothing.")
    return notes


def _attribute_applies(project: Path) -> bool:
    return Repository(project).attribute("merge", f"{STORE}/semantic/patterns/a.yaml") == "orgmem"


def _driver_is_named(top: Path) -> bool:
    """Tell whether any attributes still name the merge driver. Another project in this repository may still use it."""
    return Repository(top).mentions("merge=orgmem", "**/.gitattributes")


def _shown(top: Path, file: Path) -> str:
    return (file.relative_to(top) if file.is_relative_to(top) else file).as_posix()
