"""Finding the examples in a page of the manual, and running them in a project that has what they name."""

import importlib.util
import re
import shlex
import sys
from datetime import UTC, datetime
from typing import NamedTuple

from markdown_it import MarkdownIt
from typer.main import get_command

from orgmem.cli.main import build_app

# These wait for a person, a client or a server. Their features' tests run them.
_ONLY_PARSED = re.compile(r"^(serve|watch|mcp|org|inbox review)\b| --(org|repository)\b")
_FILES = {
    "docs/cache.md": "# The cache\n\nIt is cleared on each deploy.\n",
    "notes/failover.md": "# Failover\n\n1. Promote the replica\n2. Move the traffic\n",
    "CLAUDE.md": "- Never commit generated files to the repository.\n",
    "record.yaml": "knowledge:\n  concept: Pin every dependency\n",
    "report.py": "import yml\n",
    "build.log": "error: linker not found\n",
    "event.json": '{"outcome": "success"}',
}
RECORD = "kn-20260219-001"


class Example(NamedTuple):
    """The words after `orgmem`, and the output that the page shows. An `sh` block shows none."""

    words: list[str]
    shown: str | None

    @property
    def waits(self):
        return bool(_ONLY_PARSED.search(" ".join(self.words)))


def blocks(text, language):
    return [token.content for token in MarkdownIt().parse(text) if token.info == language]


def examples_in(text):
    for block in MarkdownIt().parse(text):
        content = block.content.replace("\\\n", " ")
        steps = []
        if block.info == "sh":
            steps = [(line, None) for line in content.splitlines()]
        elif block.info == "console":
            steps = re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", content)
        for line, shown in steps:
            found = re.search(r"(?:^|&& |\| )orgmem (.*?)(?: &)?$", line)
            if found:
                yield Example(shlex.split(found[1], comments=True), shown)


def furnish(project, memory, clock):
    """Give the project the files, records and history that the examples name."""
    for name, text in _FILES.items():
        (project.root / name).parent.mkdir(exist_ok=True)
        (project.root / name).write_text(text)
    (project.root / "incidents.csv").write_text("Title,Date\n디스크가 가득 찼다,2026-01-05\n", encoding="cp949")
    clock.now = datetime.now(UTC)  # the commands show ages by the real clock
    memory.add_words("knowledge", "Keep secrets in one place", {"id": RECORD, "lastValidated": clock.now.isoformat()})
    memory.sessions.append("release", "Always tag before you publish.")
    for number in range(4):
        memory.update(RECORD, {"definition": f"Use the vault, version {number + 1}."})
        project.commit()
    project.git("update-ref", "refs/remotes/origin/main", "HEAD")


def add_procedures(text, memory):
    for block in blocks(text, "yaml"):
        if block.startswith("procedure:"):
            memory.add_text(block)


def parse(example):
    """Raise a usage error unless the command takes these arguments."""
    words = list(example.words)
    command = get_command(build_app(words[0]))
    while hasattr(command, "commands"):
        command = command.commands[words.pop(0)]
    command.make_context("orgmem", words)


def run(project, example):
    """Run an example, check its exit code, and return what it printed, results first."""
    stand_ins = {"python": sys.executable, "$GITHUB_EVENT_PATH": "event.json", "ID": RECORD}
    words = [stand_ins.get(word, word) for word in example.words]
    if words[0] == "capture":
        words = [*words[: words.index("--") + 1], sys.executable, "report.py"] if "pytest" in words else words
    piped = project.git("show", "HEAD") if "--diff-file" in words else "Piped text\n"
    done = project.run(*words, input=piped, code=1 if words[0] == "capture" else 0)
    printed = done.stdout + done.stderr
    if not importlib.util.find_spec("mcp"):  # the manual tells the reader to install that extra first
        printed = re.sub(r"(?m)^The server needs an extra\..*\n", "", printed)
    return printed
