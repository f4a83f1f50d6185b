"""Each hook event, in a new process, against a cold `orgmem query` for the same words.

python bench/hook_speed.py PROJECT "A PROMPT THAT SOME RECORD ANSWERS"

The project must be indexed; `scale.py` leaves such ones behind. Three records are added for the run, and removed.
"""

import argparse
import json
import os
import subprocess
import time
import uuid
from pathlib import Path
from statistics import median
from typing import Any

from timing import ORGMEM

from orgmem import Memory

ERROR = 'could not obtain lock on relation "orders"'
RECORDS = {
    "kn-bench-pinned": ("Never deploy on a Friday", {"pinned": True}),
    "kn-bench-guard": ("Never switch off TLS checks", {"paths": ["src/**"], "guard": {"pattern": "verify=False"}}),
    "kn-bench-error": (f"Stop the old worker before migrating\nOtherwise: {ERROR}", {}),
}


def events(prompt: str) -> dict[str, dict[str, Any]]:
    def tool(name: str, **given: str) -> dict[str, Any]:
        return {"hook_event_name": "PostToolUse", "tool_name": name, "tool_input": given}

    failure = {"hook_event_name": "PostToolUseFailure", "error": f"Exit code 1\nERROR: {ERROR}"}
    return {
        "prompt": {"hook_event_name": "UserPromptSubmit", "prompt": prompt},
        "read, no lesson": tool("Read", file_path="README.md"),
        "read, a lesson": tool("Read", file_path="src/app.py"),
        "write, a guard": tool("Write", file_path="src/app.py", content="get(url, verify=False)\n"),
        "command fails": tool("Bash", command="./migrate") | failure,
        "command passes": tool("Bash", command="ls"),
        "session start": {"hook_event_name": "SessionStart", "source": "startup"},
    }


def children_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


def measure(project: Path, arguments: list[str], event: dict[str, Any]) -> tuple[float, float, bool]:
    """Seconds on the clock and on the processor, and whether it spoke. A new session has been told nothing."""
    given = json.dumps(event | {"session_id": str(uuid.uuid4()), "cwd": str(project)}).encode()
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    started, before = time.perf_counter(), children_seconds()
    done = subprocess.run([ORGMEM, *arguments], cwd=project, input=given, env=env, capture_output=True, check=True)
    return time.perf_counter() - started, children_seconds() - before, bool(done.stdout)


def compare(project: Path, prompt: str, rounds: int) -> None:
    commands = {"query": (["query", prompt], {})} | {name: (["hook"], event) for name, event in events(prompt).items()}
    turns = [{name: measure(project, *command) for name, command in commands.items()} for _ in range(rounds + 2)][2:]
    clock = {name: median(turn[name][0] for turn in turns) for name in commands}
    # A mean, since the system counts processor time in coarse ticks.
    processor = {name: sum(turn[name][1] for turn in turns) / rounds for name in commands}
    print(f"{'':<16}{'median':>9}{'/ query':>9}{'CPU':>9}{'/ query':>9}  spoke")
    for name in commands:
        figures = "".join(f"{of[name] * 1000:6.0f} ms{of[name] / of['query']:9.2f}" for of in (clock, processor))
        print(f"{name:<16}{figures}  {sum(turn[name][2] for turn in turns)} of {rounds}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("prompt")
    parser.add_argument("--rounds", type=int, default=21)
    arguments = parser.parse_args()
    memory = Memory.open(arguments.project, search_parents=False)
    try:
        for id, (text, fields) in RECORDS.items():
            memory.add_words("knowledge", text, fields | {"id": id})
        memory.query(arguments.prompt)
        print(f"{len(memory.ids()):,} records")
        memory.close()
        compare(memory.root, arguments.prompt, arguments.rounds)
    finally:
        for id in RECORDS:
            memory.delete(id)
        memory.close()


if __name__ == "__main__":
    main()
