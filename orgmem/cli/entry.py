"""The console script. It imports nothing that Python has not loaded already until it is ready for Ctrl-C."""

import os
import sys

_INTERRUPTED = 130


def run() -> None:
    """Run the command, and end the process."""
    presses: list[int] = []
    is_hook = _is_hook(sys.argv[1:])
    try:
        _count_ctrl_c(presses)
        code = _run(is_hook)
    except BaseException as error:
        # Libraries turn Ctrl-C during their import into errors of their own.
        if not (is_hook or presses or isinstance(error, KeyboardInterrupt)):
            raise
        code = _INTERRUPTED
    _exit(code)


def _run(is_hook: bool) -> int:
    import gc

    if sys.getfilesystemencoding() == "ascii" and not sys.flags.utf8_mode:
        # Chinese in an argument or a path would be garbled.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    if is_hook:
        # It runs on every step of an agent, so it does without the parser.
        gc.disable()
        from orgmem.agents.hooks.process import run_hook

        run_hook(sys.argv[1:])
        return 0
    # A command is short and keeps most of what it allocates, so collecting rarely costs nothing and saves time.
    gc.set_threshold(200_000, 20, 20)
    from orgmem.cli import main
    from orgmem.store import forking

    forking.allowed = True
    return main.run(sys.argv[1:])


def _count_ctrl_c(presses: list[int]) -> None:
    import signal

    def interrupt(number: int, frame: object) -> None:
        presses.append(number)
        raise KeyboardInterrupt

    def unraisable(error: "sys.UnraisableHookArgs") -> None:
        # In a destructor or a callback, Python would print it and carry on.
        if error.exc_type is KeyboardInterrupt:
            _exit(_INTERRUPTED)
        sys.__unraisablehook__(error)

    if signal.getsignal(signal.SIGINT) is not signal.SIG_IGN:
        signal.signal(signal.SIGINT, interrupt)
        sys.unraisablehook = unraisable


def _exit(code: int) -> None:
    """End the process at once.

    Taking every module apart would cost a tenth of a query, so do only what others can see.

    A negative code is the signal that ended a captured command.
    """
    try:
        import atexit

        atexit._run_exitfuncs()
        sys.stderr.flush()
        sys.stdout.flush()
    finally:
        if _is_hook(sys.argv[1:]):
            os._exit(0)  # any other code would disturb the agent
        if code < 0:
            _die_of(-code)
        os._exit(code - (1 << 32) if code >= 1 << 31 else code)  # a crash code of Windows must fit a signed int


def _die_of(number: int) -> None:
    """End the process by a signal. A shell ends its script after Ctrl-C only if the command died of it."""
    try:
        import resource
        import signal

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # ours would replace the command's
        if number != signal.SIGKILL:
            signal.signal(number, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [number])
        signal.raise_signal(number)
    finally:
        os._exit(128 + number)  # the first process of a container cannot signal itself


def _is_hook(arguments: list[str]) -> bool:
    pairs = zip(["", *arguments], arguments, strict=False)
    words = (word for before, word in pairs if before != "--root" and not word.startswith("-"))
    return next(words, "") == "hook" and not {"-h", "--help"} & {*arguments}
