"""A command imports only what it uses. Each module named here would cost a query 30 ms to 5 s."""

import re
import subprocess
import sys

import pytest

pytestmark = pytest.mark.process

NEVER = {"torch", "sentence_transformers", "transformers", "huggingface_hub", "watchdog", "dateutil", "markdown_it"}


def imported(project, *arguments):
    report = project.run(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    return set(re.findall(r"^import time:.*\| +(\w+)", report, re.MULTILINE))


def test_a_hybrid_query_loads_no_parser_validator_or_hub_client(model, project):
    project.run("add", "episode", "The certificate expired")
    project.run("reindex")
    modules = imported(project, "query", "证书过期")
    assert {"numpy", "tokenizers", "whoosh"} <= modules
    assert not modules & (NEVER | {"pydantic", "ruamel"})
    assert "rich.console" not in project.run("query", "证书过期", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr


def test_add_loads_nothing_for_searching(model, project):
    modules = imported(project, "add", "episode", "The certificate expired")
    assert {"pydantic", "ruamel"} <= modules
    assert not modules & (NEVER | {"numpy", "tokenizers", "whoosh", "rich"})


def test_version_loads_almost_nothing(folder):
    assert not imported(folder, "--version") & (NEVER | {"numpy", "pydantic", "ruamel", "whoosh"})


def test_counting_a_query_starts_no_program_after_the_first_time(project, tmp_path):
    project.run("add", "episode", "The certificate expired")
    project.run("kv", "set", "limit", "3", "--namespace", "preferences")
    project.commit()
    project.run("query", "certificate")
    trace = tmp_path / "git-trace"
    report = project.run("query", "certificate", env={"GIT_TRACE": str(trace), "PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert not trace.exists()
    assert "orgmem.personal.query_history" in report
    assert not re.findall(r"orgmem\.(?:inbox|personal\.sessions|agents|upkeep)|pydantic|ruamel", report)
    assert project.json("query", "--history")["queries"][0]["times"] == 2
    assert project.git("status", "--porcelain") == ""


def test_nothing_is_imported_before_the_command_is_ready_for_ctrl_c():
    script = "import os, sys; had = {*sys.modules}; import orgmem.cli.entry; print(*sorted(sys.modules.keys() - had))"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert loaded.split() == ["orgmem", "orgmem.cli", "orgmem.cli.entry"]
