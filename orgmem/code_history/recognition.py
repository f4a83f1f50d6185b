"""Which commits are fixes, which files count, and which tests a fix adds."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Literal

MAX_FILES = 30

# The patterns stay text until they are used, because most commands read no new commit.
_FIX = (
    r"(?i)(?<![a-z])(?:(?:bug|hot)?fix(?:e[sd]|ing)?|bugs?|regression|crash(?:es|ed)?|broken|incorrect(?:ly)?"
    r"|wrong(?:ly)?|correct(?:s|ed)?|prevents?|avoids?|work ?around|leaks?|deadlock|race|npe|overflow|vulnerab\w+|cve"
    r"|resolves?|closes|don'?t|do not|no longer|handles?|guard|restore[sd]?)(?![a-z])"
    r"|修复|修正|修補|修復|解决|解決|缺陷|漏洞|崩溃|崩潰|避免|防止|异常|報錯|报错"
)
_REVERT = (
    r"(?im)\A(?:\w+(?:\(.*\))?: )?(?:revert|roll ?back|back ?out|undo\b)|^This reverts commit "
    r"|\A.{0,10}(?:回滚|回滾|撤销|撤銷|回退)"
)
_CHORE = (
    r"(?i)^(?:style|docs|chore|ci|build)[:(]|\b(?:lint(?:er|ing)?|flake8|pep ?8|mypy|pyright|pyupgrade)\b|错别字|拼写"
    r"|\b(?:fix\w*|correct\w*|avoid|update) (?:\w+ ){0,2}(?:typos?|spelling|typing|type (?:hints?|annotations?)|style"
    r"|formatting|(?:java)?docs?|docstrings?|comments?|changelog|(?:compiler|deprecation) warnings?)$|\btypos?\b"
)
_LEFT_OUT = (
    r"(?i)(?:^|/)(?:vendor|_vendor|vendored|third[_-]?party|node_modules|dist|generated|__generated__|__snapshots__|\.claude)/"
    r"|(?:\.lock|\.lockb|-lock\.(?:json|yaml)|\.sum|\.min\.(?:js|css)|\.map|\.snap|_pb2(?:_grpc)?\.pyi?|\.pb\.\w+|\.g\.dart)$"
    r"|[._](?:generated|gen)\.\w+$|shrinkwrap\.json$"
)
_PROSE = (
    r"(?i)\.(?:md|mdx|rst|txt|adoc|po|pot|svg|png|jpe?g|gif|ico|pdf|csv)$|(?:^|/)docs?/"
    r"|(?:^|/)(?:changes|changelog|release[-_]?notes|news|history|authors|readme|licen[sc]e|contributors)(?:\.(?:html|xml))?$"
)
_TEST = (
    r"(?:^|/)(?:[Tt]ests?|specs?|__tests__|testdata|\w+\.Tests?)/|(?:^|/)(?:test_[^/]*|tests?\.\w+|conftest\.py)$"
    r"|[._-](?:test|spec)s?\.\w+$|[a-z](?:Tests?|Spec)\.\w+$"
)
_DEFINED = (
    r"\b(?:def|func|fn|fun|function|void|Task) +(?:\([^)]*\) *)?(?:`([^`]+)`|([\w$]+)) *\("
    r"""|\b(?:it|test|specify|scenario|t\.Run)(?:\.\w+)?[( ]\s*(["'`])(.+?)\3|\bTEST(?:_[FP])?\(\w+, *(\w+)"""
)
_MAY_DEFINE = r"def |f(?:n|un|unc|unction) |void |Task |(?:it|test|specify|scenario|Run)[.( ]|TEST"
DEFINITION = (
    r"(?:(?:export|default|pub(?:\(\w+\))?|async|public|private|protected|internal|static|final|abstract) )*"
    r"(?:(?:def|class|func|fn|fun|function|struct|enum|trait|interface|module|type) +(?:\([^)\n]*\) *)?([\w$]+)"
    r"|(?:const|let) ([\w$]+) = (?:async )?(?:\(|function)"
    r"|(?!return|else|new|throw|await|yield)[\w<>\[\],.?*&]+ ([\w$]+)\([^;\n]{0,300}\)[\w ,]*\{)"
)
# Merges that bring one line of development up to date with another, and are no piece of work.
_SYNCHRONISES = (
    r"(?i)Merge (?:tag |(?:remote(?:-tracking)? )?(?:branch(?:es)? |commit )?'?(?:\S+/)?"
    r"(?:master|main|trunk|develop|dev|stable|next|release[\w./-]*|v?\d[\w.-]*)'?(?: of \S+)?(?: into \S+)?\s*$)"
)
_MARKS_GENERATED = r"(?i)@generated|code generated .*do not edit|auto-?generated"

Kind = Literal["source", "test", "other"]


@lru_cache(maxsize=50_000)
def kind_of(path: str) -> Kind:
    """Tell what kind of file a path is. Prose and generated, vendored or lock files are `other`."""
    is_prose = re.search(_PROSE, path) and not path.endswith(("CMakeLists.txt", "requirements.txt"))
    if is_prose or re.search(_LEFT_OUT, path):
        return "other"
    return "test" if re.search(_TEST, path) else "source"


def is_revert(message: str) -> bool:
    return bool(re.search(_REVERT, message))


def is_synchronising(message: str) -> bool:
    """Tell whether a merge only brings a branch up to date, as `git pull` does."""
    return bool(re.match(_SYNCHRONISES, message.partition("\n")[0]))


def is_fix(message: str, paths: Sequence[str]) -> bool:
    """Tell whether a commit of moderate size says that it fixes or reverts, or changes source and tests together."""
    kinds = [kind for kind in map(kind_of, paths) if kind != "other"]
    if "source" not in kinds or len(kinds) > MAX_FILES:
        return False
    return is_revert(message) or says_fix(message) or ("test" in kinds and not _is_chore(message))


def says_fix(message: str) -> bool:
    return bool(re.search(_FIX, message)) and not _is_chore(message)


def _is_chore(message: str) -> bool:
    """Tell whether a commit is a chore. Mending a typo or a linter's complaint fixes no fault."""
    return bool(re.search(_CHORE, message.partition("\n")[0]))


def tests_defined(lines: Iterable[str]) -> set[str]:
    """Return the names of the functions and the titles of the tests that these lines define."""
    may_define = re.compile(_MAY_DEFINE)
    hopeful = (line[:400] for line in lines if may_define.search(line))
    found = (match for line in hopeful for match in re.finditer(_DEFINED, line))
    return {match[1] or match[2] or match[4] or match[5] for match in found}


def names_defined(lines: Iterable[str]) -> set[str]:
    """Return the names of the functions, classes and types whose definitions start on these lines."""
    definition = re.compile(DEFINITION)
    found = filter(None, (definition.match(line.lstrip()[:300]) for line in lines))
    return {match[1] or match[2] or match[3] for match in found}


def is_generated(start: str) -> bool:
    """Tell by a file's first lines whether it is generated."""
    return bool(re.search(_MARKS_GENERATED, start))
