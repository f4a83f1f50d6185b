"""A command's text: words, which may start with a dash as error messages and compiler flags do, or stdin."""

import re
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from typer.core import TyperOption

from orgmem.cli.helptext import Command
from orgmem.cli.output import terminal
from orgmem.errors import InvalidQueryError, did_you_mean
from orgmem.text.decoding import decode, decode_output

_LOOKS_LIKE_OPTION = re.compile(r"--[a-z][a-z-]*(=\S*)?|-[a-z]")


class FreeTextCommand(Command):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing:  # completion sees half-typed options
            options = (option for option in self.get_params(ctx) if isinstance(option, TyperOption))
            args = _text_last(args, {name: not option.is_flag for option in options for name in option.opts})
        return super().parse_args(ctx, args)


def given_text(words: list[str] | None, longest: int, *, stored: bool = False) -> str:
    """Return the words; with `-` or none, stdin, of which no more is read than `longest` characters could take.

    Text that will be `stored` is read without loss or refused; a search makes do with what can be read.
    """
    if words and words != ["-"]:
        return " ".join(words)
    if not words and terminal.is_interactive():
        raise InvalidQueryError("Give the text, or - to read it from stdin.")
    data = sys.stdin.buffer.read(4 * longest + 1)
    if len(data) > 4 * longest:
        raise InvalidQueryError(f"The input is longer than the limit of {longest:,} characters.")
    return (piped_text(data) if stored else decode_output(data)).rstrip("\r\n")


def piped_text(data: bytes) -> str:
    """Return what came on stdin, with a notice if its encoding had to be guessed."""
    try:
        decoded = decode(data)
    except UnicodeError:
        raise InvalidQueryError("The input is not text in a known encoding; send it as UTF-8.") from None
    if decoded.notice:
        terminal.note(f"The input {decoded.notice}. If it reads wrongly, send it as UTF-8.")
    return decoded.text


def _text_last(arguments: Iterable[str], takes_value: Mapping[str, bool]) -> list[str]:
    """Return the options with their values, then `--` and the text: `-Dskip` and `--force failed` are text."""
    options: list[str] = []
    text: list[str] = []
    words = iter(arguments)
    for word in words:
        name = word.partition("=")[0] if word.startswith("--") else re.sub(r"\d+$", "", word)
        if word == "--":
            text += words
        elif name in takes_value:
            options.append(word)
            if takes_value.get(word):
                value = next(words, None)
                if value is None:
                    raise InvalidQueryError(f"{word} needs a value.")
                options.append(value)
        elif _LOOKS_LIKE_OPTION.fullmatch(word):
            hint = did_you_mean(name, takes_value)
            raise InvalidQueryError(f"No such option: {name}{hint}. If it is part of the text, put the text after --.")
        else:
            text.append(word)
    return [*options, "--", *text]
