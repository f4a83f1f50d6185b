"""Keeps of a log only the clues, their surroundings and the end."""

from orgmem.failures.logs.clues import Kind, candidates, kind_of
from orgmem.failures.logs.excerpt import MOST_LINES, WIDTH, Line, excerpt_of, failing_part
from orgmem.failures.logs.headline import Signature, headline_of, signature_of, title_of
from orgmem.failures.logs.tasks import TASK
from orgmem.failures.logs.text import plain
from orgmem.text.lines import printable, shorten

_MOST_KEPT = 20_000
# How many lines before and after a clue are kept.
_CONTEXT = {Kind.PASSED: (0, 0), Kind.HINT: (2, 10), Kind.EXIT: (4 * MOST_LINES, 0)}
_USUAL_CONTEXT = (4, 16)
# Reaches the end of the script that GitHub echoes at the start of a step.
_SCRIPT = (0, 300)


class Sieve:
    def __init__(self) -> None:
        self._count = 0
        self._kept: list[Line] = []

    def findings(self) -> tuple[str, str, Signature] | None:
        """Return the excerpt, the headline and the signature, unless the log has no text."""
        if not any(printable(line.text).strip() for line in self._kept):
            return None
        lines = failing_part(self._kept)
        headline = headline_of(lines)
        return excerpt_of(lines, headline), shorten(title_of(headline, lines), WIDTH, at="word"), signature_of(lines)

    def sift(self, text: str) -> None:
        lines = text.split("\n")
        kinds, wanted = {}, set(range(len(lines))[-4 * MOST_LINES :])
        # Cleaning is slow, so it is done only to the lines that are looked at.
        numbers = list(candidates(text))
        for number, line in zip(numbers, plain([lines[number] for number in numbers]), strict=True):
            kind = None if line.startswith(TASK) else kind_of(line)
            if kind:
                kinds[number] = kind
                before, after = _SCRIPT if line.startswith("##[group]") else _CONTEXT.get(kind, _USUAL_CONTEXT)
                wanted.update(range(max(0, number - before), min(len(lines), number + after + 1)))
        numbers = sorted(wanted)
        self._kept += [
            Line(self._count + number, line, kinds.get(number, Kind.NONE))
            for number, line in zip(numbers, plain([lines[number] for number in numbers]), strict=True)
        ]
        self._count += len(lines)
        if len(self._kept) > _MOST_KEPT:
            self._thin()

    def _thin(self) -> None:
        """Thin out the kept lines. Of the older lines, only the most telling stay."""
        older, recent = self._kept[: -_MOST_KEPT // 2], self._kept[-_MOST_KEPT // 2 :]
        older.sort(key=lambda line: (line.kind is Kind.EXIT, line.kind, line.number))
        self._kept = sorted(older[-_MOST_KEPT // 10 :]) + recent
