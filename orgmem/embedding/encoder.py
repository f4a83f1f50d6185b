"""Text to unit vectors.

The models of `architectures/` run in `CpuEncoder`, which answers a first query in milliseconds. sentence-transformers,
which takes seconds to import, runs every other model. Their vectors are close enough to share a key.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from orgmem.reporting import Reporter

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray


class Encoder(Protocol):
    """An embedding model. Any string is accepted, and text past `max_tokens` is ignored.

    Threads may share one. Damage that shows only in use raises `ModelUnavailableError`.
    """

    name: str
    """On the hub, or its folder."""
    key: str
    """Short and safe in a file name. Changes whenever the vectors would."""
    max_tokens: int

    def encode_query(self, text: str) -> NDArray[np.float32]:
        """Return a vector of unit length, of shape (d,)."""

    def encode_queries(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return several at once, of shape (n, d)."""

    def encode_passages(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return vectors of unit length in the order given, of shape (n, d)."""


def open_encoder(
    model: str, cache_dir: Path, reporter: Reporter, *, download: bool, bulk: bool = False, quick: bool = False
) -> Encoder:
    """Open `model`: a Hugging Face name, or a folder given as an absolute path or from `.` or `~`.

    The network is used only if `download` is set and the model is not in the Hugging Face cache.
    `bulk` says that thousands of passages are coming, which is worth a slower start. `quick` refuses a model
    that only sentence-transformers can run.

    Raises `ModelUnavailableError`, whose one line gives the cause and the way out.
    """
    from orgmem.embedding.lookup import find_source
    from orgmem.embedding.recipe import read_recipe
    from orgmem.embedding.source import unavailable

    recipe = read_recipe(find_source(model, reporter, download=download))
    if quick and recipe.needs_library:
        raise unavailable(recipe.source.name, f"takes seconds to load, because of {recipe.needs_library}")
    if recipe.needs_library or bulk:
        from orgmem.embedding.library_encoder import LibraryEncoder, has_gpu

        # On a CPU the library is no faster, even once it has been imported.
        if recipe.needs_library or has_gpu():
            return LibraryEncoder(recipe)

    from orgmem.embedding.cpu_encoder import CpuEncoder

    return CpuEncoder(recipe, cache_dir, bulk=bulk)
