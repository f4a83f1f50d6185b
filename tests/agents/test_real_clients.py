"""What reaches the model when the real Codex and Gemini CLI run with what `orgmem install` wrote."""

import pytest
import real_clients

pytest.importorskip("mcp")

ROUNDED, CUT = "return round(price * 100)", "return int(price * 100)"
CAREFUL = "return round(price * 100, places)"
FILES = {
    "net.py": "def fetch(url):\n    return get(url)\n",
    "migrate.sh": "echo 'error: the orders table is locked by another migration' >&2\nexit 1\n",
    "bundle.sh": "[ -e mended.txt ] && exit 0\necho 'error: the bundle has no entry named checkout' >&2\nexit 1\n",
}


class Codex:
    name = "codex"

    def shell(self, command, **options):
        return {"name": "exec_command", "args": {"cmd": command, **options}}

    def edit(self, file, old, new):
        patch = f"*** Begin Patch\n*** Update File: {file}\n@@\n-    {old}\n+    {new}\n*** End Patch"
        return {"name": "apply_patch", "input": patch}

    def search(self, query):
        return {"namespace": "mcp__orgmem", "name": "search", "args": {"query": query}}


class Gemini:
    name = "gemini"

    def shell(self, command):
        return {"name": "run_shell_command", "args": {"command": command}}

    def edit(self, file, old, new):
        change = {"file_path": file, "old_string": old, "new_string": new, "instruction": "Change it"}
        return {"name": "replace", "args": change}

    def search(self, query):
        return {"name": "mcp_orgmem_search", "args": {"query": query}}


@pytest.fixture
def converse(project, memory, tmp_path):
    """Run a client in a project that has one lesson for each kind of event."""
    for name, text in FILES.items():
        (project.root / name).write_text(text)
    for line, subject in ((CUT, "Add the cart"), (ROUNDED, "Fix prices that lost a cent")):
        (project.root / "cart.py").write_text(f"def cents(price):\n    {line}\n")
        project.commit(subject)
    memory.add_words("knowledge", "Never deploy on a Friday", {"category": "constraint"})
    memory.add_words("knowledge", "Rotate the webhook signing secret in two steps", {"category": "pattern"})
    memory.add_text("knowledge:\n  concept: Keep TLS checks on\n  guard:\n    pattern: verify=False\n")
    memory.add_text(
        "episode:\n  type: failure\n  event:\n    description: the orders table is locked by another migration\n"
        "  learning:\n    rootCause: The old worker holds it\n"
    )

    def run(client, prompt, calls):
        missing = real_clients.what_is_missing(client.name)
        if missing:
            pytest.skip(missing)
        memory.install(client.name)
        project.commit()
        return real_clients.converse(client.name, project.root, tmp_path / "home", prompt, calls)

    return run


def first_turn_with(text, requests):
    return next((turn for turn, request in enumerate(requests) if text in request), None)


@pytest.mark.parametrize("client", [Codex(), Gemini()], ids=["codex", "gemini"])
def test_each_lesson_reaches_the_model_at_its_moment(client, converse):
    calls = [
        client.shell("sh migrate.sh"),
        client.shell("sh bundle.sh"),
        client.shell("touch mended.txt"),
        client.shell("sh bundle.sh"),
        client.edit("net.py", "return get(url)", "return get(url, verify=False)"),
        client.edit("cart.py", ROUNDED, CAREFUL),
        client.search("why did prices lose a cent"),
    ]
    requests = converse(client, "How do I rotate the webhook signing secret?", calls)
    expected = {
        "Never deploy on a Friday": 0,
        "signing secret in two steps": 0,
        "The old worker holds it": 1,
        "orgmem learn --id": 4,
        "Keep TLS checks on": 5,
        "an earlier fix here": 6,
    }
    assert {text: first_turn_with(text, requests) for text in expected} == expected
    assert requests[7].count("Fix prices that lost a cent") > requests[6].count("Fix prices that lost a cent")


def test_codex_gives_the_whole_output_of_a_command_that_outlives_its_first_wait(converse):
    codex = Codex()
    start = codex.shell("sh migrate.sh; sleep 3; echo see above; exit 1", yield_time_ms=1000)
    wait = {"name": "write_stdin", "args": {"chars": "", "yield_time_ms": 30_000}}
    assert first_turn_with("The old worker holds it", converse(codex, "Go on", [start, wait])) == 2


def test_a_gemini_subagent_does_not_use_up_the_main_agents_lessons(converse):
    gemini = Gemini()
    calls = [
        {"name": "invoke_agent", "args": {"agent_name": "generalist", "prompt": "Migrate"}},
        gemini.shell("sh migrate.sh"),
        {"name": "complete_task", "args": {"result": {"response": "It fails"}}},
        gemini.shell("sh migrate.sh"),
    ]
    told = ["The old worker holds it" in request for request in converse(gemini, "Go on", calls)]
    assert told == [False, False, True, False, True]
