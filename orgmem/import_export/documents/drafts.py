"""What one text says by itself, before it is linked to other documents or to code."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property

from orgmem.import_export.documents import vocabulary as names
from orgmem.import_export.documents.decisions import Succession, decision_fields, succession_in
from orgmem.import_export.documents.identity import RULE_PREFIX
from orgmem.import_export.documents.page import Page
from orgmem.import_export.documents.postmortems import postmortem_fields
from orgmem.import_export.documents.recognition import kind_of_page
from orgmem.import_export.documents.rules import rule_fields
from orgmem.import_export.documents.runbooks import runbook_fields
from orgmem.records.kinds import Flat

IMPORTER = "import"
READER = 2
"""Raise this when pages are read better. An import then derives the fields again, even of a page that is unchanged."""
_TAGS = {"decision": "adr", "failure": "postmortem", "procedure": "runbook", "rules": "agent-rules"}


@dataclass
class Draft:
    """A page or a rule. Its fields depend on nothing but these, so a stored record shows what was once derived."""

    id: str
    path: str
    text: str
    digest: str
    forced_kind: str | None = None
    removed: bool = False  # a rule that has left its file
    reader: int = READER
    globs: tuple[str, ...] = ()  # a rule's, from the front matter of its file

    @classmethod
    def behind(cls, record: Flat) -> Draft | None:
        """Return the draft that a stored record was last imported from."""
        source = record.get("source")
        if not isinstance(source, dict) or not source.get("path") or not source.get("digest"):
            return None
        body, forced = record.get("body") or "", source.get("as")
        draft = cls(record["id"], source["path"], body, str(source["digest"]), forced, bool(source.get("removed")))
        draft.reader = source.get("reader", 1)
        globs = source.get("globs")
        draft.globs = tuple(map(str, globs)) if isinstance(globs, list) else ()
        return draft

    @property
    def is_rule(self) -> bool:
        return self.id.startswith(RULE_PREFIX)

    @cached_property
    def page(self) -> Page:
        page = Page(self.text, self.path)
        page.scope = list(self.globs) or page.scope
        return page

    @cached_property
    def kind(self) -> str:
        return "rules" if self.is_rule else str(self.forced_kind or kind_of_page(self.page))

    @cached_property
    def succession(self) -> Succession:
        return succession_in(self.page) if self.kind == "decision" else Succession([], [])

    @cached_property
    def fields(self) -> Flat:
        fields = self._of_its_kind()
        stated = [tag.strip(" #") for value in self.page.facts(names.TAGS) for tag in re.split("[,，、;；]", value)]
        tags = [_TAGS.get(self.kind), *fields.get("tags", []), *stated]
        source = {
            "by": IMPORTER,
            "path": self.path,
            "digest": self.digest,
            "as": self.forced_kind,
            "removed": self.removed,
            "globs": list(self.globs),
            "reader": self.reader,
        }
        return fields | {
            "id": self.id,
            "status": "archived" if self.removed else fields.get("status", "active"),
            "tags": list(dict.fromkeys(filter(None, tags))),
            "source": {key: value for key, value in source.items() if value},
            "body": self.text,
        }

    def _of_its_kind(self) -> Flat:
        page = self.page
        if self.kind in ("failure", "success", "learning"):
            return postmortem_fields(page, self.kind)
        reader = {"decision": decision_fields, "procedure": runbook_fields, "rules": rule_fields}.get(self.kind)
        if reader:
            return reader(page)
        definition = " ".join(page.stated(names.SUMMARY)) or page.opening()
        return {"type": "semantic", "category": "pattern", "concept": page.title, "definition": definition}
