"""GitLab: the variables of a CI job."""

from __future__ import annotations

import os

from orgmem.forges.comments import Thread

NAME, MARKER = "gitlab-ci", "GITLAB_CI"


def job_fields() -> dict[str, str]:
    def variable(*names: str) -> str:
        return next(filter(None, (os.environ.get(f"CI_{name}") for name in names)), "")

    return {
        "job": variable("JOB_NAME"),
        "commit": variable("MERGE_REQUEST_SOURCE_BRANCH_SHA", "COMMIT_SHA"),
        "branch": variable("MERGE_REQUEST_SOURCE_BRANCH_NAME", "COMMIT_BRANCH", "COMMIT_REF_NAME"),
        "url": variable("JOB_URL", "PIPELINE_URL"),
        "environment": variable("ENVIRONMENT_NAME"),
    }


def request_thread() -> Thread | None:
    """Return the merge request's comments.

    A branch's pipeline answers on the first of the branch's open requests in this project.
    """

    def variable(name: str) -> str:
        return os.environ.get(f"CI_{name}", "")

    opened = (request.rpartition("!") for request in variable("OPEN_MERGE_REQUESTS").split(","))
    here = (number for path, _, number in opened if path == variable("PROJECT_PATH"))
    number = variable("MERGE_REQUEST_IID") or next(here, "")
    project = variable("MERGE_REQUEST_PROJECT_ID") or variable("PROJECT_ID")
    if not (variable("API_V4_URL") and project and number):
        return None
    notes = f"/projects/{project}/merge_requests/{number}/notes"
    return Thread(
        variable("API_V4_URL"),
        comments=notes,
        comment=notes,
        update_method="PUT",
        author=("author", "username"),
        needs="the scope `api` and the role Reporter",
        query={"sort": "asc"},
        authority=variable("SERVER_TLS_CA_FILE"),
    )
