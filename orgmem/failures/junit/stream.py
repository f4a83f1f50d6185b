"""Feeds a report to the XML parser in blocks, whatever its encoding."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO
from xml.parsers import expat

from orgmem.failures.junit.cases import Collector
from orgmem.text.decoding import wide_encoding

_ILLEGAL = (
    r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|&#(?:0*(?:[0-8]|1[124-9]|2\d|3[01])|x0*(?:[0-8bcefBCEF]|1[\da-fA-F]));"
)


class _RefusedError(Exception):
    pass


def parse(file: Path, collector: Collector) -> str:
    """Return what is wrong with the file, if anything."""
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = collector.start, collector.end
    parser.CharacterDataHandler = collector.text
    parser.EntityDeclHandler = _refuse_entities
    try:
        with file.open("rb") as stream:
            for text in _legal_text(stream):
                parser.Parse(text, False)
        parser.Parse("", True)
    except OSError as error:
        return f"cannot be read ({error.strerror}); check the path of the test report"
    except _RefusedError as error:
        return str(error)
    except expat.ExpatError as error:
        return (
            f"line {error.lineno}: the XML is cut short or broken ({expat.ErrorString(error.code)}); "
            f"tests read before that: {collector.count}"
        )
    return "" if collector.recognised else "is not a JUnit report: it has no testsuite or testcase element"


def _refuse_entities(*_: object) -> None:
    raise _RefusedError("declares XML entities, which no test report needs, so it was not read")


def _legal_text(stream: BinaryIO) -> Iterator[str]:
    """Test runners copy output into reports as it is, with bytes and colour codes that XML forbids."""
    block = stream.read(1 << 20)
    decoder = codecs.getincrementaldecoder(wide_encoding(block) or _declared_encoding(block))("replace")
    text = decoder.decode(block).lstrip("\ufeff \t\r\n")
    while block:
        yield re.sub(_ILLEGAL, lambda match: "#x1B" if match[0].lower() in ("\x1b", "&#27;", "&#x1b;") else "", text)
        block = stream.read(1 << 20)
        text = decoder.decode(block)


def _declared_encoding(start: bytes) -> str:
    declared = re.match(rb"<\?xml[^>]*encoding=[\"']([\w-]+)", start)
    name = declared[1].decode() if declared else "utf-8"
    try:
        # A report that says UTF-16 in single bytes was converted after it was written.
        return name if b"<?xml".decode(name, "replace") == "<?xml" else "utf-8"
    except (LookupError, ValueError):
        return "utf-8"
