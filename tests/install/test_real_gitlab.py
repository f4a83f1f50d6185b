"""The GitLab pipeline, run by gitlab-ci-local with a shell runner and no network."""

import re
import shutil
import subprocess
import zipfile
from pathlib import Path

import pytest
import real_clients
from project import Project

MISSING = real_clients.what_is_missing("gitlab-ci-local") or ("" if shutil.which("rsync") else "needs rsync")
pytestmark = pytest.mark.skipif(bool(MISSING), reason=MISSING)

FAILING = "sh -c 'echo error: the bundle has no entry named checkout; exit 1'"


def empty_wheel(folder):
    """Something for the jobs to install offline. The orgmem under test is on their PATH already."""
    wheel = folder / "nothing-1-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        archive.writestr("nothing-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: nothing\nVersion: 1\n")
        archive.writestr("nothing-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        archive.writestr("nothing-1.dist-info/RECORD", "")
    return wheel


def test_a_red_pipeline_pushes_its_failure_for_review_and_leaves_nothing_behind(project, memory, tmp_path):
    memory.install("gitlab", command=FAILING, source=str(empty_wheel(tmp_path)))
    pipeline = project.root / ".gitlab/orgmem.gitlab-ci.yml"
    (runner_files := tmp_path / "runner").mkdir()
    pipeline.write_text(pipeline.read_text().replace("/tmp/orgmem-", f"{runner_files}/orgmem-"))
    project.commit()
    remote = Project(tmp_path / "remote.git")
    project.git("clone", "-q", "--bare", ".", str(remote.root))
    project.git("remote", "add", "origin", str(remote.root))
    project.git("config", "--global", f"url.{remote.root}.insteadOf", "https://orgmem:made-up@gitlab.invalid/app.git")
    variables = {
        "GITLAB_CI": "true",
        "CI_REPOSITORY_URL": remote.root,
        "CI_PROJECT_DIR": project.root,
        "CI_PROJECT_URL": "https://gitlab.invalid/app",
        "PIP_NO_INDEX": "1",
    }

    def run(job, **own):
        options = [f"--variable={name}={value}" for name, value in (variables | own).items()]
        command = [*real_clients.ISOLATED, real_clients.program("gitlab-ci-local"), "--force-shell-executor"]
        env = real_clients.environment(tmp_path / "home")
        done = subprocess.run([*command, *options, job], cwd=project.root, env=env, capture_output=True, text=True)
        return done.returncode, re.sub(r"\x1b\[[\d;]*m", "", done.stdout + done.stderr)

    code, said = run("orgmem-test")
    assert (code, "New: recorded as" in said) == (1, True), said
    code, said = run("orgmem-feedback", ORGMEM_PUSH_TOKEN="made-up")
    assert (code, "Pushed 1 file" in said) == (0, True), said
    assert "no entry named checkout" in remote.git("log", "-p", "main..orgmem/review")
    assert list(Path(runner_files).iterdir()) == []
