"""`orgmem hook`, as the help lists it. `entry.py` runs it without loading the parser."""


def hook() -> None:
    """Answer one Claude Code hook event, read from stdin. It always exits 0.

    Example: orgmem hook < event.json
    """
    from orgmem.integrations.hooks.process import run_hook

    run_hook([])
