"""The only module that knows Whoosh: one segment's term dictionary and posting lists.

Its codec is used directly. Terms arrive already analysed and scoring happens in NumPy, so the writer's sorting
pool and the searcher would only add time.
"""

from __future__ import annotations

import pickle
import warnings
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from operator import sub
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orgmem.catalog.database import CacheDamagedError

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # Whoosh predates several of Python's syntax warnings
    from whoosh.codec.whoosh3 import WHOOSH3_HEADER_MAGIC, W3Codec, W3Segment, W3TermInfo
    from whoosh.fields import FieldType
    from whoosh.filedb.filestore import FileStorage
    from whoosh.formats import Existence
    from whoosh.reading import TermNotFound
    from whoosh.system import pack_int, pack_long, pack_ushort

_FIELD = "text"
_FORMAT = Existence()
_CODEC = W3Codec()


def write_postings(folder: Path, name: str, postings: Mapping[str, list[int]]) -> Iterator[int]:
    """Write a segment, yielding how many terms are done. Each list holds document, count, document, count..."""
    writer = _CODEC.field_writer(FileStorage(str(folder)), _segment(name))
    writer.start_field(_FIELD, FieldType(_FORMAT, None))
    file, field = writer._postfile, pack_ushort(writer._fieldid)
    offset = file.tell()
    for done, term in enumerate(sorted(postings)):  # code points sort as their UTF-8 does
        documents, counts = postings[term][::2], postings[term][1::2]
        most = max(counts)
        block = _block(documents, counts, most)
        file.write(block)
        info = W3TermInfo._struct.pack(False, sum(counts), len(counts), 1, 1, most, documents[0], documents[-1])
        writer._tindex.add(field + term.encode(), info + pack_long(offset) + pack_int(len(block)))
        offset += len(block)
        if done % 2000 == 0:
            yield done
    writer.finish_field()
    writer.close()


def _block(documents: list[int], counts: list[int], most: int) -> bytes:
    """Return a whole posting list in the codec's format. Its own writer takes several calls for each posting."""
    gaps = tuple(map(sub, documents, [0, *documents]))
    # Most lists are a few bytes long, and setting up zlib's usual window would take twenty times as long as they do.
    packer = zlib.compressobj(level=1, wbits=9, memLevel=1)
    data = packer.compress(pickle.dumps((gaps, tuple(counts) if most > 1 else None, None), 2)) + packer.flush()
    info = pickle.dumps((len(gaps), documents[-1], most, 1, 1, 1), 2)
    return b"".join((WHOOSH3_HEADER_MAGIC, pack_int(-len(info) - len(data)), info, data))  # negative: the last block


class PostingsReader:
    def __init__(self, folder: Path, name: str) -> None:
        with _any_failure_is_damage():
            self._terms = _CODEC.terms_reader(FileStorage(str(folder)), _segment(name))

    def read(self, term: str) -> tuple[NDArray[np.intp], NDArray[np.float64]] | None:
        """Return the documents that hold the term, and how often each does."""
        with _any_failure_is_damage():
            try:
                matcher = self._terms.matcher(_FIELD, term.encode(), _FORMAT)
            except TermNotFound:
                return None
            matcher._read_data()
            gaps, counts, _ = matcher._data
            documents = np.cumsum(np.array(gaps, np.intp))
            return documents, np.array(counts, float) if isinstance(counts, tuple) else np.full(
                len(gaps), counts or 1.0
            )

    def has(self, term: str) -> bool:
        with _any_failure_is_damage():
            return (_FIELD, term.encode()) in self._terms

    def __del__(self) -> None:
        if hasattr(self, "_terms"):
            self._terms.close()


def _segment(name: str) -> Any:
    return W3Segment(_CODEC, "keywords", segid=name)


@contextmanager
def _any_failure_is_damage() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Whoosh raises whatever struct, zlib or pickle do, and bare Exception
        raise CacheDamagedError(f"keyword index: {error}") from error
