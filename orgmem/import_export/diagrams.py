"""The links between records, as data, Mermaid or DOT."""

from __future__ import annotations

import re
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from orgmem.catalog.catalog import Catalog
from orgmem.records.kinds import Flat, kind_of, split_words, subtype_of
from orgmem.records.plain import plain
from orgmem.records.text import title_of
from orgmem.text.lines import one_line, printable

_COLOURS = {"episode": "#f3e3f5", "knowledge": "#e1f3e4", "procedure": "#e0ebfa"}
_LABELS = {"related": "", "supersededBy": "superseded by", "supports": "supports", "contradicts": "contradicts"}
_TITLE_LENGTH, _LINE_LENGTH = 90, 32


class Node(NamedTuple):
    id: str
    kind: str
    subtype: str
    title: str
    status: str
    private: bool = False


class Edge(NamedTuple):
    """`kind` is `related`, `supersededBy`, `supports` or `contradicts`; the last two start at the episode."""

    source: str
    target: str
    kind: str


class Graph(NamedTuple):
    """`left_out` more records were past the limit."""

    nodes: list[Node]
    edges: list[Edge]
    left_out: int = 0

    def to_dict(self) -> dict[str, Any]:
        return plain(self) | {"edges": [{"from": source, "to": to, "kind": kind} for source, to, kind in self.edges]}

    def to_mermaid(self) -> str:
        names = {node.id: f"n{number}" for number, node in enumerate(self.nodes, 1)}
        lines = ["flowchart LR"]
        for node in self.nodes:
            # Mermaid reads HTML, Markdown and its own syntax inside a label, but none of them in an entity code.
            label = "<br>".join(
                re.sub(r"[^\w ,.?-]|_", lambda sign: f"#{ord(sign[0])};", line) for line in _label(node)
            )
            lines.append(f'  {names[node.id]}["{label}"]:::{node.kind}')
        for source, target, kind in self.edges:
            arrow = "---" if kind == "related" else f"{'-->' if kind == 'supports' else '-.->'}|{_LABELS[kind]}|"
            lines.append(f"  {names[source]} {arrow} {names[target]}")
        lines += [f"  classDef {kind} fill:{colour},stroke:#888,color:#111" for kind, colour in _COLOURS.items()]
        return "\n".join(lines) + "\n"

    def to_dot(self) -> str:
        lines = ["digraph memory {", "  rankdir=LR;", '  node [shape=box, style="rounded,filled", fontname=Helvetica];']
        for node in self.nodes:
            label = "\\n".join(re.sub(r'["\\]', r"\\\g<0>", line).replace("&", "&amp;") for line in _label(node))
            lines.append(f'  "{node.id}" [label="{label}", fillcolor="{_COLOURS[node.kind]}"];')
        for source, target, kind in self.edges:
            look = "dir=none" if kind == "related" else f'label="{_LABELS[kind]}"'
            if kind not in ("related", "supports"):
                look += ", style=dashed"
            lines.append(f'  "{source}" -> "{target}" [{look}];')
        return "\n".join([*lines, "}"]) + "\n"


def link_graph(catalog: Catalog, id: str | None, depth: int, tags: Iterable[str], limit: int | None) -> Graph:
    """Return a graph of at most `limit` records and the links between them.

    With an `id`, it has that record and those within `depth` links, nearest first; `tags` filters the latter.
    With `tags` alone, it has the tagged records and, unless `depth` is 0, their direct neighbours.
    With neither, it has every linked record, the largest cluster first.
    """
    neighbours = _neighbours(catalog)
    wanted_tags = _tags_meant(catalog, tags)
    tagged_ids = [tagged for tag in wanted_tags for tagged in catalog.labels.ids_with("tags", tag)]
    if id:
        centre = catalog.entry(catalog.resolve(id))
        start = [centre.record["id"]] if centre else []
        ids = _around(start, neighbours, depth)
        if wanted_tags:
            ids = [nearby for nearby in ids if nearby in start or nearby in tagged_ids]
    elif wanted_tags:
        ids = _around(tagged_ids, neighbours, min(depth, 1))
    else:
        ids = _by_cluster(neighbours)
    kept_ids = ids[:limit]
    records = [entry.record for entry in map(catalog.entry, kept_ids) if entry]
    # A link to one of a record's duplicates ends at that record's node.
    node_ids = {alias: record["id"] for record in records for alias in (record["id"], *record.get("duplicates", ()))}
    nodes = list(map(_node, records))
    edges = dict.fromkeys(edge for record in records for edge in _edges(record, node_ids) if edge.source != edge.target)
    return Graph(nodes, list(edges), left_out=len(ids) - len(kept_ids))


def _tags_meant(catalog: Catalog, given: Iterable[str]) -> list[str]:
    """Return the tags to look for. A text that is no tag in the store is read as a list of tags."""
    texts = [given] if isinstance(given, str) else given
    tags: list[str] = []
    for text in map(str.casefold, texts):
        tags += [text] if catalog.labels.keys_tagged(text) else split_words(text)
    # Tags are shown with a leading "#", so people may type one.
    return tags + [tag[1:] for tag in tags if tag.startswith("#")]


def _node(record: Flat) -> Node:
    kind, subtype = kind_of(record).name, subtype_of(record)
    return Node(record["id"], kind, subtype, title_of(record), record["status"], bool(record.get("private")))


def _neighbours(catalog: Catalog) -> dict[str, list[str]]:
    neighbours = defaultdict(list)
    for source, target in catalog.labels.links():
        neighbours[source].append(target)
        neighbours[target].append(source)
    return dict(neighbours)


def _around(start: list[str], neighbours: dict[str, list[str]], depth: int) -> list[str]:
    found, frontier = dict.fromkeys(start), start
    while frontier and depth > 0:
        depth -= 1
        frontier = list(dict.fromkeys(near for id in frontier for near in neighbours.get(id, ()) if near not in found))
        found |= dict.fromkeys(frontier)
    return list(found)


def _by_cluster(neighbours: dict[str, list[str]]) -> list[str]:
    clusters: list[list[str]] = []
    seen: set[str] = set()
    for id in sorted(neighbours, key=lambda id: -len(neighbours[id])):
        if id not in seen:
            clusters.append(_around([id], neighbours, len(neighbours)))
            seen.update(clusters[-1])
    return [id for cluster in sorted(clusters, key=len, reverse=True) for id in cluster]


def _edges(record: Flat, shown: dict[str, str]) -> Iterator[Edge]:
    id = record["id"]
    for other in filter(None, map(shown.get, record["related"])):
        yield Edge(min(id, other), max(id, other), "related")
    successor = shown.get(record.get("supersededBy") or "")
    if successor:
        yield Edge(id, successor, "supersededBy")
    for entry in [*record["evidence"], *record["pendingEvidence"]] if record["type"] != "episode" else ():
        episode = shown.get(entry.get("episode"))
        if episode:
            yield Edge(episode, id, "supports" if entry["support"] == "positive" else "contradicts")


def _label(node: Node) -> list[str]:
    title = one_line(printable(node.title, mark=" "), _TITLE_LENGTH)
    return [*textwrap.wrap(title, _LINE_LENGTH), node.id + ("" if node.status == "active" else f" ({node.status})")]
