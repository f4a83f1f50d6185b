"""Matching a record's `paths` against a path in the project."""

from __future__ import annotations

from fnmatch import fnmatchcase


def concerns(glob: str, path: str, *, or_inside: bool = False) -> bool:
    """Whether `path` matches `glob` or lies in a folder that does.

    As in `.gitignore`, `**` spans folders and a glob without a slash matches at any depth. With `or_inside`,
    `path` may also be a folder that the glob points into.
    """
    pattern, parts = pieces_of(glob), pieces_of(path)
    if not pattern:
        return glob.strip() in (".", "./", "/")
    floating = len(pattern) == 1 and not glob.startswith(("/", "./"))
    if or_inside and not floating and pattern[: len(parts)] == parts:
        return True
    # The positions in the path that the pattern so far can reach; a set keeps `**/**/**` cheap.
    reached = set(range(len(parts))) if floating else {0}
    for piece in pattern:
        if piece == "**":
            reached = set(range(min(reached), len(parts) + 1))
        else:
            reached = {
                at + 1 for at in reached if at < len(parts) and (parts[at] == piece or fnmatchcase(parts[at], piece))
            }
        if not reached:
            return False
    return True


def pieces_of(path: str) -> list[str]:
    return [part for part in path.strip().replace("\\", "/").split("/") if part not in ("", ".")]
