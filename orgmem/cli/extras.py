"""The check that a command makes before it imports an optional dependency."""

from importlib.util import find_spec

from orgmem import OrgmemError


def require_extra(extra: str, *modules: str) -> None:
    """Fail with the line that installs `extra` unless its `modules` (by default, its namesake) are there."""
    if missing := [module for module in modules or (extra,) if not find_spec(module)]:
        raise OrgmemError(
            f"This command needs {', '.join(missing)}. To install it, run this in orgmem's source folder:\n"
            f'pip install ".[{extra}]"'
        )
