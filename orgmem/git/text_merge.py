"""Git's merge of three texts, line by line."""

from __future__ import annotations

import tempfile
from pathlib import Path

from orgmem.git.config import GitConfig
from orgmem.git.run import git


def merge_text(sides: list[bytes], marker_size: int) -> tuple[bytes, bool]:
    """Merge base, ours and theirs.

    Return the result, and whether it is free of conflicts. Markers are in the user's style.
    """
    base, ours, theirs = sides
    style = GitConfig(Path.cwd()).get("merge.conflictStyle") if base else ""
    options = ["-p", f"--marker-size={marker_size}"]
    if style.endswith("diff3"):
        options.append("--diff3")
    files = {"ours": ours, "base": base, "theirs": theirs}
    with tempfile.TemporaryDirectory() as folder:
        for name, side in files.items():
            Path(folder, name).write_bytes(side)
        result = git(Path(folder), "merge-file", *options, *files)
    if result.ok or (0 < result.code <= 127 and result.output):
        return result.output, result.ok
    ours, theirs = ours.removesuffix(b"\n"), theirs.removesuffix(b"\n")  # git takes them for binary
    lines = [b"<" * marker_size + b" ours", ours, b"=" * marker_size, theirs, b">" * marker_size + b" theirs", b""]
    return b"\n".join(lines), False
