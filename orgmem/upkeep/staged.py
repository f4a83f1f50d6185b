"""The store as the next commit would have it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from orgmem.catalog.cache import Cache
from orgmem.config.events import FILE
from orgmem.config.team import ConfigFile
from orgmem.git.staging import Staging
from orgmem.services import Services
from orgmem.store.files import Store
from orgmem.store.layout import STORE
from orgmem.store.user_folders import path_key


class _StagedCache(Cache):
    """It outlives the copy, so that the next commit parses only the files that changed."""

    def __init__(self, copy: Store, services: Services) -> None:
        super().__init__(copy, services.reporter, services.clock)
        self._key = path_key(services.store.project)

    @property
    def folder(self) -> Path:
        return self.root / "trees" / self._key / "staged"


@contextmanager
def staged_copy(services: Services) -> Iterator[Services]:
    """Return services for a temporary copy of the staged records and settings. Raises GitError."""
    with TemporaryDirectory(prefix="orgmem-staged-") as temporary:
        wanted = [STORE, FILE, FILE.removesuffix("yaml") + "yml"]
        store = Store(Staging(services.store.project).copy(wanted, Path(temporary).resolve()))
        if not (store.project / STORE).is_symlink():
            (store.project / STORE).mkdir(parents=True, exist_ok=True)
        with closing(_StagedCache(store, services)) as cache:
            config = ConfigFile(store, services.reporter)
            yield Services(cache, config, services.user_config, services.state, download=False, private=False)
