"""Which CI system this process runs in, if any, and what it says."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from typing import Any

from orgmem.forges import github, gitlab
from orgmem.forges.comments import Thread
from orgmem.forges.markers import is_on
from orgmem.forges.payloads import Data, Said, plain_fields

_FORGES = (github, gitlab)


def ci_system() -> str:
    """Return the name of the forge whose job this is. Empty on any other CI system, and outside CI."""
    return next((forge.NAME for forge in _FORGES if is_on(forge.MARKER)), "")


def ci_fields() -> dict[str, str]:
    """Return `ProjectEvent`'s fields as the CI system gives them."""
    fields: dict[str, str] = next((forge.job_fields() for forge in _FORGES if is_on(forge.MARKER)), {})
    job, leg = os.environ.get("ORGMEM_JOB") or fields.get("job", ""), _matrix_values()
    return fields | {"job": f"{job} ({leg})".strip() if leg else job}


def request_thread() -> Thread | None:
    """Return the comments of the pull or merge request that this job is for, if any."""
    return next((forge.request_thread() for forge in _FORGES if is_on(forge.MARKER)), None)


def understand(payload: Mapping[str, Any]) -> Said:
    return github.understand(Data(payload)) or plain_fields(Data(payload))


def _matrix_values() -> str:
    """Return the values of a matrix's leg.

    GitHub gives the legs of a matrix one name, so the workflow passes `toJSON(matrix)`, which may be `null`.
    """
    text = os.environ.get("ORGMEM_MATRIX", "").strip()
    try:
        matrix = json.loads(text)
    except ValueError:
        return text
    values = [value for _, value in sorted(matrix.items())] if isinstance(matrix, dict) else filter(None, [matrix])
    return ", ".join(value if isinstance(value, str) else json.dumps(value, sort_keys=True) for value in values)


def ci_leg() -> str:
    """Return the runner's system and processor, which tell the legs of a matrix apart where the job's name does not."""
    names = ("RUNNER_OS", "RUNNER_ARCH", "CI_RUNNER_EXECUTABLE_ARCH") if ci_system() else ()
    return " ".join(filter(None, map(os.environ.get, names)))
