"""Git's settings. What is written goes to the clone's own file."""

from __future__ import annotations

from pathlib import Path

from orgmem.errors import StoreError
from orgmem.git.run import GitResult, git

_LOCKED = 255


class GitConfig:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, key: str, *, local: bool = False) -> str:
        """Return the value in force, or with `local` the clone's own. Empty if there is none."""
        scope = ["--local"] if local else []
        return self._git(*scope, "--get", "--", key).text

    def first(self, key: str) -> str:
        """Return the value that was added to the clone's file before any other."""
        return self._git("--local", "--get-all", "--", key).text.partition("\n")[0]

    def remotes(self) -> dict[str, str]:
        """Return URLs by name."""
        pairs = (item.partition("\n") for item in self._git("-z", "--get-regexp", r"^remote\..*\.url$").names)
        return {key.removeprefix("remote.").removesuffix(".url"): url for key, _, url in pairs}

    def set(self, key: str, value: str) -> None:
        """Set a value. Raises StoreError."""
        self._change("--", key, value)

    def remove_section(self, name: str) -> None:
        """Remove a section. Raises StoreError."""
        self._change("--remove-section", "--", name)

    def try_add(self, key: str, value: str) -> bool:
        """Add a value.

        Return false if the file is locked, so that another try may help. Git does not wait for the lock.
        """
        return self._git("--local", "--add", "--", key, value).code != _LOCKED

    def _change(self, *arguments: str) -> None:
        result = self._git("--local", *arguments)
        if not result.ok:
            raise StoreError(f"Cannot change git's config: {result.error}")

    def _git(self, *arguments: str) -> GitResult:
        return git(self._folder, "config", *arguments)
