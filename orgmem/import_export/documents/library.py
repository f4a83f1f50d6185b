"""A set of documents, and the links between them."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import PurePosixPath
from urllib.parse import unquote

from orgmem.import_export.documents import vocabulary
from orgmem.import_export.documents.drafts import Draft
from orgmem.records.kinds import Flat

_SUFFIX = re.compile(r"\.(?:md|markdown|mdx|rst|html)$")
_NUMBERED = re.compile(r"(?:adr[-_ ]?)?(\d{1,4})(?!\d|-\d\d-\d\d)", re.IGNORECASE)
_BY_NUMBER = re.compile(r"(?<![a-z])adr[-_ #]{0,2}(\d{1,4})(?!\d)", re.IGNORECASE)


class Library:
    def __init__(self, drafts: Mapping[str, Draft]) -> None:
        self._pages = sorted((draft for draft in drafts.values() if not draft.is_rule), key=lambda draft: draft.path)
        self._by_name: dict[str, list[Draft]] = {}
        self._by_number: dict[int, list[Draft]] = {}
        for draft in self._pages:
            self._by_name.setdefault(posixpath.basename(_address(draft.path)), []).append(draft)
            number = _NUMBERED.match(posixpath.basename(draft.path))
            if number:
                self._by_number.setdefault(int(number[1]), []).append(draft)

    def links(self, draft: Draft) -> Flat:
        """Return the fields of a draft that depend on the other documents."""
        blocks = draft.page.blocks
        references = [link for block in blocks for link in block.links if not link.isdecimal()]
        references += [number for block in blocks for number in _BY_NUMBER.findall(block.text)]
        fields: Flat = {"related": self._ids(draft, [*references, *draft.succession.replaces])}
        successors = self._ids(draft, draft.succession.replaced_by) or self._successors.get(draft.id)
        if successors:
            fields |= {"status": "superseded", "supersededBy": successors[-1]}
        return fields

    @cached_property
    def _successors(self) -> dict[str, list[str]]:
        """A decision that is only proposed, or was rejected, replaces nothing."""
        successors: dict[str, list[str]] = {}
        for draft in self._pages:
            if draft.succession.replaces and not {"proposed", "on-hold", "rejected"} & set(draft.fields["tags"]):
                for id in self._ids(draft, draft.succession.replaces):
                    if id not in successors.get(draft.id, ()):
                        successors.setdefault(id, []).append(draft.id)
        return successors

    def _ids(self, draft: Draft, references: list[str]) -> list[str]:
        found = (self._numbered(draft, to) if to.isdecimal() else self._linked(draft, to) for to in references)
        return list(dict.fromkeys(other.id for other in found if other and other.id != draft.id))

    def _numbered(self, draft: Draft, number: str) -> Draft | None:
        """Return the decision with a number.

        Each folder of decisions counts from 1, so a decision means one beside it.
        """
        numbered = self._by_number.get(int(number), []) if len(number) < 10 else []
        decisions = [other for other in numbered if other.kind == "decision"]
        if draft.kind == "decision":
            decisions = [other for other in decisions if other.page.path.parent == draft.page.path.parent]
        return decisions[0] if len(decisions) == 1 else None

    def _linked(self, draft: Draft, link: str) -> Draft | None:
        target = unquote(re.split("[#?]", link)[0])
        if not target or re.match(r"[a-z]+:|//", target):
            return None
        address = _address(posixpath.join(posixpath.dirname(draft.path), target))
        named = self._by_name.get(posixpath.basename(address), [])
        exact = [other for other in named if _address(other.path) == address]
        if exact:
            return exact[0]
        # A site's links start at its own root, and a wiki's give only the name.
        tail = "/" + re.sub(r"^(?:\.*/)+", "", _address(target))
        fitting = [other for other in named if f"/{_address(other.path)}".endswith(tail)]
        return fitting[0] if len(fitting) == 1 and (tail.count("/") > 1 or not _SUFFIX.search(target)) else None


def _address(path: str) -> str:
    """Return a page's path as links give it: the suffix is optional, and a folder stands for its index."""
    address = PurePosixPath(_SUFFIX.sub("", posixpath.normpath(path).casefold()))
    is_index = vocabulary.INDEX.fullmatch(address.name) and address.name.endswith(("index", "readme"))
    return str(address.parent if is_index else address)
