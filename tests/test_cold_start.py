"""A command imports only what it uses. Each module named here would cost a query 30 ms to 5 s."""

import re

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
