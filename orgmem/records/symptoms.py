"""What an episode keeps of its failures, under `recognisedBy`, so that their cause is known when it returns."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from orgmem.records.kinds import Flat

KEY = "recognisedBy"
VERSION = 1
GAP = "…"
"""Stands in a message for text that is not known."""
EMAIL_ADDRESS = re.compile(
    r"(?<![A-Za-z0-9._+%-])(?!git@)[A-Za-z0-9._+%-]+@(?!\dx\.)(?:[A-Za-z0-9-]+\.)+[A-Za-z]{2,}(?![A-Za-z0-9])"
)

_MAX_TESTS, _MAX_CHARACTERS = 200, 12_000


class Symptom(NamedTuple):
    """One failure, without what differs from run to run."""

    test: str
    error_type: str
    message: str
    origin: str = ""
    """`file:function` of the project's code that raised it; empty if the test itself did."""
    site: str = ""
    """`file:line` in the test or, where no function is known, of the code that raised it."""
    task: str = ""
    """The package or service, in a run of several. It is not stored."""
    is_unread: bool = False
    """Nothing of the error itself was read: only a test's name, or a summary. It is not stored."""


class Symptoms(NamedTuple):
    """`ran` counts the tests of a run that went to its end, else it is 0. `cut` says that some are not listed."""

    each: Sequence[Symptom]
    ran: int = 0
    cut: bool = False

    def stored(self) -> Flat:
        """Return the form that is stored.

        Tests with the same error share an entry. Every error is listed before any gets its second test.
        """
        tests: dict[tuple[str, str, str], list[Symptom]] = {}
        for symptom in self.each:
            tests.setdefault((symptom.error_type, symptom.message, symptom.origin), []).append(symptom)
        entries: list[Flat] = []
        room, listed = _MAX_CHARACTERS, 0
        for (kind, message, origin), own in tests.items():
            room = room - len(message) - len(own[0].test)
            if room < 0 and entries:
                break
            names = [item.test for item in own if item.test][: max(1, _MAX_TESTS // len(tests))]
            entry = {"type": kind, "message": message, "origin": origin, "site": own[0].site, "tests": names}
            entries.append({key: value for key, value in entry.items() if value})
            listed += len(names) or 1
        facts = {"ran": self.ran, "cut": self.cut or listed < len(self.each)}
        return {"version": VERSION, **{key: value for key, value in facts.items() if value}, "errors": entries}


def symptoms_of(holder: Flat) -> Symptoms | None:
    """Return the stored symptoms of an episode or a signal.

    None for another version's, so that the fingerprint decides.
    """
    stored = holder.get(KEY)
    if not isinstance(stored, Mapping) or stored.get("version") != VERSION:
        return None
    each = []
    for entry in _listed(stored.get("errors")):
        if isinstance(entry, Mapping):
            kind, message, origin, site = (str(entry.get(key) or "") for key in ("type", "message", "origin", "site"))
            tests = _listed(entry.get("tests")) or [""]
            each += [
                Symptom(str(test), kind, message, origin, "" if index else site) for index, test in enumerate(tests)
            ]
    ran = stored.get("ran")
    return Symptoms(each, ran if isinstance(ran, int) else 0, bool(stored.get("cut"))) if each else None


def identity_of(episode: Flat) -> str | None:
    """Return an episode's identity.

    Episodes that share it read as one, as when two branches have each recorded a failure.
    """
    stored = episode.get(KEY)
    return str(stored["key"]) if isinstance(stored, Mapping) and stored.get("key") else episode.get("fingerprint")


def clues_of(symptoms: Iterable[Symptom]) -> set[str]:
    """Return the clues of these symptoms.

    Two failures can match only if they share one of these, so they index the episodes.
    """
    clues = set()
    for symptom in symptoms:
        words = words_of(symptom.test.partition("[")[0])
        clues |= {"test " + " ".join(words[-2:]), "suite " + suite_of(symptom.test)} if words else set()
        clues |= {f"origin {symptom.origin}"} if symptom.origin else set()
        message = EMAIL_ADDRESS.sub(GAP, symptom.message)  # as it reads once it is shared
        clues.add("error " + " ".join(re.findall(r"[^\W\d]+", f"{symptom.error_type} {message}")[:12]))
    return clues


def clues_in(holders: Iterable[Flat]) -> set[str]:
    """Return the clues of episodes and signals."""
    return clues_of(symptom for holder in holders if (symptoms := symptoms_of(holder)) for symptom in symptoms.each)


@lru_cache(maxsize=4096)
def words_of(test: str) -> tuple[str, ...]:
    """Return the words of a test's id. Reporters join the parts of a test's id in many ways, and agree on its words."""
    return tuple(re.findall(r"[^\s./\\:>›#()]+", test))


def suite_of(test: str) -> str:
    """Return the class, module or outermost group of a test."""
    name = test.partition("[")[0]
    return name.split()[0] if " " in name.strip() else re.sub(r"[.:/]+[^.:/]*$", "", name)


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []
