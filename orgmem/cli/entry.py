"""The console script. `hook` runs on every step of an agent, and a parser's exit code 2 would block that agent."""

import atexit
import gc
import os
import sys
from collections.abc import Sequence
from typing import NoReturn


def run() -> NoReturn:
    if not _is_hook(sys.argv[1:]):
        from orgmem.cli.main import run as run_command

        run_command()
    gc.disable()
    try:
        from orgmem.integrations.hooks.process import run_hook

        run_hook(sys.argv[1:])
        atexit._run_exitfuncs()
    finally:
        os._exit(0)


def _is_hook(arguments: Sequence[str]) -> bool:
    pairs = zip(["", *arguments], arguments, strict=False)
    words = (word for before, word in pairs if before != "--root" and not word.startswith("-"))
    return next(words, "") == "hook" and not {"-h", "--help"} & {*arguments}
