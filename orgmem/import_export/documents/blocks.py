"""Markdown as a flat list of blocks, each with its words and the links in it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

LABEL_LEVEL = 7  # a bold label acts as a heading below all real ones

_STRUCTURE = MarkdownIt("commonmark").enable("table").disable("inline")
_INLINE = MarkdownIt("commonmark").enable("strikethrough")
_SITE_LINK = re.compile(r"\{\{[<%] *(?:rel)?ref +\"([^\"\n]{1,300})\" *[>%]\}\}")
_SITE_MARKUP = re.compile(
    r"\{\{[<%][^\n}]{0,300}[>%]\}\}|^:::.*|^\([\w-]+\)=$|\{: [^\n}]{0,80}\}|\{#[\w-]+\}|\[![A-Z]+\]", re.MULTILINE
)
# MyST's directives and roles, and MkDocs' admonitions.
_DIRECTIVE = re.compile(r"\{([\w:-]+)\}(.*)")
_OPTIONS = re.compile(r"\A(?:---\n.*?\n---(?:\n|\Z)|(?::[\w-]+:[^\n]*(?:\n|\Z))+)", re.DOTALL)
_FOR_THE_BUILD = ("contents", "toctree", "currentmodule", "module", "include", "highlight", "index", "raw")
_BUILD_LINE = re.compile(rf"^\.\. (?:{'|'.join(_FOR_THE_BUILD)})::.*(?:\n[ \t]+.*)*", re.MULTILINE)
_ROLE = re.compile(r"\{[a-z:]{2,20}\}`~?([^`<]+)(<[^`<>]+>)?`")
_ADMONITION = re.compile(r"\A(?:!!!|\?\?\?\+?) +(\w+)")
_MDX_CODE = re.compile(r"import .+ from ['\"]|export (const|default) ")
_HTML = re.compile(r"<!--.*?(?:-->|\Z)|<(summary|script|style)\b.*?(?:</\1>|\Z)|<[^<>]*>", re.DOTALL)
_TAG = re.compile(
    r"<!--|</?(a|b|i|u|p|br|em|strong|code|kbd|span|div|img|su[bp]|font|details|summary)\b", re.IGNORECASE
)
_LABEL = re.compile(r"(\*\*|__)([^*_\n]{1,50}?)(?:[:：] ?\1|\1 ?[:：]|\1[ \t]*$)[ \t]*")
_TIGHT_HEADING = re.compile(r"(#{2,6}|#(?=[^\x00-\x7f]))([^#\s].{0,60})")
_WIKI_LINK = re.compile(r"\[\[([^\[\]|#\n]{1,200})")
_WRAP_IN_CHINESE = re.compile(r"(?<=[\u3000-\u9fff\uff00-\uffef])\n(?=[\u3000-\u9fff\uff00-\uffef])")


@dataclass
class Block:
    """A heading, paragraph, table, piece of code, or one item of a list with all that is nested in it."""

    kind: Literal["heading", "text", "bullet", "numbered", "code", "table"]
    start: int  # its first line
    level: int = 0
    text: str = ""  # without markup, except the backticks around code
    lines: list[str] = field(default_factory=list)  # the same words, broken as they were typed
    rows: list[list[str]] = field(default_factory=list)
    links: list[str] = field(default_factory=list)
    link_texts: list[str] = field(default_factory=list)

    @property
    def linked(self) -> int:
        """How many characters are the text of links."""
        return sum(map(len, self.link_texts))

    def add_link(self, target: str, text: str = "") -> None:
        self.links.append(target)
        self.link_texts.append(text)

    @property
    def is_item(self) -> bool:
        return self.kind in ("bullet", "numbered")


def read_blocks(markdown: str, *, addresses: bool = False) -> list[Block]:
    """Parse Markdown, with MyST's and MkDocs' extensions. With `addresses`, a link's address follows its words."""
    return list(_Reader(addresses).blocks(_SITE_LINK.sub(r"\1", markdown)))


def _says_more(address: str, words: str) -> bool:
    return bool(address) and not address.startswith("#") and unquote(address).removeprefix("mailto:") != unquote(words)


class _Reader:
    def __init__(self, addresses: bool) -> None:
        self._addresses = addresses
        self._references: dict[str, Any] = {}

    def blocks(self, markdown: str) -> Iterator[Block]:
        for node in SyntaxTreeNode(_STRUCTURE.parse(markdown, self._references)).children:
            start = node.map[0] if node.map else 0
            if node.type == "heading":
                yield self._filled(Block("heading", start, int(node.tag[1])), node)
            elif node.type == "paragraph":
                yield from self._paragraph(node.children[0].content, start)
            elif node.type.endswith("_list"):
                for item in node.children:
                    block = Block("bullet" if node.tag == "ul" else "numbered", item.map[0] if item.map else start)
                    yield self._filled(block, item)
            else:
                block = Block("code" if node.tag == "code" else "table" if node.tag == "table" else "text", start)
                if self._filled(block, node).text:
                    yield block

    def _filled(self, block: Block, node: SyntaxTreeNode) -> Block:
        block.text = self._words(node, block).strip()
        return block

    def _paragraph(self, source: str, start: int) -> Iterator[Block]:
        """Yield a paragraph's blocks. Bold labels, and headings typed without their space, split a paragraph."""
        if _MDX_CODE.match(source):
            return
        pending: list[str] = []
        labelled = False
        for number, line in enumerate(source.split("\n"), start):
            label = _LABEL.match(line.lstrip())
            if label and pending and not labelled and not re.search("[:：]", label[0]):
                label = None  # emphasis that happens to fill a line
            marked = label or _TIGHT_HEADING.fullmatch(line)
            if marked:
                yield from self._text(pending, start)
                heading = Block("heading", number, LABEL_LEVEL if label else len(marked[1]))
                heading.text = self._inline(marked[2], heading)
                yield heading
                pending, start, labelled = [line.lstrip()[marked.end() :]], number, True
            else:
                pending.append(line)
        yield from self._text(pending, start)

    def _text(self, lines: list[str], start: int) -> Iterator[Block]:
        block = Block("text", start)
        block.text = self._inline("\n".join(lines), block)
        if block.text:
            yield block

    def _words(self, node: SyntaxTreeNode, block: Block) -> str:
        if node.type == "inline":
            return self._inline(node.content, block)
        directive = _DIRECTIVE.match(node.info) if node.type == "fence" else None
        if directive:
            if directive[1] in _FOR_THE_BUILD:
                return ""
            return _BUILD_LINE.sub("", _OPTIONS.sub("", node.content)).strip() or directive[2].strip()
        if node.type in ("fence", "code_block"):
            return node.content.rstrip()
        if node.type == "html_block":
            return " ".join(_HTML.sub(" ", node.content).split())
        parts = [self._words(child, block) for child in node.children]
        if node.type == "tr":
            block.rows.append(parts)
            return " | ".join(filter(None, parts))
        if node.type.endswith("_list"):
            parts = ["- " + part.replace("\n", "\n  ") for part in parts]
        return "\n".join(filter(None, parts))

    def _inline(self, source: str, block: Block) -> str:
        source = _ROLE.sub(lambda role: role[1].strip() if role[2] else f"`{role[1]}`", source)
        source = _ADMONITION.sub(lambda kind: f"{kind[1].capitalize()}:", source)
        pieces, in_link, struck = [], False, False
        for token in _INLINE.parseInline(_SITE_MARKUP.sub("", source), self._references)[0].children or ():
            if token.type in ("s_open", "s_close"):
                struck = token.nesting > 0
            elif struck:
                continue
            elif token.type in ("link_open", "link_close"):
                in_link = token.nesting > 0
                if in_link:
                    block.add_link(str(token.attrs["href"]))
                elif self._addresses and _says_more(block.links[-1], block.link_texts[-1]):
                    pieces.append(f" ({block.links[-1]})")
            elif token.type in ("softbreak", "hardbreak"):
                pieces.append("\n")
            elif token.type == "code_inline":
                pieces.append(f"`{token.content}`")
            elif token.type == "text" or (token.type == "html_inline" and not _TAG.match(token.content)):
                # CommonMark leaves the stars of bold text that ends in Chinese punctuation.
                pieces.append(re.sub(r"(?<![/*])\*\*(?![/*])", "", token.content))
                if in_link:
                    block.link_texts[-1] += token.content
                for name in _WIKI_LINK.findall(token.content):
                    block.add_link(name, name)
        text = "".join(pieces).strip()
        block.lines += text.split("\n")
        return _WRAP_IN_CHINESE.sub("", text).replace("\n", " ")
