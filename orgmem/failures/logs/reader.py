"""Reads a log of any size and encoding as a stream."""

from __future__ import annotations

import codecs
import zlib
from collections.abc import Callable, Collection, Iterator
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

from orgmem.failures.logs.tasks import Untangler
from orgmem.failures.logs.text import LONGEST_LINE, is_binary, with_newlines
from orgmem.text.decoding import decode_lines, wide_encoding

if TYPE_CHECKING:
    from orgmem.failures.logs.headline import Signature
    from orgmem.failures.logs.sieve import Sieve

_BLOCK = 2 << 20
_FIRST_BLOCKS, _LAST_BLOCKS = 2, 4  # kept whole, for reading the tests' results
_GZIP = b"\x1f\x8b"


class _Findings(NamedTuple):
    excerpt: str
    headline: str
    signature: Signature
    note: str


class LogSummary:
    """What a log says, worked out when it is first asked for. `excerpt` and `headline` are not redacted."""

    def __init__(
        self,
        text: Callable[[], str],
        findings: Callable[[], _Findings],
        damage: str = "",
        failed_tasks: Collection[str] = (),
    ) -> None:
        self._text = text
        self._find = findings
        self._damage = damage
        self.failed_tasks = failed_tasks
        """The tasks that a wrapper says have failed, once `text` has been asked for."""

    @cached_property
    def text(self) -> str:
        """The log as written, without the middle of a long one, and with each task's lines together."""
        return self._text()

    @property
    def excerpt(self) -> str:
        return self._findings.excerpt

    @property
    def headline(self) -> str:
        return self._findings.headline

    @property
    def signature(self) -> Signature:
        return self._findings.signature

    @property
    def note(self) -> str:
        """What was wrong with the log itself, if anything."""
        return self._damage or self._findings.note

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, LogSummary):
            return NotImplemented
        return (self.text, self.note, self._findings) == (other.text, other.note, other._findings)

    def __hash__(self) -> int:
        return hash(self.text)

    @cached_property
    def _findings(self) -> _Findings:
        return self._find()


class LogReader:
    """Takes any bytes, in chunks of any size. The last `hold` blocks are searched only if the summary is asked."""

    def __init__(self, hold: int = 0) -> None:
        self._hold = hold
        self._pending = bytearray()
        self._unfinished = b""
        self._started = False
        self._wide: codecs.IncrementalDecoder | None = None
        self._binary = False
        self._held: list[str] = []
        self._blocks: list[str] = []
        self._untangler = Untangler()

    def feed(self, chunk: bytes) -> None:
        for start in range(0, len(chunk), _BLOCK):
            self._pending += chunk[start : start + _BLOCK]
            if len(self._pending) >= _BLOCK:
                self._take(bytes(self._pending[:_BLOCK]), last=False)
                del self._pending[:_BLOCK]

    def finish(self, damage: str = "") -> LogSummary:
        return LogSummary(self._text, self._findings, damage, self._untangler.failed)

    def _text(self) -> str:
        self._take_the_rest()
        return "\n".join(self._blocks)

    def _findings(self) -> _Findings:
        from orgmem.failures.logs.headline import Signature

        self._take_the_rest()
        self._sift(leave=0)
        found = self._sieve.findings()
        if found:
            return _Findings(*found, "Part of the log is binary and was skipped." if self._binary else "")
        note = "The log is binary, so it has no excerpt." if self._binary else "The log is empty."
        return _Findings("", "", Signature(), note)

    def _take_the_rest(self) -> None:
        self._take(bytes(self._pending), last=True)
        self._pending.clear()

    def _take(self, block: bytes, last: bool) -> None:
        if not self._started and (encoding := wide_encoding(block)):
            self._wide = codecs.getincrementaldecoder(encoding)("replace")
        self._started = True
        if self._wide:
            block = self._wide.decode(block, last).encode(errors="replace")
        block, self._unfinished = self._unfinished + block, b""
        if block and is_binary(block):
            self._binary = True
            return
        if not last:
            end = max(block.rfind(b"\n"), block.rfind(b"\r")) + 1
            block, self._unfinished = block[:end], block[end : end + LONGEST_LINE]
        if block:
            self._keep(with_newlines(decode_lines(block.replace(b"\0", b""))).removeprefix("\ufeff").rstrip())

    def _keep(self, text: str) -> None:
        text = self._untangler.untangled(text)
        self._blocks.append(text)
        del self._blocks[_FIRST_BLOCKS:-_LAST_BLOCKS]
        self._held.append(text)
        self._sift(leave=self._hold)

    def _sift(self, leave: int) -> None:
        while len(self._held) > leave:
            self._sieve.sift(self._held.pop(0))

    @cached_property
    def _sieve(self) -> Sieve:
        from orgmem.failures.logs.sieve import Sieve

        return Sieve()


def read_log(stream: BinaryIO) -> LogSummary:
    """Read a plain or gzipped log to its end. The stream need not be seekable."""
    start = stream.read(1) + stream.read(1)
    chunks: Iterator[bytes] = chain([start], iter(lambda: stream.read(1 << 16), b""))
    reader, note = LogReader(), ""
    try:
        for chunk in _unzipped(chunks) if start == _GZIP else chunks:
            reader.feed(chunk)
    except (EOFError, zlib.error):
        note = "The gzipped log is cut short or damaged; only what came before that was read."
    return reader.finish(note)


def _unzipped(chunks: Iterator[bytes]) -> Iterator[bytes]:
    member = zlib.decompressobj(wbits=31)
    for chunk in chunks:
        while chunk:
            if member.eof:
                if not chunk.strip(b"\0"):
                    break
                member = zlib.decompressobj(wbits=31)
            yield member.decompress(chunk, _BLOCK)
            chunk = member.unused_data if member.eof else member.unconsumed_tail
    if not member.eof:
        yield member.flush()
        raise EOFError


def summary_of(text: str) -> LogSummary:
    reader = LogReader()
    reader.feed(text.encode(errors="replace"))
    return reader.finish()
