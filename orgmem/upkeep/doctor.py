"""Looking over everything that orgmem depends on. Nothing here downloads, embeds or repairs."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, NamedTuple

from orgmem.catalog.catalog import Catalog
from orgmem.errors import ModelUnavailableError, OrgmemError
from orgmem.extras import how_to_install
from orgmem.git.repository import Repository
from orgmem.install.agents import AGENTS, agent_status
from orgmem.install.claude import claude_status
from orgmem.install.git import git_status
from orgmem.org.errors import OrgUnavailableError
from orgmem.reporting import count
from orgmem.services import Services
from orgmem.store import json_indexes
from orgmem.store.error_log import last_error, log_file
from orgmem.store.state import BRIEF_WAIT_SECONDS, ELSEWHERE, RECOVER
from orgmem.store.user_folders import user_folder
from orgmem.upkeep.checks import check
from orgmem.upkeep.folding import DUE_AT, fold_signals

_RECENT = timedelta(days=7)


class Finding(NamedTuple):
    subject: str
    state: Literal["ok", "warning", "error"]
    detail: str
    remedy: str = ""


def examine(services: Services) -> list[Finding]:
    findings: list[Finding] = []
    for subject, look in _SUBJECTS.items():
        try:
            findings += look(services)
        except (OrgmemError, OSError) as error:
            findings.append(Finding(subject, "error", str(error)))
    return findings


def _store(services: Services) -> Iterator[Finding]:
    records = services.cache.read(lambda catalog: catalog.count, quiet=True)
    yield Finding("store", "ok", f"{count(records, 'record')} in {services.store.folder}")
    if not services.store.writable:
        yield Finding("store", "warning", "It is read-only.", "Make the folder writable to add or change records.")
    files = sum(fold_signals(services).months.values())
    if files >= DUE_AT:
        detail = f"{count(files, 'signal file')} of old months slow down every fresh clone."
        yield Finding("store", "warning", detail, "orgmem consolidate --fold-signals --apply")
    problems = check(services)
    for severity in ("error", "warning"):
        found = [problem for problem in problems if problem.severity == severity]
        if found:
            more = f" ({len(found) - 1:,} more like this)" if len(found) > 1 else ""
            remedy = "`orgmem check` lists them, and `orgmem check --fix` makes the safe repairs."
            yield Finding("store", severity, f"{found[0]}{more}", remedy)


def _git(services: Services) -> Iterator[Finding]:
    repository = Repository(services.store.project)
    if not repository.in_git:
        yield Finding("git", "warning", "The store is not in a repository.", "Run `git init`, to share it.")
    elif problem := repository.problem():
        yield Finding("git", "warning", problem.partition("\n")[0], "Install git, or mend what it says.")
    elif Repository(services.store.folder).ignored(["episodes/any.yaml"]):
        remedy = "See which rule does it: git check-ignore -v .claude/memory/episodes/any.yaml"
        yield Finding("git", "error", "Git ignores the records, so nobody else gets them.", remedy)
    elif tracked := json_indexes.tracked_indexes(services.store):
        remedy = f"git rm --cached {' '.join(tracked)} && orgmem init"
        yield Finding("git", "warning", "Git tracks index files, which makes branches conflict.", remedy)
    else:
        yield Finding("git", "ok", "Records are shared, and indexes are not.")


def _git_helpers(services: Services) -> Iterator[Finding]:
    status = git_status(services.store.project)
    if status.attribute and not status.driver:
        detail = "The repository asks for the merge driver, but this clone has not set it up."
        yield Finding("git hooks", "warning", detail, "Run `orgmem install git`.")
    elif status.in_git:
        installed = [name for name, there in {"merge driver": status.driver, **status.hooks}.items() if there]
        optional = "None; `orgmem install git --hooks` adds a merge driver and hooks."
        yield Finding("git hooks", "ok", ", ".join(installed) or optional)
        if installed and not shutil.which("orgmem"):
            yield Finding("git hooks", "warning", "orgmem is not on PATH, so they do nothing.", "Put it on PATH.")


def _claude(services: Services) -> Iterator[Finding]:
    return _connection("claude", "Claude Code", claude_status(services.store.project))


def _agent(name: str, services: Services) -> Iterator[Finding]:
    """Yield the findings about an agent. One that is not connected gets no line."""
    project = services.store.project
    status = agent_status(project, name)
    if not any(status.values()):
        return
    yield from _connection(name, AGENTS[name].title, status)
    here = Path.cwd().resolve()
    if name == "gemini" and project in here.parents and not agent_status(here, name)["hooks"]:
        detail = "Started in this subfolder, Gemini CLI has neither the hooks nor the server."
        yield Finding(name, "warning", detail, f"Start it in {project}.")


def _connection(agent: str, title: str, status: dict[str, bool]) -> Iterator[Finding]:
    installed = [name for name, there in status.items() if there]
    yield Finding(agent, "ok", ", ".join(installed) or f"Not connected; `orgmem install {agent}` does it.")
    if installed and not shutil.which("orgmem"):
        yield Finding(agent, "warning", f"orgmem is not on PATH, so {title} cannot run it.", "Put it on PATH.")
    if status["MCP server"] and not find_spec("mcp"):
        yield Finding(agent, "warning", "The MCP server cannot start.", how_to_install("mcp"))


def _folders(services: Services) -> Iterator[Finding]:
    for purpose in ("cache", "data"):
        folder = user_folder(purpose)
        remedy = f"Set ORGMEM_{purpose.upper()}_DIR to a writable folder outside the repository."
        if not _can_write_in(folder):
            yield Finding(purpose, "error", f"Cannot write to {folder}.", remedy)
        elif Path(os.path.realpath(folder)).is_relative_to(services.store.project):
            yield Finding(purpose, "warning", f"{folder} is inside the project, where a commit could fill it.", remedy)
        else:
            yield Finding(purpose, "ok", f"{folder} ({_megabytes(folder):,.0f} MB)")


def _database(services: Services) -> Iterator[Finding]:
    if not services.allows_private:
        return
    file = services.state.path()
    if not services.state.exists:
        if _can_write_in(file.parent):
            yield Finding("database", "ok", "None yet; it is made on first use.")
        else:
            yield Finding("database", "error", f"Cannot create {file}.", ELSEWHERE)
        return
    with services.state.reading(BRIEF_WAIT_SECONDS) as db:
        verdict = db.execute("PRAGMA quick_check(1)").fetchone()[0]
    if verdict != "ok":
        yield Finding("database", "error", f"{file} is damaged: {verdict.splitlines()[-1]}", RECOVER)
        return
    with services.state.writing(BRIEF_WAIT_SECONDS):  # a reader does not notice a lock
        pass
    yield Finding("database", "ok", f"{file} ({file.stat().st_size / 1e6:,.1f} MB)")


def _user_settings(services: Services) -> Iterator[Finding]:
    if not services.allows_private:
        return
    problems, file = services.user_config.read().problems, services.user_config.path
    for problem in problems:
        yield Finding("settings", "warning", str(problem), "It is ignored until you mend or remove it.")
    if not problems:
        yield Finding("settings", "ok", str(file) if file.exists() else f"Your own would go in {file}")


def _can_write_in(folder: Path) -> bool:
    """Tell whether a folder can be written. It need not exist yet."""
    nearest = next(parent for parent in (folder, *folder.parents) if os.path.exists(parent))
    return nearest.is_dir() and os.access(nearest, os.W_OK)


def _megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file()) / 1e6


def _model(services: Services) -> Iterator[Finding]:
    from orgmem.search.columns import Columns
    from orgmem.search.vectors import VectorIndex

    model = services.model()
    if not model.enabled:
        yield Finding("model", "ok", "Turned off: searches use keywords alone.")
        return
    try:
        encoder = model.open(services.cache.root, services.reporter, download=False)
        encoder.encode_query("doctor")
    except ModelUnavailableError as error:
        yield Finding("model", "warning", "Searches use keywords alone.", str(error))
        return

    def count_missing(catalog: Catalog) -> int:
        return len(VectorIndex(Columns(catalog), encoder, services.cache.root, services.reporter).missing)

    yield Finding("model", "ok", model.name)
    missing = services.cache.read(count_missing, quiet=True)
    if missing:
        yield Finding("vectors", "warning", f"Missing for {count(missing, 'record')}.", "Run `orgmem reindex`.")


def _organisation(services: Services) -> Iterator[Finding]:
    if not services.user_config.read().database_url:
        return
    from orgmem.org.organisation import Organisation

    try:
        status = Organisation(services).status()
    except OrgUnavailableError as error:
        yield Finding("org", "warning", str(error), "Until it is back, searches cover this repository only.")
        return
    shown, own = count(len(status.repositories), "repository", "repositories"), services.model()
    yield Finding("org", "ok", f"{status.database} shows {shown}.")
    if status.model and own.enabled and own.for_database(status.model) != status.model:
        detail = f"The database was made for the model {status.model}, and this client uses {own.name}."
        yield Finding("org", "warning", detail, "Unless that is a copy of it, set ORGMEM_MODEL to the database's.")


def _hook_errors(services: Services) -> Iterator[Finding]:
    error = last_error()
    if error:
        recent = services.clock() - error.time < _RECENT
        detail = f"Last error, {error.time:%Y-%m-%d %H:%M} UTC: {error.message}"
        way_out = f"Once mended, delete {log_file()}" if recent else ""
        yield Finding("hook log", "warning" if recent else "ok", detail, way_out)
    else:
        yield Finding("hook log", "ok", "No errors.")


_SUBJECTS: dict[str, Callable[[Services], Iterator[Finding]]] = {
    "store": _store,
    "git": _git,
    "git hooks": _git_helpers,
    "claude": _claude,
    **{name: partial(_agent, name) for name in AGENTS},
    "cache": _folders,
    "settings": _user_settings,
    "database": _database,
    "model": _model,
    "org": _organisation,
    "hook log": _hook_errors,
}
