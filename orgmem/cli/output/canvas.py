"""Styled lines that fit the terminal."""

import re
import shutil
import sys
from collections.abc import Iterable, Sequence

from rich.cells import cell_len
from rich.text import Text

from orgmem.cli.output.terminal import defused, harmless, harmless_position, uses_colour

_PIPED_WIDTH, _MAX_WIDTH = 80, 110
_HIGHLIGHT = "bold yellow not dim"
_LEAST_ROOM = 16  # for the last column of a table
_WIDE = "\u2e80-\ud7af\uf900-\ufaff\uff00-\uffef"
# A line may break after a space or a Chinese character, but not before closing punctuation.
_UNBREAKABLE = rf"(?:[{_WIDE}]|[^\s{_WIDE}]+)[，。、；：！？）》」”]*\s*|\s+"


def text(content: str, style: str = "", highlights: Iterable[tuple[int, int]] = ()) -> Text:
    """Return styled text that cannot control the terminal. Text with `highlights` is one line without tabs."""
    styled = Text()
    styled.append(harmless(content).expandtabs(4), style)
    for start, end in highlights:
        styled.stylize(_HIGHLIGHT, harmless_position(content, start), harmless_position(content, end))
    return styled


class Canvas:
    """Collects lines and prints them together."""

    def __init__(self) -> None:
        on_terminal = sys.stdout.isatty()
        self.width = max(30, min(_MAX_WIDTH, shutil.get_terminal_size().columns)) if on_terminal else _PIPED_WIDTH
        self._lines: list[Text] = []

    def line(self, content: Text | None = None) -> None:
        line = content.copy() if content else Text()
        line.rstrip()
        self._lines.append(line)

    def paragraph(self, content: Text, lead: Text | str = "", *, max_lines: int | None = None) -> None:
        """Wrap `content` to the right of `lead`."""
        lead = Text(lead) if isinstance(lead, str) else lead
        room = self.width - lead.cell_len
        lines: list[Text] = []
        for unwrapped in content.split("\n", allow_blank=True):
            lines += unwrapped.divide(_breaks(unwrapped.plain, room))
        if max_lines and len(lines) > max_lines:
            lines[max_lines - 1 :] = [_cut(lines[max_lines - 1], room)]
        self.line(lead + lines[0])
        for line in lines[1:]:
            self.line(Text(" " * lead.cell_len) + line)

    def row(self, pieces: Sequence[Text], indent: str = "") -> None:
        """Add pieces side by side, going on to the next line between two of them."""
        lines: list[Text] = []
        for piece in pieces:
            if lines and len(indent) + lines[-1].cell_len + 2 + piece.cell_len <= self.width:
                lines[-1] = lines[-1] + Text("  ") + piece
            else:
                lines.append(piece)
        for line in lines:
            self.paragraph(line, indent)

    def field(self, label: str, value: str, label_width: int) -> None:
        """Add a value beside its label; below it, if the label is too long or a path or link would be cut."""
        lead, content = text(label, "dim"), text(value)
        would_be_cut = value.isascii() and len(value.split()) == 1 and len(value) > self.width - label_width
        if lead.cell_len >= label_width or would_be_cut:
            self.paragraph(lead)
            self.paragraph(content, "  ")
        else:
            self.paragraph(content, _padded(lead, label_width))

    def table(self, header: Sequence[str], rows: Iterable[Sequence[Text | str]], *, right: Sequence[int] = ()) -> None:
        """Add aligned columns. Only the last is cut short, so that ids stay whole."""
        cells = [[text(title, "dim") for title in header]]
        cells += ([text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
        widths = [max(row[column].cell_len for row in cells) for column in range(len(header) - 1)]
        room = self.width - sum(widths) - 2 * len(widths)
        # A long id, as an imported page has, takes a line of its own above the other columns.
        is_stacked = room < _LEAST_ROOM <= room + sum(widths[:1])
        if is_stacked:
            room += widths[0]
        for *row, last in cells:
            fixed = [_padded(cell, widths[column], right=column in right) for column, cell in enumerate(row)]
            if is_stacked:
                self.paragraph(row[0])
                fixed[0] = Text()
            if room < _LEAST_ROOM:
                self.row(fixed)
                self.paragraph(last, "  ", max_lines=1)
            else:
                self.line(Text("  ").join([*fixed, _cut(last, room) if last.cell_len > room else last]))

    def print(self) -> None:
        whole = Text("\n").join(self._lines)
        if uses_colour(sys.stdout):
            from rich.console import Console

            Console(force_terminal=True, color_system="standard", no_color=False, soft_wrap=True).print(whole)
        else:
            print(defused(whole.plain))


def print_table(header: Sequence[str], rows: Iterable[Sequence[Text | str]], *, right: Sequence[int] = ()) -> None:
    canvas = Canvas()
    canvas.table(header, rows, right=right)
    canvas.print()


def _cut(line: Text, width: int) -> Text:
    """Return the start of a line that fits in `width` cells with an ellipsis after it."""
    kept = line.copy()
    kept.truncate(width - 1, overflow="crop")
    kept.rstrip()
    return kept + "…"


def _padded(cell: Text, width: int, *, right: bool = False) -> Text:
    padding = Text(" " * (width - cell.cell_len))
    return padding + cell if right else cell + padding


def _breaks(line: str, room: int) -> list[int]:
    """Return where to break a line so that each part fits in `room` cells."""
    breaks: list[int] = []
    used = 0
    if cell_len(line.rstrip()) <= room:
        return breaks
    # The wide ranges take milliseconds to compile.
    for piece in re.finditer(_UNBREAKABLE if max(line) >= _WIDE[0] else r"\S+\s*|\s+", line):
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
