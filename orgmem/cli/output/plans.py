"""A procedure as text that hides nothing, since people approve commands by reading it."""

import re

from orgmem.procedures.guide import Plan, Task

# Printable by Unicode's categories, yet drawn as nothing: fillers, variation selectors and the blank Braille cell.
_BLANK = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\U000e0100-\U000e01ef]")
# Padding could push part of a command off the screen.
_WIDE_GAP = re.compile(" {41,}")
_TALL_GAP = re.compile(r"\n(?: *\n){3,}")
_NOTE_NAMES = {"estimatedTime": "time", "condition": "when"}


def visible(line: str) -> str:
    """Return one line, with each character that would not show as itself spelt out."""
    spelt = (char if char.isprintable() and not _BLANK.match(char) else f"<U+{ord(char):04X}>" for char in line)
    return _WIDE_GAP.sub(lambda gap: f"<{len(gap[0])} spaces>", "".join(spelt))


def heading(plan: Plan) -> str:
    return f"{plan.id}: {visible(plan.name)}"


def task_text(task: Task, result: str = "") -> str:
    label = task.label.capitalize() + (f" ({result})" if result else "")
    notes = (_block(f"  {_NOTE_NAMES.get(name, name)}: ", text) for name, text in task.notes)
    return "\n".join([_block(f"{label}: ", task.action), *notes])


def command_text(command: str, role: str = "") -> str:
    return _block(f"  {role}$ ", command)


def plan_text(plan: Plan, results: tuple[str, ...] = ()) -> str:
    lines, finished = [heading(plan)], dict(zip(plan.tasks, results, strict=False))
    for task in plan.every_task:
        lines.append(task_text(task, finished.get(task, "")))
        lines += [command_text(text, role) for role, text in (("run   ", task.run), ("check ", task.check)) if text]
    return "\n".join(lines)


def _block(lead: str, text: str) -> str:
    """Return a text of several lines for a plan. Later lines get a margin, so that none can pass for another step."""
    text = _TALL_GAP.sub(lambda gap: "\n<{} blank lines>\n".format(gap[0].count("\n") - 1), text.rstrip("\n"))
    return lead + f"\n{' ' * (len(lead) - 2)}| ".join(map(visible, text.split("\n")))
