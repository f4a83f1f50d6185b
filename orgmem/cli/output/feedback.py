"""Sending advice to a pull or merge request. Nothing that goes wrong here fails the build."""

import json
import os
import sys
from pathlib import Path

from orgmem import Advice, ConflictError, StoreError
from orgmem.cli.output import terminal
from orgmem.cli.output.events import append_summary
from orgmem.forges import github
from orgmem.forges.ci import ci_system
from orgmem.forges.comments import CommentError
from orgmem.forges.feedback import Feedback
from orgmem.forges.verdicts import read_verdicts
from orgmem.reporting import count
from orgmem.store.named_files import write_named_file


def annotate(advice: Advice, project: Path) -> None:
    # The runner reads both streams, and stdout may be JSON.
    for command in Feedback(advice, project).workflow_commands():
        print(terminal.harmless(command), file=sys.stderr)


def write_code_quality(advice: Advice, project: Path, file: str) -> None:
    report = json.dumps(Feedback(advice, project).code_quality())
    try:
        write_named_file(project, Path(file), report.encode())
    except ConflictError as error:
        _warn(f"{error} Choose another name, or delete it.")
    except StoreError as error:
        _warn(str(error))


def comment(advice: Advice, project: Path, budget: int) -> None:
    folder = os.environ.get("ORGMEM_VERDICTS")
    verdicts, left_out = read_verdicts(Path(folder)) if folder else ([], [])
    if left_out:
        _warn(f"Left out {count(len(left_out), 'file')} in ORGMEM_VERDICTS, such as {left_out[0]}.")
    feedback = Feedback(advice, project, verdicts)
    text = feedback.markdown(budget)
    if text:
        append_summary(text)
    token = os.environ.get("ORGMEM_COMMENT_TOKEN", "").strip()
    if not token:
        terminal.note("No comment was written, because ORGMEM_COMMENT_TOKEN is not set.")
        return
    try:
        outcome = feedback.comment(token, budget)
        terminal.note("There is nothing to comment on." if outcome == "absent" else f"Comment {outcome}.")
    except CommentError as error:
        _warn(f"No comment was written. {error}")


def _warn(text: str) -> None:
    if ci_system() == github.NAME:  # few people open the log of a green job
        line = terminal.defused(terminal.harmless(" ".join(text.split())))
        print(f"::warning title=orgmem::{line.replace('%', '%25')}", file=sys.stderr)
    else:
        terminal.warn(text)
