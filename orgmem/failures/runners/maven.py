"""Maven's Surefire and Failsafe, versions 2 and 3."""

import re

from orgmem.failures.model import Failure, Results
from orgmem.failures.runners.blocks import blocks, failures_of
from orgmem.failures.traces import jvm

MARK = re.compile(r"Tests run: \d+, Failures: \d+, Errors: \d+, Skipped|<<< (?:FAILURE|ERROR)!$", re.MULTILINE)
_HEADING = re.compile(
    r"^(?:\[(?:INFO|ERROR|WARNING|WARN)\] ?(.*)"
    r"|((?:Running \S++$|Tests run: |Results ?:|Failed tests:|Tests in error:|Flaked tests:).*|.*<<< [A-Z]{5,7}!$))",
    re.MULTILINE,
)
_TOTALS = re.compile(
    r"Tests run: (\d{1,9}), Failures: (\d{1,9}), Errors: (\d{1,9}), Skipped: (\d{1,9})(?:, Flakes: \d+)?$", re.MULTILINE
)
_LIST = re.compile(r"(Failures|Errors|Flakes|Failed tests|Tests in error|Flaked tests): *+(.*)")
# Such as `CartTest>Base.adds:12->check:40 » NullPointer no item`.
_ENTRY = re.compile(r"([\w$]++)(?:>[\w$]++)?\.([\w$]++)(?::\d++)?(?:->\S++)?(?: (» )?(.*))?$")
_OLD_NAME = re.compile(r"([^(]++)\(([\w.$]++)\)(?:: (.*))?$")
_STOPPED = re.compile(r"COMPILATION ERROR|The forked VM terminated|There was a timeout| \.{3} ?SKIPPED$", re.MULTILINE)


def read(log: str) -> Results:
    traces: dict[str, str] = {}
    listed: list[tuple[str, str]] = []
    owner = kind = ""
    for heading, text in blocks(log, _HEADING):
        line = (heading[1] or heading[2] or "").rstrip()
        if line.startswith(("Tests run: ", "Running ")):
            owner, kind = line.rpartition(" ")[2] if " in " in line or line[0] == "R" else owner, ""
        elif line.endswith(("<<< FAILURE!", "<<< ERROR!")):
            traces.setdefault(_id_of(line.partition(" Time elapsed: ")[0].removesuffix("--").strip(), owner), text)
        elif found := _LIST.match(line):
            kind = found[1]
            listed += [(kind, entry.strip()) for entry in (found[2] + text).split("\n") if entry.strip()]
        elif kind and line:
            listed.append((kind, line.strip()))
    totals = _TOTALS.findall(log)
    run, failed, errors, skips = (sum(int(total[index]) for total in totals) for index in range(4))
    failures = failures_of(traces, jvm.failure_of)
    flaky = {_short(_listed_id(entry)) for kind, entry in listed if kind.startswith("Flake")}
    retried = [failure for failure in failures if _short(failure.test) in flaky]
    failures = [failure for failure in failures if _short(failure.test) not in flaky]
    if len(failures) < failed + errors or not totals:
        failures += _only_listed(listed, {_short(test) for test in traces})
    return Results(
        failures,
        retried,
        passed={failure.test for failure in retried},
        ran=max(0, run - skips),
        skips=skips,
        finished=bool(totals) and len(failures) >= failed + errors and not _STOPPED.search(log),
    )


def _id_of(name: str, owner: str) -> str:
    """Return a test's id.

    Surefire 3 prints `Class.method`. Surefire 2 prints `method(Class)`, or for JUnit 5 the method alone.
    """
    old = _OLD_NAME.match(name)
    if old and (old[2] == owner or "." in old[2] or not owner):
        return old[1] if old[1].startswith(f"{old[2]}.") else f"{old[2]}.{old[1]}"
    return name if not owner or name == owner or "." in re.split(r"[(\[ ]", name, maxsplit=1)[0] else f"{owner}.{name}"


def _listed_id(entry: str) -> str:
    if entry.startswith("Run "):
        return ""
    found = _ENTRY.match(entry)
    if found:
        return f"{found[1]}.{found[2]}"
    name = entry.partition(": ")[0]
    return _id_of(name, "") if re.match(r"[\w$]++[.(\[][\w$]\S*+$", name) else ""


def _short(test: str) -> str:
    """Return the class and method, as the closing lists give them."""
    name, bracket, case = test.partition("[")
    return ".".join(name.partition("(")[0].split(".")[-2:]) + bracket + case


def _only_listed(listed: list[tuple[str, str]], traced: set[str]) -> list[Failure]:
    """Return the failures whose traces were cut out. The lists drop a type's ending, and may shorten the message."""
    classes = {test.rpartition(".")[2] for test in traced}
    methods = {test.partition("[")[0] for test in traced}
    found: dict[str, Failure] = {}
    for kind, entry in listed:
        test = _listed_id(entry)
        if not test or kind.startswith("Flake") or _short(test) in traced or _short(test) in methods:
            continue
        if _short(test).partition(".")[0] in classes:
            continue
        short = _ENTRY.match(entry)
        error, message = "", (short[4] or "") if short else entry.partition(": ")[2]
        if short and (short[3] or kind in ("Errors", "Tests in error")):
            error, _, message = message.partition(" ")
        found.setdefault(test, Failure(test, f"{error}...", message.removesuffix("...") + "..."))
    return list(found.values())
