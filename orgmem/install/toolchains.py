"""Guesses for a pipeline: how the project is installed and tested, and where orgmem came from."""

from __future__ import annotations

import json
import re
from importlib import metadata
from pathlib import Path
from typing import NamedTuple


class Toolchain(NamedTuple):
    """`image` is for GitLab; GitHub's runners have all of these tools."""

    command: str = ""
    setup: str = "true"
    image: str = "python:3.12"
    junit: str = ""


_PYTEST = "python -m pytest"
_NODE, _JAVA = "node:22", "maven:3-eclipse-temurin-21"
# The first file that the project has decides.
_BY_FILE = {
    "uv.lock": Toolchain("uv run pytest", "pip install uv && uv sync"),
    "poetry.lock": Toolchain("poetry run pytest", "pip install poetry && poetry install"),
    "pyproject.toml": Toolchain(_PYTEST, "pip install -e '.[test,dev]' pytest"),
    "setup.py": Toolchain(_PYTEST, "pip install -e '.[test,dev]' pytest"),
    "requirements.txt": Toolchain(_PYTEST, "pip install -r requirements.txt pytest"),
    "go.mod": Toolchain("go test ./...", "go mod download", "golang:1"),
    "Cargo.toml": Toolchain("cargo test", "cargo fetch", "rust:1"),
    "pom.xml": Toolchain("mvn -B test", image=_JAVA, junit="**/target/surefire-reports/TEST-*.xml"),
    "gradlew": Toolchain("./gradlew test", image=_JAVA, junit="**/build/test-results/**/*.xml"),
    "pnpm-lock.yaml": Toolchain("pnpm test", "corepack enable && pnpm install --frozen-lockfile", _NODE),
    "yarn.lock": Toolchain("yarn test", "corepack enable && yarn install", _NODE),
    "package-lock.json": Toolchain("npm test", "npm ci", _NODE),
    "package.json": Toolchain("npm test", "npm install", _NODE),
    "pytest.ini": Toolchain(_PYTEST, "pip install pytest"),
    "Makefile": Toolchain("make test"),
}


def guess_toolchain(project: Path) -> Toolchain:
    return next((toolchain for name, toolchain in _BY_FILE.items() if (project / name).is_file()), Toolchain())


def own_source() -> str:
    """Return the requirement that installs this very copy, if pip took it from a git URL that needs no credentials.

    It is never the bare name, which may be a stranger's on PyPI.
    """
    try:
        origin = json.loads(metadata.distribution("orgmem").read_text("direct_url.json") or "{}")
        url, vcs = origin["url"], origin["vcs_info"]
        if vcs["vcs"] != "git" or not re.fullmatch(r"https://[^@?$\s]+", url):
            return ""
        folder = f"#subdirectory={origin['subdirectory']}" if "subdirectory" in origin else ""
        return f"git+{url}@{vcs['commit_id']}{folder}"
    except (metadata.PackageNotFoundError, KeyError, TypeError, ValueError):
        return ""
