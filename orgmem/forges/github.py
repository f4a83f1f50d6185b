"""GitHub: the variables of an Actions job, and the payloads of its events."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from typing import Any

from orgmem.errors import InvalidRecordError
from orgmem.forges.comments import Thread
from orgmem.forges.payloads import Data, Said, outcome_of, read_payload

NAME, MARKER = "github-actions", "GITHUB_ACTIONS"


def job_fields() -> dict[str, str]:
    def variable(name: str) -> str:
        return os.environ.get(f"GITHUB_{name}", "")

    fields = {
        "job": " / ".join(filter(None, [variable("WORKFLOW"), variable("JOB")])),
        "commit": variable("SHA"),
        "branch": variable("HEAD_REF") or variable("REF_NAME") or variable("REF").removeprefix("refs/heads/"),
    }
    if variable("REPOSITORY") and variable("RUN_ID"):
        server = variable("SERVER_URL") or "https://github.com"
        fields["url"] = f"{server}/{variable('REPOSITORY')}/actions/runs/{variable('RUN_ID')}"
    if variable("EVENT_PATH") and variable("EVENT_NAME").startswith(("pull_request", "workflow_run")):
        # Here the variables name a trial merge, or the default branch, and not the commit that was tested.
        with suppress(InvalidRecordError):
            said = understand(Data(read_payload(variable("EVENT_PATH"))))
            fields |= {name: said.fields[name] for name in ("commit", "branch") if said and said.fields.get(name)}
    return fields


def request_thread() -> Thread | None:
    api, repository, ref = (os.environ.get(f"GITHUB_{name}", "") for name in ("API_URL", "REPOSITORY", "REF"))
    pull = re.fullmatch(r"refs/pull/(\d+)/\w+", ref)
    if not (api and repository and pull):
        return None
    issues = f"/repos/{repository}/issues"
    return Thread(
        api,
        comments=f"{issues}/{pull[1]}/comments",
        comment=f"{issues}/comments",
        update_method="PATCH",
        author=("user", "login"),
        needs="the permission `pull-requests: write`",
        job_user="github-actions[bot]",
    )


def understand(payload: Data) -> Said | None:
    """Return what a payload says, or none if this is none of GitHub's payloads."""
    for key, read in _READERS.items():
        if (payload / key).is_object:
            return read(payload, payload / key)
    return _push(payload) if "after" in payload and "ref" in payload else None


def _with_state(state: str, fields: dict[str, Any], *also: str) -> Said:
    outcome = outcome_of(state)
    return Said(fields | {"outcome": outcome}, also, "" if outcome else state)


def _ci_run(payload: Data, run: Data) -> Said:
    job = " / ".join(filter(None, [run.text("workflow_name"), run.text("name") or (payload / "workflow").text("name")]))
    steps = [step.text("name") for step in (run / "steps").items() if outcome_of(step.text("conclusion")) == "failure"]
    fields = {
        "job": job,
        "commit": run.text("head_sha"),
        "branch": run.text("head_branch") or (run / "check_suite").text("head_branch"),
        "url": run.text("html_url"),
        "description": f"{job} failed at: {', '.join(steps)}" if steps else (run / "output").text("title"),
    }
    return _with_state(run.text("conclusion", "status"), fields)


def _deployment(payload: Data, status: Data) -> Said:
    deployment = payload / "deployment"
    environment = status.text("environment") or deployment.text("environment")
    fields = {
        "job": f"deploy {environment}".strip(),
        "commit": deployment.text("sha"),
        "branch": deployment.text("ref"),
        "environment": environment,
        "url": status.text("log_url", "target_url"),
        "description": status.text("description") or deployment.text("description"),
    }
    return _with_state(status.text("state"), fields, "deployment")


def _pull_request(payload: Data, pull: Data) -> Said:
    head = pull / "head"
    fields = {"commit": head.text("sha"), "branch": head.text("ref"), "url": pull.text("html_url")}
    merged = payload.text("action") == "closed" and pull.text("merged")
    return Said(fields | {"description": pull.text("title")}, ("merge",) if merged else ())


def _push(payload: Data) -> Said:
    commits = (payload / "commits").items()
    return Said(
        {
            "commit": payload.text("after").strip("0") and payload.text("after"),
            "branch": payload.text("ref").removeprefix("refs/heads/"),
            "description": (payload / "head_commit").text("message").partition("\n")[0],
            "paths": [path for commit in commits for key in ("added", "modified") for path in (commit / key).words()],
        }
    )


_READERS = {
    "deployment_status": _deployment,
    "workflow_job": _ci_run,
    "check_run": _ci_run,
    "workflow_run": _ci_run,
    "pull_request": _pull_request,
    "deployment": _deployment,
}
