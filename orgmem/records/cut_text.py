"""Fields whose text ends early, at a `#` that YAML took for a comment."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from orgmem.errors import Problem
from orgmem.records.document import Document, Place
from orgmem.records.kinds import fold
from orgmem.records.scalars import Cut
from orgmem.text.quoting import quoted_start

# These hold a name, a number or a command, so what follows them is a comment.
_NO_SENTENCES = frozenset(
    fold(key)
    for key in """id type episodeType category status timestamp created lastValidated lastExecuted confidence version
    priority step support relevance episode tags paths related supersededBy fingerprint run check pattern url commit
    branch duration environment successRate executionCount private""".split()  # noqa: SIM905
)


def cut_texts(data: object, place: Place = ()) -> Iterator[tuple[Place, Cut]]:
    if isinstance(data, Cut):
        yield place, data
    elif isinstance(data, Mapping | list):
        for key, value in data.items() if isinstance(data, Mapping) else enumerate(data):
            if isinstance(value, Mapping) or fold(str(key)) not in _NO_SENTENCES:
                yield from cut_texts(value, (*place, key))


def cut_warnings(document: Document) -> Iterator[Problem]:
    for place, cut in cut_texts(document.data) if document.lines else ():
        rest = quoted_start(cut.rest.strip(), 40)
        message = f"{rest} is read as a comment; put the text in quotes, or a space after the #"
        yield document.problem(message, place, "warning")
