"""A clone's id, kept in git's local config: its worktrees share it, and it survives moving the clone."""

from __future__ import annotations

import os
import re
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

from orgmem.git.config import GitConfig
from orgmem.records.ids import random_suffix

_NAMING_SECONDS = 2
_AS_GIT_WRITES_IT = re.compile(rb"^\[orgmem\]\r?\n\tid = (\w+)\r?$", re.MULTILINE)


@cache  # where it fails, one try in a process is enough
def name_clone(top: Path) -> None:
    """Give a clone its id.

    Several processes may get here at once, and all must leave with whichever id was added first.

    Git does not wait for its config's lock. One that went on without an id would keep its data in another folder.
    """
    deadline = time.monotonic() + _NAMING_SECONDS
    while not GitConfig(top).try_add("orgmem.id", random_suffix(16)):
        time.sleep(0.02)
        if clone_id(top) or time.monotonic() > deadline:
            return


def clone_id(top: Path) -> str:
    """Return a clone's id.

    Every query needs this, so git is started only if its file is not in the form that git writes.
    """
    with suppress(OSError):
        common = top / ".git"
        if common.is_file():  # a linked worktree or a submodule
            common = top / os.fsdecode(common.read_bytes().strip()).removeprefix("gitdir: ")
            if (common / "commondir").exists():
                common /= os.fsdecode((common / "commondir").read_bytes().strip())
        config = (common / "config").read_bytes()
        found = _AS_GIT_WRITES_IT.search(config)
        if found:
            return found[1].decode()
        if b"[orgmem" not in config.lower():
            return ""
    return GitConfig(top).first("orgmem.id")
