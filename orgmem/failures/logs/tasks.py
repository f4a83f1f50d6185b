"""Undoing what Turborepo, pnpm, Nx, Lerna and docker compose do to the output of their tasks.

They put the task's name before each line, or above its output, and let the tasks' lines mingle.
"""

from __future__ import annotations

import re
from collections import Counter

from orgmem.failures.logs.text import plain

TASK = "\x1e"
"""Starts a line that names the task whose output follows. Alone, it ends that output."""

_NAME = r"@?[A-Za-z_][\w./@-]*+"
# A prefix counts if its task is announced so.
_ANNOUNCED = re.compile(
    rf"^({_NAME}:[\w:.-]+:) cache (?:miss|hit|bypass)|^({_NAME}|\.) ([\w:.-]+)\$ |^({_NAME}:) (?:>|\$) \S+"
    rf"|^> (?:nx run )?({_NAME}:)[\w:.-]+(?: .*)?$",
    re.MULTILINE,
)
# These are plain enough to count where they recur, as they must in a log that has lost its start.
_RECURRING = re.compile(
    rf"^({_NAME}:[A-Za-z][\w:.-]*(?<!:):|[\w.@-]+/[\w./-]+ [a-z][\w:-]*:|[A-Za-z][\w.-]*[-_]\d+ +\|)(?: |$)",
    re.MULTILINE,
)
_CONTAINER = re.compile(r"^([A-Za-z][\w.-]* +\|)(?: |$)", re.MULTILINE)
_HEADING = re.compile(rf"(?:> (?:nx run )?|::group::|##\[group\])({_NAME}:[\w:.-]+)(?: +\[.*\]| --.*)?")
_SIGNS = (
    " cache miss",
    " cache hit",
    " cache bypass",
    "\ncache ",
    "nx run ",
    "Lerna (",
    "lerna ",
    "\nScope: ",
    "Attaching to ",
)
_FEWEST_LINES, _SAMPLED_LINES = 5, 400
_LEVELS = ("debug", "info", "warn", "error", "critical", "fatal", "trace")
# What the wrappers and package managers say themselves. It would differ from the same failure without them.
_ENDED_BADLY = re.compile(
    r"\s*(?:ELIFECYCLE\b|\[ELIFECYCLE\]|Failed$|npm (?:error|ERR!) (?:Lifecycle|code (?:\d|ELIFE)|command failed)"
    r"|ERROR:? +command finished with error|error Command failed with exit)"
)
_CHATTER = re.compile(
    r"\s*(?:cache (?:miss|hit|bypass)|npm (?:error|ERR!) +(?:path|workspace|location|command|in workspace|at location) "
    r"|\S+#\S+: +(?:ERROR|WARNING) |ERROR +(?:run failed|\S+@\S+ \S+: `)|Failed: +\S+#|\[?ERR_PNPM_RECURSIVE"
    r"|Exit status \d|(?:NX|Lerna \(powered by Nx\)) +R|Failed tasks:|lerna (?:ERR!|notice|info)"
    r"|Summary: \d+ fails?, |\S+ exited with code \d|Aborting on container exit)"
)


class Untangler:
    """Takes a log block by block. `failed` gathers the tasks that are said to have failed."""

    def __init__(self) -> None:
        self.failed: set[str] = set()
        self._prefixes: set[str] = set()

    def untangled(self, block: str) -> str:
        """Return a block with each task's lines together and bare, after a line that names it. Other logs stay."""
        lines = block.split("\n")
        is_wrapped = any(sign in block for sign in _SIGNS) or block.startswith("Scope: ")
        looked_at = lines if is_wrapped else lines[:: len(lines) // _SAMPLED_LINES + 1]
        self._prefixes |= _prefixes_in("\n".join(plain(looked_at)), is_wrapped=is_wrapped)
        if not (self._prefixes or is_wrapped):
            return block
        return self._regrouped(plain(lines)) or block

    def _regrouped(self, lines: list[str]) -> str:
        names = "|".join(map(re.escape, sorted(self._prefixes, key=len, reverse=True))) or "(?!)"
        prefixed = re.compile(f"({names})(?: |$)")
        tasks: dict[str, list[str]] = {}
        others: list[str] = []
        place = 0  # among the other lines, of the last line of a task
        headed = ""
        for line in lines:
            prefix, heading = prefixed.match(line), _HEADING.fullmatch(line)
            if heading or line.startswith(("::endgroup::", "##[endgroup]", "##[error]", " NX ", " Lerna (")):
                headed = heading[1] if heading else ""
            task = prefix[1].rstrip(":| ") if prefix else headed
            line = line[prefix.end() :] if prefix else line
            if task and _ENDED_BADLY.match(line):
                self.failed.add(task)
            elif not (heading or _CHATTER.match(line) or _ENDED_BADLY.match(line)):
                (tasks.setdefault(task, []) if task else others).append(line)
                place = len(others) if task else place
        if not tasks:
            return ""
        # What failed comes last, where the end of a build is looked for.
        in_order = sorted(tasks, key=lambda task: task in self.failed)
        grouped = [line for task in in_order for line in (TASK + task, *tasks[task])]
        return "\n".join([*others[:place], *grouped, TASK, *others[place:]])


def by_task(text: str) -> dict[str, str]:
    """Split an untangled log into its tasks' output. What belongs to none is under the empty name."""
    rest, *parts = f"\n{text}".split(f"\n{TASK}")
    found = {"": rest}
    for part in parts:
        task, _, output = part.partition("\n")
        found[task] = f"{found.get(task, '')}\n{output}"
    return found


def _prefixes_in(text: str, *, is_wrapped: bool) -> set[str]:
    found = set()
    if is_wrapped:
        for turbo, package, script, lerna, nx in _ANNOUNCED.findall(text):
            found.add(f"{package} {script}:" if package else turbo or lerna or nx)
    recurring = Counter(_RECURRING.findall(text))
    if "Attaching to " in text:
        found |= set(_CONTAINER.findall(text))
    for prefix, lines in recurring.items():
        # A logger's name recurs too, but leads no empty or indented lines.
        leads_output = prefix.endswith("|") or re.search(rf"(?m)^{re.escape(prefix)}(?: ?$|   )", text)
        if lines >= _FEWEST_LINES and leads_output and not prefix.lower().startswith(_LEVELS):
            found.add(prefix)
    return found
