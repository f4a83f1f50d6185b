"""Styled lines that fit the terminal. Text goes in as `Text` objects, so it is never read as markup."""

import re
import shutil
import sys
from collections.abc import Iterable, Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from orgmem.cli.terminal import defused, harmless, harmless_position, uses_colour

_PIPED_WIDTH, _MAX_WIDTH = 80, 110
_WIDE = "\u2e80-\ud7af\uf900-\ufaff\uff00-\uffef"
# A line may break after a space or a Chinese character, but not before closing punctuation.
_UNBREAKABLE = re.compile(rf"(?:[{_WIDE}]|[^\s{_WIDE}]+)[，。、；：！？）》」”]*\s*|\s+")


def text(content: str, style: str = "", highlights: Iterable[tuple[int, int]] = ()) -> Text:
    styled = Text(harmless(content), style)
    for start, end in highlights:
        styled.stylize("bold yellow", harmless_position(content, start), harmless_position(content, end))
    styled.expand_tabs(4)
    return styled


class Canvas:
    """Collects lines and prints them together."""

    def __init__(self) -> None:
        on_terminal = sys.stdout.isatty()
        self.width = max(30, min(_MAX_WIDTH, shutil.get_terminal_size().columns)) if on_terminal else _PIPED_WIDTH
        self._lines: list[Text] = []

    def line(self, *pieces: Text | str) -> None:
        self._lines.append(Text.assemble(*pieces))

    def paragraph(self, content: Text, lead: Text | str = "", *, max_lines: int | None = None) -> None:
        """Wrap `content` to the right of `lead`."""
        indent = cell_len(str(lead))
        room = self.width - indent
        lines = [
            line for part in content.split("\n", allow_blank=True) for line in part.divide(_breaks(part.plain, room))
        ]
        if max_lines and len(lines) > max_lines:
            lines = lines[:max_lines]
            lines[-1].rstrip()
            lines[-1].truncate(room - 1)
            lines[-1].append("…")
        for number, line in enumerate(lines):
            self.line(" " * indent if number else lead, line)

    def row(self, pieces: Sequence[Text], indent: str = "") -> None:
        """Pieces side by side, going on to the next line between two of them."""
        lines: list[Text] = []
        for piece in pieces:
            if lines and len(indent) + lines[-1].cell_len + 2 + piece.cell_len <= self.width:
                lines[-1] = Text.assemble(lines[-1], "  ", piece)
            else:
                lines.append(piece)
        for line in lines:
            self.paragraph(line, indent)

    def field(self, label: str, value: str, label_width: int) -> None:
        """A value beside its label; below it, if the label is too long or a path or link would be cut."""
        lead, content = text(label, "dim"), text(value)
        would_be_cut = value.isascii() and len(value.split()) == 1 and len(value) > self.width - label_width
        if lead.cell_len >= label_width or would_be_cut:
            self.paragraph(lead)
            self.paragraph(content, "  ")
        else:
            lead.align("left", label_width)
            self.paragraph(content, lead)

    def table(self, header: Sequence[str], rows: Sequence[Sequence[Text]], *, right: Sequence[int] = ()) -> None:
        """Aligned columns. Only the last is cut short, so that ids stay whole."""
        cells = [[text(title, "dim") for title in header], *rows]
        widths = [max(row[column].cell_len for row in cells) for column in range(len(header) - 1)]
        room = self.width - sum(widths) - 2 * len(widths)
        for *fixed, last in cells:
            for column, cell in enumerate(fixed):
                cell.align("right" if column in right else "left", widths[column])
            if room < 16:
                self.row(fixed)
                self.paragraph(last, "  ", max_lines=1)
            else:
                last.truncate(room, overflow="ellipsis")
                self.line(Text("  ").join([*fixed, last]))

    def print(self) -> None:
        for line in self._lines:
            line.rstrip()
        if uses_colour(sys.stdout):
            Console(soft_wrap=True, highlight=False).print(Text("\n").join(self._lines))
        else:
            print(defused("\n".join(line.plain for line in self._lines)))


def _breaks(line: str, room: int) -> list[int]:
    breaks, used = [], 0
    for piece in _UNBREAKABLE.finditer(line):
        size = cell_len(piece[0].rstrip())
        if size > room:
            for offset, character in enumerate(piece[0], piece.start()):
                if used + cell_len(character) > room:
                    breaks.append(offset)
                    used = 0
                used += cell_len(character)
            continue
        if used + size > room:
            breaks.append(piece.start())
            used = 0
        used += cell_len(piece[0])
    return breaks
