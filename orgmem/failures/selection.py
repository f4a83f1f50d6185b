"""Which tests a command line chooses, for output that does not name those that passed."""

from __future__ import annotations

import re
import shlex
from typing import NamedTuple

from orgmem.records.symptoms import words_of

# These choose tests by a part of their name.
_BY_NAME = (
    "-k",
    "-t",
    "-g",
    "-f",
    "--grep",
    "--fgrep",
    "--testNamePattern",
    "--test-name-pattern",
    "-run",
    "--tests",
    "-Dtest",
)
# These leave tests out by a rule that the command line does not spell.
_UNTOLD = (
    *("-m", "--deselect", "--ignore", "--ignore-glob", "--exclude", "--skip", "-skip", "-short", "--shard", "--invert"),
    *("--co", "--collect-only", "--no-run", "--listTests", "-list", "--changed", "--onlyChanged", "--lib", "--doc"),
    *("--lf", "--last-failed", "--testPathPattern", "--testPathIgnorePatterns", "--test-only", "-DskipTests", "-pl"),
    *("--filter", "--example", "--tag", "--only-failures", "--testsuite", "--group", "--exclude-group", "--project"),
    *("--filterset", "-E", "--partition", "--rerun-failed", "--tests-regex", "--label-regex", "--only-changed"),
)
# These end well without running any test.
_NO_TESTS = (
    *("--help", "-h", "--version", "-V", "--dry-run", "--list", "--list-files", "--list-tests", "--showConfig"),
    *(
        "--collectonly",
        "--setup-plan",
        "--setup-only",
        "--fixtures",
        "--fixtures-per-test",
        "--markers",
        "--cache-show",
    ),
)
# The word after these is no path.
_WITH_VALUE = (
    *(
        "-n",
        "-p",
        "-o",
        "-c",
        "-r",
        "-R",
        "-W",
        "-j",
        "--tb",
        "--maxfail",
        "--junitxml",
        "--junit-xml",
        "--cov",
        "--color",
    ),
    *("--reporter", "--require", "--timeout", "-timeout", "-count", "--config", "--test-reporter", "--durations"),
    *("--outputFile", "--reporters", "--features", "--reruns", "--cov-report", "--test-reporter-destination"),
)
_RUNNER = re.compile(r"(?:.*[/\\])?(pytest|py\.test|unittest|jest|vitest|mocha|node|go|cargo|mvnw?|gradlew?)(?:\.\w+)?")
_VERBS = ("test", "run", "nextest", "discover", "verify", "check", "clean", "install", "package", "build")


class Selection(NamedTuple):
    """`program` is the command less its options, paths and names; for a known runner, that runner alone."""

    program: tuple[str, ...]
    paths: frozenset[str]
    names: frozenset[str]
    untold: frozenset[str]

    @property
    def is_whole(self) -> bool:
        return not (self.paths or self.names or self.untold)

    def includes(self, test: str) -> bool:
        """Tell whether the command runs a test, and only if that is sure."""
        parts = [re.sub(r"\.\w+(?=::|$)|\.\.\.$", "", path) for path in self.paths]
        own = f" {' '.join(words_of(test.replace('[', ' [')))} "
        in_paths = not parts or any(
            f" {' '.join(words_of(part.replace('[', ' [')))} " in own or not words_of(part) for part in parts
        )
        return in_paths and not self.untold and all(_names(name, test) for name in self.names)


def selection_of(command: str) -> Selection:
    try:
        words = shlex.split(command)
    except ValueError:
        words = command.split()
    start = next((index for index, word in reversed(list(enumerate(words[:5]))) if _RUNNER.fullmatch(word)), None)
    program = [] if start is None else [_RUNNER.sub(r"\1", words[start]).removesuffix("w")]
    paths, names, untold = set[str](), set[str](), set[str]()
    rest = iter(words if start is None else words[start + 1 :])
    for word in rest:
        option, equals, value = word.partition("=")
        if (option in _BY_NAME and start is not None) or option in _BY_NAME[4:]:
            names.add(value if equals else next(rest, ""))
        elif option in _UNTOLD or (option in _NO_TESTS and start is not None):
            untold.add(word + (next(rest, "") if word in ("-m", "--deselect", "--ignore") else ""))
        elif option in _WITH_VALUE and not equals and start is not None:
            next(rest, "")
        elif word.startswith("-") or word.isdigit() or (start is not None and word in _VERBS):
            continue
        elif start is None and not (program and re.search(r"[/\\]|::", word)):
            program.append(word)
        else:
            (names if program == ["cargo"] else paths).add(word)
    return Selection(tuple(program), frozenset(paths), frozenset(names), frozenset(untold))


def _names(name: str, test: str) -> bool:
    """Tell whether an option names a test, as a plain name, and no expression.

    An anchored one is the test's whole name.
    """
    plain = name.strip("^$*").replace("#", ".")
    if not re.fullmatch(r"[\w .:/-]+", plain) or re.search(r"\b(?:not|and|or)\b", plain):
        return False
    return test.endswith(plain) if name.endswith("$") else plain in test
