"""Commands whose text may start with a dash, as error messages and compiler flags do."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from typer.core import TyperOption

from orgmem.cli.helptext import Command
from orgmem.errors import InvalidQueryError, did_you_mean

_LOOKS_LIKE_OPTION = re.compile(r"--[a-z][a-z-]*(=\S*)?|-[a-z]")


class FreeTextCommand(Command):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        if not ctx.resilient_parsing:  # completion sees half-typed options
            options = (option for option in self.get_params(ctx) if isinstance(option, TyperOption))
            args = _text_last(args, {name: not option.is_flag for option in options for name in option.opts})
        return super().parse_args(ctx, args)


def _text_last(arguments: Iterable[str], takes_value: Mapping[str, bool]) -> list[str]:
    """The options with their values, then `--` and the text: `-Dskip` and `--force failed` are text."""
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
                if (value := next(words, None)) is None:
                    raise InvalidQueryError(f"{word} needs a value.")
                options.append(value)
        elif _LOOKS_LIKE_OPTION.fullmatch(word):
            hint = did_you_mean(name, takes_value)
            raise InvalidQueryError(f"No such option: {name}{hint}. If it is part of the text, put the text after --.")
        else:
            text.append(word)
    return [*options, "--", *text]
