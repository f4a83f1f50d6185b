"""Telling the project's files from its libraries', and its tests from its code."""

import re

_FOREIGN = re.compile(
    r"(?:^|/)(?:site-packages|dist-packages|node_modules|vendor|gems|lib/ruby|share/php|lib(?:64)?/(?:python|pypy)[\d.]+t?|(?:Python\d+|x64|x86)/[Ll]ib|pkg/mod|\.cargo|\.rustup|rustc)/"
    r"|^(?:<|node:|internal/)"
)
_TEST = re.compile(
    r"(?:^|/)(?:tests?|specs?|__tests__)/|(?:^|/)(?:test_[^/]*|tests?\.\w+|conftest\.py)$|[._](?:test|spec)\.\w+$"
)


def is_own(file: str) -> bool:
    return not _FOREIGN.search(file.replace("\\", "/"))


def is_test(file: str) -> bool:
    """Tell whether a file belongs to the tests.

    Only the last folders count, since a checkout may itself lie in a folder called `test`.
    """
    path = file.replace("\\", "/")
    return bool(_TEST.search("/".join(path.split("/")[-3:]) if path.startswith("/") or ":" in path else path))
