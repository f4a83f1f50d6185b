"""A team's memory, kept as YAML files in its git repository.

    from orgmem import Memory

    memory = Memory.open(".")
    memory.query("token rejected after deploy", tags=["jwt"], limit=5).memories

The names in `__init__.pyi` are the public API; every submodule is internal.
"""

__version__ = "0.3.0"


def _attach() -> None:
    """Make the public names load on first use.

    Not at import: until the command is ready for Ctrl-C nothing may take time, and a hook needs none of this.
    """
    import lazy_loader

    lookup, listing, names = lazy_loader.attach_stub(__name__, __file__)
    globals().update(__getattr__=lookup, __dir__=listing, __all__=names)


def __getattr__(name: str) -> object:
    _attach()
    return globals()[name] if name in globals() else __getattr__(name)


def __dir__() -> list[str]:
    _attach()
    return __dir__()
