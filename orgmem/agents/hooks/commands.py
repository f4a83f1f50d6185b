"""Whether a command passed, when a pipe or a later command may have replaced its exit code."""

from __future__ import annotations

import re
from typing import Literal

_QUOTED = re.compile(r""""(?:\\.|[^"\\])*"|'[^']*'|\\.""", re.DOTALL)
_HERE_TEXT = re.compile(r"""<<-?\s*['"]?(\w+)['"]?([^\n]*)\n.*?\n\s*\1\b""", re.DOTALL)
_OPERATOR = re.compile(r"(\|\||&&|\|&?|[;\n])")
_PREFIX = re.compile(r"(?:[\s({!&]+|\w+=\S*|(?:sudo|time|env|xargs|timeout|if|then|else|do|while)\s|[-\d]\S*\s)*")
# These let the end of the output through, where a failure would show.
_KEEPS_END = r"tail|tee|cat|tee-object|out-string|out-host|select(?:-object)? -last"
_FILTERS = rf"{_KEEPS_END}|head|[ef]?grep|rg|sed|awk|cut|sort|uniq|wc|less|more|select(?:-\w+)?|sls|findstr"
_LAST_FILTER = re.compile(rf"(?<!\|)\|&?\s*(?:{_FILTERS})(?:\s[^|;&]*)?$", re.IGNORECASE)
# What these print is stored text, or says nothing of a failure.
_READER = re.compile(
    rf"(?:\S*[/\\])?(?:{_FILTERS}|z(?:cat|grep)|bat|ag|nl|tac|tr|jq|yq|diff|find|fd|ls|dir|tree|strings|type|gc|gci"
    r"|(?:get|where|foreach|sort|format|write|set)-\w+|echo|printf|cd|pushd|popd|pwd|export|set|source|\.|sleep|true|:"
    r"|exit|for|done|fi|read|test|\[+|journalctl|dmesg|curl|gh|glab|orgmem|(?:docker|podman|kubectl)\s.*\blogs"
    r"|git\s(?:\s*-[Cc]\s+\S+|\s*--\S+)*\s*(?:log|show|diff|grep|blame|status|branch|cat-file|ls-files))"
    r"(?:\.exe)?(?:[\s)]|$)|[)}\s]*$|#",
    re.IGNORECASE,
)
_FAILURE_WORD = re.compile(
    r"err|fail|fatal|exception|panic|not |no |denied|fault|memory|undefined|^E |:\d+:\d+: |[✗✖✘✕●×]|错误|失败",
    re.IGNORECASE | re.MULTILINE,
)
_END = 20_000


def without_filters(command: str) -> str:
    """Return a command without the filters that it is piped into. `make` and `make | tail` are one command."""
    while (bare := _LAST_FILTER.sub("", command).rstrip()) != command:
        command = bare
    return command.removesuffix("2>&1").rstrip()


def outcome_of(command: str, output: str, *, has_code: bool = True) -> Literal["passed", "failed", "unknown"]:
    """Return how a command went whose exit code is 0 or, without `has_code`, unknown.

    A code of 0 is believed if nothing can have replaced it. Otherwise the output decides.
    With an unknown code, a command never counts as passed.
    """
    steps, operators = _steps_and_operators(command)
    # Leading steps that only read or print, such as `cd` or `cat`, have no failure to hide.
    first_working_step = next((index for index, step in enumerate(steps) if not _READER.match(step)), len(steps))
    if not has_code:
        does_work = first_working_step < len(steps)
        return "failed" if does_work and _verdict_in(output) == "failed" else "unknown"
    # After any operator but `&&`, the next step's exit code may replace a failure's.
    if all(operator == "&&" for operator in operators[first_working_step:]):
        return "passed"
    verdict = _verdict_in(output)
    if verdict:
        return verdict
    filters = [step for operator, step in zip(operators, steps[1:], strict=True) if operator in ("|", "|&")]
    failure_would_show = all(re.match(_KEEPS_END, step, re.IGNORECASE) for step in filters)
    return "passed" if failure_would_show else "unknown"


def _steps_and_operators(command: str) -> tuple[list[str], list[str]]:
    """Split a shell command into its steps, without prefixes such as `sudo`, and the operator after each but the last.

    Here-documents and quoted text are taken out first, since they may hold the operators' characters.
    """
    without_here_text = _HERE_TEXT.sub(r"\2", command[:_END])
    without_quotes = _QUOTED.sub("_", without_here_text)
    pieces = _OPERATOR.split(without_quotes.strip("; \n"))
    steps = [_PREFIX.sub("", piece, count=1) for piece in pieces[::2]]
    return steps, pieces[1::2]


def _verdict_in(output: str) -> Literal["passed", "failed"] | None:
    """Return what the end of an output says of its outcome.

    A test runner's word counts first, since passing tests may log errors.
    """
    from orgmem.failures.logs.text import plain
    from orgmem.failures.runners.registry import read_results

    lines = plain(output[-_END:].splitlines())
    results = read_results("\n".join(lines))
    if results and results.failures:
        return "failed"
    has_run = bool(results and results.ran)
    suspects = [line for line in lines if _FAILURE_WORD.search(line)]
    if suspects:
        from orgmem.failures.logs.clues import Kind, kind_of
        from orgmem.failures.logs.headline import LEADS_WITH_ERROR

        for line in suspects:
            kind = kind_of(line)
            is_error = kind is Kind.CAUSE or (kind is Kind.ERROR and LEADS_WITH_ERROR.match(line))
            if kind in (Kind.TEST, Kind.SUMMARY) or (is_error and not has_run):
                return "failed"
    return "passed" if has_run else None
