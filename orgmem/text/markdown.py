"""Stored text as Markdown that shows it, and does nothing else."""

import re

from orgmem.text.lines import printable, visible

_ASCII_RUN = re.compile(r"[!-~]+")
# An underscore inside a word, as in AWS_REGION, is no markup.
_MARKUP = re.compile(r"[\\`*\[\]<>&|~$#!]|(?<![^\W_])_|_(?![^\W_])")
# GitHub and GitLab make links of addresses, mentions and references even when they are escaped, but not in code.
_SELF_LINKING = re.compile(r"@|://|www\.|mailto:|xmpp:|[#!]\d|GH-\d", re.IGNORECASE)
_CODE_OR_RUN = re.compile(r"([(\"']?`[^`]+`[.,;:)\"'/]*(?![!-~]))|[!-~]+")
_ACTIVE = re.compile(rf"[\\`*~<]|&#?\w+;|\][(\[:]|(?<![^\W_])_|_(?![^\W_])|{_SELF_LINKING.pattern}", re.IGNORECASE)


def markdown_text(text: str) -> str:
    """Return text for the middle of a line, in which no HTML, image, link or mention takes effect."""

    def inert(run: re.Match[str]) -> str:
        return markdown_code(run[0]) if _SELF_LINKING.search(run[0]) else _MARKUP.sub(r"\\\g<0>", run[0])

    return _ASCII_RUN.sub(inert, visible(text))


def markdown_prose(text: str) -> str:
    """Return as inert as `markdown_text`, for a reader of the source: words with markup become code, so nothing is
    escaped.
    """

    def inert(run: re.Match[str]) -> str:
        is_plain = run[1] or (len(run[0]) == 1 and run[0] not in "`\\" and _stands_alone(run))
        return markdown_code(run[0]) if not is_plain and _ACTIVE.search(run[0]) else run[0]

    return _CODE_OR_RUN.sub(inert, visible(text))


def _stands_alone(run: re.Match[str]) -> bool:
    return not run.string[max(0, run.start() - 1) : run.end() + 1].replace(run[0], "").strip()


def markdown_code(text: str) -> str:
    text = visible(text)
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}" if "`" in text or not text else f"`{text}`"


def markdown_block(text: str) -> str:
    """Return many lines, in a fence that nothing in them can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    lines = (printable(line, mark="\ufffd") for line in text.expandtabs(4).splitlines())
    return "\n".join([f"{fence}text", *lines, fence])
