"""`orgmem install` for Codex, Gemini CLI, Cursor and Copilot."""

import json
import tomllib

import pytest

from orgmem.install.agents import AGENTS, agent_status

OWN_JSON = """\
// Ours
{
  "version": 1,
  "hooks": {"Stop": [{"command": "ours"}] /* one, so far */},
  "mcpServers": {
    "wiki": {"url": "https://example.com//mcp"} // the wiki, "quoted"
  }
}
"""
OWN_TOML = '# Ours\nmodel = "any"\n\n[mcp_servers.wiki]\ncommand = "wiki" # kept'


@pytest.mark.parametrize("name", AGENTS)
def test_it_can_be_repeated_and_removed_and_doctor_sees_it(project, name):
    assert {file["action"] for file in project.json("install", name)["files"]} == {"created"}
    assert {file["action"] for file in project.json("install", name)["files"]} == {"unchanged"}
    lines = project.run("doctor", code=None).stdout.splitlines()
    assert any(name in line and "hooks, MCP server" in line for line in lines)
    project.run("install", name, "--remove")
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize("name", AGENTS)
def test_entries_and_comments_are_kept(project, name):
    files = {project.root / path for path in (AGENTS[name].hooks_file, AGENTS[name].servers_file)}
    for file in files:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(OWN_TOML if file.suffix == ".toml" else OWN_JSON)
    project.commit()
    project.run("install", name)
    assert agent_status(project.root, name) == {"hooks": True, "MCP server": True}
    project.run("install", name, "--remove")
    assert project.git("diff") == ""


@pytest.mark.parametrize("text", ["model = ", 'mcp_servers = {wiki = {command = "wiki"}}'])
def test_a_file_that_cannot_be_extended_changes_nothing(project, text):
    (project.root / ".codex").mkdir()
    (project.root / ".codex/config.toml").write_text(text)
    project.commit()
    done = project.run("install", "codex", code=None)
    assert done.returncode
    assert ".codex/config.toml" in done.stderr
    assert project.git("status", "--porcelain") == ""


@pytest.mark.parametrize("order", [("claude", "copilot"), ("copilot", "claude")])
def test_a_shared_server_stays_until_both_agents_are_removed(project, order):
    for name in order:
        project.run("install", name)
    for name in order:
        assert (project.root / ".mcp.json").exists()
        project.run("install", name, "--remove")
    assert project.git("status", "--porcelain") == ""


def test_installing_again_renews_what_an_earlier_release_wrote(project):
    (project.root / ".codex").mkdir()
    section = '# >>> orgmem >>>\n[mcp_servers.orgmem]\ncommand = "orgmem"\nargs = ["mcp"]\n# <<< orgmem <<<\n'
    (project.root / ".codex/config.toml").write_text(section)
    (project.root / ".gemini").mkdir()
    handler = {"type": "command", "command": "my-wrapper orgmem hook --agent gemini"}
    group = {"matcher": "read_file|write_file|replace|run_shell_command", "hooks": [handler]}
    (project.root / ".gemini/settings.json").write_text(json.dumps({"hooks": {"AfterTool": [group]}}))
    project.run("install", "codex")
    project.run("install", "gemini")
    server = tomllib.loads((project.root / ".codex/config.toml").read_text())["mcp_servers"]["orgmem"]
    assert {"ORGMEM_MODEL", "HF_HOME", "HTTPS_PROXY"} < set(server["env_vars"])
    [renewed] = json.loads((project.root / ".gemini/settings.json").read_text())["hooks"]["AfterTool"]
    assert renewed == {"matcher": f"{group['matcher']}|invoke_agent", "hooks": [handler]}


def test_doctor_says_that_gemini_has_no_hooks_in_a_subfolder(project):
    project.run("install", "gemini")
    (project.root / "src").mkdir()
    assert "subfolder" not in project.run("doctor").stdout
    assert "subfolder" in project.run("doctor", cwd=project.root / "src").stdout
