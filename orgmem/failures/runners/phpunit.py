"""PHPUnit's default output."""

from __future__ import annotations

import re

from orgmem.failures.model import Failure, Results
from orgmem.failures.runners.blocks import blocks, failures_of
from orgmem.failures.traces import php

_TOTALS = re.compile(r"^(?:OK \((\d{1,9}) tests?, \d+ assertions?\)|Tests: (\d{1,9}), Assertions: (.*))", re.MULTILINE)
MARK = re.compile(rf"^PHPUnit \d+\.\d+\S* by Sebastian|{_TOTALS.pattern}", re.MULTILINE)
_HEADING = re.compile(
    r"^(?:\d+\) ([\w\\]+)::(.*)|There (?:was|were) \d+ (.*):$|--$"
    r"|(?:ERRORS|FAILURES|WARNINGS)!$|OK, but |\d+ tests? triggered)",
    re.MULTILINE,
)
_DATA = re.compile(r'(\w+(?: with data set (?:#\d+|".*?"))?)(?: \(.*)?')
_FATAL = re.compile(r"^(?:PHP )?(Fatal error|Parse error): +(.*) in (\S+) on line \d+$", re.MULTILINE)


def read(log: str) -> Results:
    traces: dict[str, str] = {}
    is_failing = False
    for heading, text in blocks(log, _HEADING):
        if heading[3]:
            is_failing = heading[3].startswith(("error", "failure"))
        elif heading[1] and is_failing:
            name = _DATA.fullmatch(heading[2])
            owner = heading[1].replace("\\", ".")
            traces.setdefault(f"{owner}.{name[1] if name else heading[2]}", text)
    results = Results(failures_of(traces, php.failure_of))
    totals = _TOTALS.findall(log)
    fatal = _FATAL.search(log)
    if fatal and not totals:
        results.failures.append(Failure("", fatal[1], f"{fatal[2]} in {fatal[3]}"))
    left_out = re.findall(r"(?:Skipped|Incomplete): (\d{1,9})", " ".join(rest for *_, rest in totals))
    results.skips = sum(map(int, left_out))
    results.ran = sum(int(green or other) for green, other, _ in totals) - results.skips
    progress = re.findall(r"(\d+) / (\d+) \( *\d+%\)", log)
    results.finished = bool(totals) and bool(progress) and progress[-1][0] == progress[-1][1]
    return results
