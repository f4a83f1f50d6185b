"""Starting a store."""

from __future__ import annotations

import os

from orgmem.catalog.cache import Cache
from orgmem.records.kinds import KINDS
from orgmem.store import json_indexes
from orgmem.store.layout import CONFIG
from orgmem.store.templates import read_template


def initialise(cache: Cache) -> None:
    """Make whatever is missing, and change nothing that is there."""
    store = cache.store
    with cache.lock, store.locked():
        for kind in KINDS:
            store.make_folder(kind.folder)
        if not os.path.lexists(store.folder / CONFIG):
            store.create(CONFIG, read_template(CONFIG))
        json_indexes.keep_out_of_git(store)
        json_indexes.create_missing(store, cache.clock())
        cache.read(lambda _: None)
    tracked = json_indexes.tracked_indexes(store)
    if tracked:
        cache.reporter.notice(
            "Git tracks index files, which makes branches conflict. In the project's folder, run:\n"
            f"  git rm --cached {' '.join(tracked)}"
        )
