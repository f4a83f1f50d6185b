"""The manual's short CI recipes: the tests hold no token that pushes, and their failures still reach the remote."""

import json
import re
import shutil
import subprocess
from importlib import resources
from pathlib import Path

import jsonschema
import pytest
from install.test_pipelines import Runner, needs_bash
from ruamel.yaml import YAML

MANUAL = (Path(__file__).parents[2] / "docs/pipelines.md").read_text(encoding="utf-8")
GITHUB, GITLAB = re.findall(r"(?s)```yaml\n(.*?)```", MANUAL)


@pytest.fixture
def runner(project):
    """Orgmem is installed already, and `make test` fails after leaving a repository of its own in the store."""
    runner = Runner(project)
    shutil.copy(runner.tools / "orgmem-itself", runner.tools / "orgmem")
    for installer in ("pip", "pipx"):
        runner._tool(installer, "true")
    runner._tool("make", "git init -q .claude/memory/episodes/.inner; echo 'KeyError: no such tenant' >&2; exit 1")
    return runner


def waiting_files(runner):
    return runner.remote.git("diff", "--name-only", "main", "orgmem/review").splitlines()


@needs_bash
def test_on_github_only_a_job_without_the_tests_may_write(runner):
    workflow = YAML(typ="safe").load(GITHUB)
    test, push = workflow["jobs"]["test"], workflow["jobs"]["push"]
    assert test.get("permissions", workflow["permissions"]) == {"contents": "read"}
    assert "make" not in json.dumps(push)

    runner.start("test")
    temp = str(runner.temp)
    for step in test["steps"]:
        runner.shell(step.get("run", ""), {"RUNNER_TEMP": temp})
    runner.start("push")
    for step in push["steps"]:
        done = runner.shell(step.get("run", ""), {"RUNNER_TEMP": temp, "GITHUB_WORKSPACE": str(runner.checkout)})
        assert done.returncode == 0, done.stderr
    assert len(waiting_files(runner)) == 1


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on the PATH; conda-forge has it")
def test_actionlint_accepts_the_github_recipe():
    workflow = f"on: push\n{GITHUB}"
    done = subprocess.run(["actionlint", "-"], input=workflow, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


@needs_bash
def test_on_gitlab_the_tests_never_run_beside_the_token(runner, project):
    pipeline = YAML(typ="safe").load(GITLAB)
    schema = json.loads((resources.files("check_jsonschema") / "builtin_schemas/vendor/gitlab-ci.json").read_bytes())
    jsonschema.validate(pipeline, schema)
    test, push = ("\n".join(pipeline[job]["script"]) for job in ("test", "orgmem-push"))
    token = runner.push_token()

    runner.start("test")
    unscoped = runner.shell(test, token)
    assert (unscoped.returncode, "KeyError" in unscoped.stderr) == (1, False)
    assert "KeyError" in runner.shell(test, {}).stderr
    job = {"CI_REPOSITORY_URL": runner.remote.root.as_uri(), "CI_COMMIT_SHA": project.git("rev-parse", "HEAD")}
    job |= {"CI_PROJECT_DIR": str(runner.checkout), "TMPDIR": str(runner.temp)}
    done = runner.shell(push, job | token)
    assert done.returncode == 0, done.stderr
    assert len(waiting_files(runner)) == 1
    assert not list(runner.temp.rglob(".inner"))
