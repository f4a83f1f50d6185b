"""Which embedding model to use, and whether the user allows it."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from orgmem.config.team import DEFAULT_MODEL, MINILM_MODEL, NO_MODEL
from orgmem.errors import ModelUnavailableError
from orgmem.reporting import Reporter
from orgmem.store.approvals import approve, is_approved

if TYPE_CHECKING:
    from orgmem.embedding.encoder import Encoder

# These need no approval.
_KNOWN_MODELS = (DEFAULT_MODEL, MINILM_MODEL)


class ModelChoice:
    """`ORGMEM_MODEL` is the user's own choice; the team's setting is only a request until they approve it."""

    def __init__(self, project: Path, team_model: str) -> None:
        own = os.environ.get("ORGMEM_MODEL", "").strip()
        self.name = own or team_model or DEFAULT_MODEL
        self.enabled = self.name.lower() not in NO_MODEL
        self._project, self._trusted = project, bool(own) or self.name in _KNOWN_MODELS
        self._is_default = not own and self.name == DEFAULT_MODEL

    def approve(self) -> None:
        if self.enabled and not self._trusted:
            approve(self._project, "model", self.name)

    def for_database(self, published: str) -> str:
        """Return the model for an organisation's database. Unless one is chosen, it goes on with the one it has."""
        return published if self._is_default and published in _KNOWN_MODELS else self.name

    def open(
        self,
        cache: Path,
        reporter: Reporter,
        *,
        download: bool,
        bulk: bool = False,
        quick: bool = False,
        name: str = "",
    ) -> Encoder:
        """Load the model, or the one that `for_database` gave as `name`. Raises ModelUnavailableError."""
        from orgmem.embedding.encoder import open_encoder

        if not self._trusted and not is_approved(self._project, "model", self.name):
            raise ModelUnavailableError(
                f"This repository asks for the model {self.name!r}; allow it with `orgmem reindex --approve-model`."
            )
        name = name or self.name
        folder = self._project / os.path.expanduser(name)
        name = str(folder) if not self._trusted and folder.is_dir() else name
        return open_encoder(name, cache, reporter, download=download, bulk=bulk, quick=quick)
