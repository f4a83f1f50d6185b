"""The door through which the store's text reaches its readers.

Every answer is made from the catalog, so no front end redacts records for itself, and no text is cut before it is
redacted. Secrets that are known by their form go when a file enters the catalog, which costs a query nothing. Those
that are the values of environment variables go when a row is read, because each process has its own environment.
"""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from orgmem.errors import Problem
from orgmem.records.kinds import Flat
from orgmem.text.secrets.redaction import Redactor

if TYPE_CHECKING:
    from orgmem.store.loading import Loaded

# Files are found and ordered by these, so they must stay valid.
_IDENTIFYING_FIELDS = ("id", "type", "record")
_TIME = re.compile(r"\d{4}-\d\d-\d\d(?:T[\d:.]+Z)?")


class Door(Redactor):
    """Redacts records and signals so that they stay readable as such."""

    def text(self, text: str) -> str:
        """Return the text without its secrets. A time stays, even if a variable such as TOKEN_EXPIRY holds it."""
        return text if _TIME.fullmatch(text) else super().text(text)

    def fields(self, fields: Flat) -> Flat:
        """Return a record or a signal without its secrets."""
        identity = {name: fields[name] for name in _IDENTIFYING_FIELDS if name in fields}
        return dict(self.data(fields)) | identity

    def problem(self, problem: Problem) -> Problem:
        """Return a problem without the secrets that it quotes."""
        return problem._replace(message=self.text(problem.message), field=self.text(problem.field))

    def file(self, loaded: Loaded) -> Loaded:
        """Return all that a file holds, without its secrets."""
        return loaded._replace(
            record=loaded.record and self.fields(loaded.record),
            signal=loaded.signal and self.fields(loaded.signal),
            problems=tuple(self.problem(problem) for problem in loaded.problems),
            folded={name: self.fields(signal) for name, signal in loaded.folded.items()},
        )
