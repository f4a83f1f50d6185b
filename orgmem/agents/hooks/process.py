"""The hook as a process: whatever goes wrong, it ends soon, logs why, and prints nothing but its answer."""

from __future__ import annotations

import json
import os
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import closing, redirect_stdout, suppress

from orgmem.agents.clients.choice import adapter_for
from orgmem.agents.clients.fields import Fields, read_fields
from orgmem.agents.events import SessionStarted
from orgmem.agents.hooks.answers import answer
from orgmem.code_history.patience import IN_A_HOOK
from orgmem.errors import InvalidQueryError, OrgmemError, StoreError, StoreNotFoundError
from orgmem.records.dates import utc_now
from orgmem.reporting import Reporter
from orgmem.services import Services
from orgmem.store.error_log import log_error
from orgmem.store.files import Store
from orgmem.store.layout import locate_project

_SECONDS = 3.0
_SAMPLE_SECONDS = 0.1


class _BehindError(StoreError):
    """The cache cannot catch up with the files in a hook's time."""


class _Pace(Reporter):
    """Gives up early on work that cannot end in time, or every event would stall until the deadline."""

    def __init__(self, deadline: float) -> None:
        self._deadline, self._task, self._started = deadline, "", 0.0

    def notice(self, message: str) -> None:
        """Ignore a notice.

        Broken files and a missing model are not the hook's errors, and `doctor` finds them by itself.
        """

    def progress(self, task: str, done: int, total: int) -> None:
        now = time.monotonic()
        if "history" in task or "fixes" in task:
            return  # that reading has a deadline of its own
        if task != self._task:
            self._task, self._started = task, now
        spent = now - self._started
        # A few files say little of the rest: the first that needs parsing also loads the parser.
        if done > 50 and spent > _SAMPLE_SECONDS and now + spent / done * (total - done) > self._deadline:
            raise _BehindError(f"{total:,} files are too many for a hook to catch up with. Run `orgmem reindex` once.")


def run_hook(arguments: Sequence[str]) -> None:
    """Answer the event on stdin. It raises nothing; past its deadline it ends the process, with exit code 0."""
    if os.environ.get("ORGMEM_HOOK", "").strip().lower() in ("off", "0", "false", "no"):
        return
    if os.isatty(0):
        print("This reads a coding agent's event from stdin. `orgmem install claude` sets it up.", file=sys.stderr)
        return
    seconds = _seconds()
    # A thread, since the main one may be waiting on stdin or a lock, and Windows has no alarm signal.
    timer = threading.Timer(seconds, _give_up, [seconds])
    timer.daemon = True
    timer.start()
    try:
        pace = _Pace(time.monotonic() + seconds)
        with redirect_stdout(sys.stderr):
            fields, options = read_fields(0), _options_in(arguments)
            output = _output(fields, options.get("--root"), pace, options.get("--agent"))
        if output:
            with open(1, "wb", closefd=False) as stdout:
                # PowerShell may decode the reply in a legacy code page.
                stdout.write(json.dumps(output, ensure_ascii="--agent" in options).encode(errors="replace") + b"\n")
    except Exception as error:
        log_error(f"hook: {error}" if isinstance(error, OrgmemError) else f"hook: {type(error).__name__}: {error}")
    finally:
        timer.cancel()


def _output(fields: Fields, root: str | None, pace: Reporter, agent: str | None = None) -> Fields:
    adapter = adapter_for(agent, fields)
    # Only Claude Code moves to another worktree while its server runs.
    if hasattr(adapter, "with_folder") and (located := adapter.with_folder(fields)):
        return dict(located)
    event = adapter.event_of(fields)
    store = _store(event.folders if event else (), root)
    if not (store and event):
        return {}
    services = Services.open(store, pace, utc_now, download=False, private=True)
    services.patience = IN_A_HOOK
    try:
        with closing(services):
            text = answer(services, event)
    except _BehindError as error:
        if not isinstance(event.action, SessionStarted):
            raise
        log_error(f"hook: {error}")
        return adapter.warning(f"orgmem: {error}")
    return adapter.reply(fields, text) if text else {}


def _store(folders: Sequence[str], root: str | None) -> Store | None:
    """Return the store of the first folder that has one, or else an empty one in a repository, for its history.

    Having neither is no error, since a user may install the hook for all projects.
    """
    if root or os.environ.get("ORGMEM_ROOT"):
        return Store(locate_project(root, create=False, search=False, optional=True))
    for is_optional in (False, True):
        for start in folders:
            with suppress(StoreNotFoundError):
                return Store(locate_project(start, create=False, search=True, optional=is_optional))
    return None


def _options_in(arguments: Sequence[str]) -> dict[str, str]:
    options, rest = {}, iter(arguments)
    for word in rest:
        name, equals, value = word.partition("=")
        if name in ("--root", "--agent"):
            options[name] = value if equals else next(rest, "")
        elif word != "hook":
            raise InvalidQueryError(f"{word!r} is not understood; the options are --root and --agent.")
    return options


def _seconds() -> float:
    given = os.environ.get("ORGMEM_HOOK_SECONDS") or _SECONDS
    with suppress(ValueError):
        if 0 < float(given) <= 600:
            return float(given)
    log_error(f"hook: ORGMEM_HOOK_SECONDS must be above 0 and at most 600, but is {given!r}.")
    return _SECONDS


def _give_up(seconds: float) -> None:
    try:
        log_error(f"hook: gave up after {seconds:g} s. Run `orgmem reindex`, or raise ORGMEM_HOOK_SECONDS.")
    finally:
        os._exit(0)
