"""The files in `templates/`."""

from __future__ import annotations

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent


def read_template(name: str) -> str:
    # A wheel carries them inside the package; a source checkout has them beside it.
    folder = _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"
    return (folder / name).read_text(encoding="utf-8")
