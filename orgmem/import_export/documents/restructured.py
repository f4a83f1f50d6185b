"""reStructuredText as Markdown, so that one reader serves both.

Only docutils' parser runs. It opens no file, reads no `docutils.conf`, and expands no substitution inside another.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from textwrap import dedent, indent

from docutils import nodes
from docutils.frontend import get_default_settings
from docutils.parsers.rst import Parser
from docutils.utils import new_document

_SETTINGS = {
    "file_insertion_enabled": False,
    "raw_enabled": False,
    "report_level": 5,
    "halt_level": 5,
    "warning_stream": False,
    "syntax_highlight": "none",
}
_MAX_DEPTH = 8  # of directives that docutils does not know, each of which is parsed again
_MAX_SUBSTITUTION = 200
# Sphinx gives `class` another meaning, `role` would change docutils for the whole process, and `date` reads the clock.
_WITHHELD = re.compile(r"^([ \t]*\.\. +(?:\|[^|\n]+\| +)?)(class|role|default-role|date)(?= ?::)", re.M | re.I)
_DIRECTIVE = re.compile(r"\.\. +(?:[\w-]+:)*([\w.+-]+) ?::(.*)((?:\n[ \t]+:[\w-]+:(?: .*)?$)*)((?s:.*))", re.M)
_ROLE = re.compile(r":(?:[\w-]+:)*([\w.+-]+):`(.*)`", re.DOTALL)
_TITLED = re.compile(r"(.+) <([^<>]+)>")
_SPECIAL = re.compile(r"[\\`*\[\]<&|~#]|(?<!\w)_|_(?!\w)|^[-+>=]")
_CODE = ("code", "code-block", "sourcecode", "doctest", "testcode", "testoutput", "ipython", "mermaid", "graphviz")
_FOR_THE_BUILD = (
    "highlight",
    "module",
    "currentmodule",
    "index",
    "role",
    "default-role",
    "raw",
    "include",
    "tabularcolumns",
)
_VERSIONS = {"versionadded": "Added in", "versionchanged": "Changed in", "deprecated": "Deprecated since"}
_PROSE_ROLES = ("ref", "doc", "term", "abbr", "guilabel", "menuselection", "dfn")


def as_markdown(text: str) -> str:
    try:
        return _Writer().document(_WITHHELD.sub(r"\1sphinx:\2", text))
    except RecursionError:
        return _fenced(text)


class _Writer:
    def __init__(self) -> None:
        self._targets: dict[str, str] = {}
        self._substitutions: dict[str, str] = {}
        self._depth = self._level = 0

    def document(self, text: str) -> str:
        settings = get_default_settings(Parser)
        vars(settings).update(_SETTINGS)
        if self._depth > _MAX_DEPTH or max(map(len, text.split("\n"))) > settings.line_length_limit:
            return _fenced(text)
        tree = new_document("page", settings)
        Parser().parse(text, tree)
        for target in tree.findall(nodes.target):
            self._targets |= dict.fromkeys(target["names"], target.get("refuri", ""))
        for name, definition in tree.substitution_defs.items():
            self._substitutions[name] = definition.astext()[:_MAX_SUBSTITUTION]
        self._depth += 1
        markdown = self._blocks(tree.children)
        self._depth -= 1
        return markdown

    def _blocks(self, children: Iterable[nodes.Node]) -> str:
        return "\n\n".join(filter(None, (self._block(node) for node in children if isinstance(node, nodes.Element))))

    def _block(self, node: nodes.Element) -> str:
        match node:
            case nodes.system_message():
                return self._unread(node)
            case nodes.Invisible() | nodes.label():
                return ""
            case nodes.section():
                self._level += 1
                section = f"{'#' * min(self._level, 6)} {self._blocks(node.children)}"
                self._level -= 1
                return section
            case nodes.FixedTextElement():
                return _fenced(node.astext())
            case nodes.TextElement():
                return self._inline(node)
            case nodes.bullet_list() | nodes.enumerated_list() | nodes.definition_list() | nodes.option_list():
                marker = "1. " if isinstance(node, nodes.enumerated_list) else "- "
                return "\n".join(marker + indent(self._blocks([item]), " " * len(marker)).lstrip() for item in node)
            case nodes.option_group():
                return _code(node.astext())
            case nodes.field() if not node.children[1].children:
                return ""  # a flag for the build, such as `:orphan:`
            case nodes.field():
                return f"{self._blocks(node.children[:1])}: {self._blocks(node.children[1:])}"
            case nodes.tgroup():
                return self._table(node)
            case nodes.Admonition() if not isinstance(node, nodes.admonition):
                return f"{node.tagname.capitalize()}:\n\n{self._blocks(node.children)}"
        return self._blocks(node.children)

    def _table(self, group: nodes.tgroup) -> str:
        rows = [row for part in group.children for row in part.children]
        cells = [[" ".join(self._blocks([cell]).split()) for cell in row.children] for row in rows]
        head = cells[0] + [""] * (group["cols"] - len(cells[0]))
        lines = [head, ["---"] * len(head), *cells[1:]]
        return "\n".join("| " + " | ".join(re.sub(r"(?<!\\)\|", r"\|", cell) for cell in row) + " |" for row in lines)

    def _unread(self, message: nodes.system_message) -> str:
        """Return a document's text.

        What docutils could not read is quoted in its error. A mere warning leaves the text in the page.
        """
        source = next((quote.astext() for quote in message.findall(nodes.literal_block)), "")
        directive = _DIRECTIVE.match(source)
        if directive:
            name, argument, options, content = directive.groups()
            return self._directive(name.lower(), argument.strip(), options, dedent(content).strip("\n"))
        return _fenced(source) if source and message["level"] > 2 else ""

    def _directive(self, name: str, argument: str, options: str, content: str) -> str:
        if name in _FOR_THE_BUILD:
            return self.document(content) if name == "module" else ""
        told = re.findall(r":(?:caption|synopsis): (.+)", options)
        if name in _CODE:
            parts = [*map(_escaped, told), _fenced(content)]
        elif name == "toctree":
            parts = ["\n".join(f"- {_role('doc', entry.strip())}" for entry in content.split("\n") if entry.strip())]
        elif name in _VERSIONS:
            parts = [self.document(f"{_VERSIONS[name]} {argument}\n{content}")]
        elif name in ("seealso", "todo") or (" " in argument and "(" not in argument):
            parts = [self.document(f"{argument}\n{content}")]
        else:
            parts = [argument and _code(argument), *map(_escaped, told), content and self.document(content)]
        return "\n\n".join(filter(None, parts))

    def _inline(self, node: nodes.Node) -> str:
        if not isinstance(node, nodes.Element):
            return _escaped(node.astext().replace("\n", " "))
        text = "".join(map(self._inline, node.children))
        match node:
            case nodes.literal() | nodes.title_reference():
                return _code(node.astext())
            case nodes.problematic() if role := _ROLE.fullmatch(node.astext()):
                return _role(role[1], " ".join(role[2].split()))
            case nodes.substitution_reference():
                return _escaped(self._substitutions.get(node["refname"], node.astext()))
            case nodes.reference() if address := node.get("refuri") or self._targets.get(node.get("refname", "")):
                return _link(text, address)
            case nodes.footnote_reference() | nodes.raw():
                return ""
            case nodes.strong():
                return f"**{text}**"
            case nodes.classifier():
                return f"({text})"
        return text


def _role(name: str, content: str) -> str:
    titled = _TITLED.fullmatch(content)
    text, target = titled.groups() if titled else (content.lstrip("~!"), content)
    if name == "doc":
        return _link(_escaped(text), target)
    return _escaped(text) if titled or name in _PROSE_ROLES else _code(text)


def _link(text: str, address: str) -> str:
    return f"[{text}](<{re.sub('[<>]', '', address)}>)"


def _escaped(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", text)


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _code(text: str) -> str:
    return f"{_ticks(text, 1)} {' '.join(text.split())} {_ticks(text, 1)}"


def _fenced(text: str) -> str:
    return f"{_ticks(text, 3)}\n{text}\n{_ticks(text, 3)}"
