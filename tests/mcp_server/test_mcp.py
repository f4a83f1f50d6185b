"""Through the SDK's client: the real command over stdio, and the server in this process where only tools matter."""

import json
import os
import subprocess
import sys
from contextlib import asynccontextmanager

import pytest

from orgmem import Memory, OrgmemError
from orgmem.extras import require_extra

mcp = pytest.importorskip("mcp")
anyio = pytest.importorskip("anyio")
pytestmark = pytest.mark.anyio

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
RULE = """
    knowledge:
      id: kn-pool  # agreed in March
      category: constraint
      concept: Close every database connection
      definition: The pool holds only ten.
      paths: [src/db/**]
      guard: 'connect\\('
      source: the platform team
"""
DEPLOY = """
    procedure:
      id: pr-deploy
      name: Deploy
      trigger: {type: automatic}
      steps:
        - {action: Ship it, run: echo shipped}
"""


@pytest.fixture
def anyio_backend():
    return "asyncio"


class Agent:
    def __init__(self, client):
        self.client = client

    async def __call__(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content
        assert json.loads(result.content[0].text) == result.structured_content
        return result.structured_content

    async def ids(self, tool, **arguments):
        return [record["id"] for record in (await self(tool, **arguments))["advice" if tool == "advise" else "records"]]

    async def refused(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error, result.structured_content
        return result.content[0].text


@asynccontextmanager
async def connect(cwd, *arguments, mode="legacy", **env):
    inherited = {name: value for name, value in os.environ.items() if name != "CLAUDE_PROJECT_DIR"}
    command = mcp.StdioServerParameters(
        command=sys.executable, args=["-m", "orgmem", "mcp", *arguments], cwd=cwd, env=inherited | env
    )
    async with mcp.Client(command, mode=mode) as client:
        yield Agent(client)


@asynccontextmanager
async def connect_here(root):
    from orgmem.mcp_server.server import create_server
    from orgmem.mcp_server.session import Session

    session = Session(str(root))
    with session.memory:
        async with mcp.Client(create_server(session)) as client:
            yield Agent(client)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_every_tool_and_parallel_calls_in_each_protocol_mode(project, memory, mode):
    project.write("semantic/constraints/kn-pool.yaml", RULE)
    async with connect(project.root, mode=mode) as agent:
        assert (agent.client.protocol_version >= "2026") == (mode == "auto")
        tools = {tool.name: tool for tool in (await agent.client.list_tools()).tools}
        assert list(tools) == ["search", "why", "get", "related", "advise", "remember", "update", "feedback"]
        assert [name for name, tool in tools.items() if tool.annotations.read_only_hint] == list(tools)[:5]
        assert [name for name, tool in tools.items() if tool.annotations.destructive_hint] == ["update"]
        assert all(tool.output_schema and 100 < len(tool.description) < 2000 for tool in tools.values())

        project.commit()
        assert await agent.ids("search", query="database connection") == ["kn-pool"]
        assert await agent.ids("advise", paths=[str(project.root / "src/db/a.py")]) == ["kn-pool"]
        assert (await agent("get", id="kn-po"))["record"]["definition"] == "The pool holds only ten."
        assert await agent.ids("related", id="kn-pool") == []
        assert project.git("status", "--porcelain") == ""

        added = await agent("remember", kind="episode", text="连接池耗尽", subtype="failure", related=["kn-pool"])
        assert await agent.ids("related", id="kn-pool") == [added["id"]]
        await agent("update", id=added["id"], rootCause="A leak")
        found = (await agent("search", query="连接池"))["records"][0]
        assert (found["lesson"], found["source"], found["subtype"]) == (["Cause: A leak"], "agent", "failure")
        assert (await agent("feedback", id="kn-pool", verdict="helped"))["confidence"] > 0.8

        written = {}

        async def write(n):
            written[n] = await agent("remember", kind="episode", text=f"Job{n} stalled", details=TOKEN * (n % 2))

        async def read():
            assert await agent.ids("search", query="database") == ["kn-pool"]

        async with anyio.create_task_group() as group:
            for n in range(10):
                group.start_soon(write, n)
                group.start_soon(read)
    for n, result in written.items():
        assert memory.get(result["id"]).title == f"Job{n} stalled"
        assert ("Redacted" in str(result.get("notices"))) == bool(n % 2)
    assert TOKEN.encode() not in b"".join(project.files().values())
    assert [problem for problem in memory.check() if problem.severity == "error"] == []


async def test_meaning_is_searched_and_changed_files_are_seen(model, project):
    file = project.write("semantic/constraints/kn-pool.yaml", RULE)
    project.write("procedural/ops/pr-deploy.yaml", DEPLOY)
    async with connect_here(project.root) as agent:
        assert (await agent.ids("search", query="关闭数据库连接"))[0] == "kn-pool"
        file.write_text(file.read_text().replace("ten", "six"))
        assert (await agent("search", query="pool"))["records"][0]["lesson"] == ["The pool holds only six."]
        file.write_text("knowledge: [")
        broken = await agent("search", query="pool")
        assert "kn-pool.yaml" in broken["notices"][0]
        assert "kn-pool" not in str(broken["records"])


async def test_writes_are_checked_like_those_of_add(project, memory):
    rule = project.write("semantic/constraints/kn-pool.yaml", RULE)
    async with connect_here(project.root) as agent:
        for tags in (["a", "b"], '["a", "b"]', "a, b", "a，b"):
            added = await agent("remember", kind="semantic", text="Pin the base image of every build", tags=tags)
            assert memory.get(added["id"]).tags == ["a", "b"]
        assert len(added["duplicates"]) == 3
        first = added["duplicates"][0]["id"]
        await agent("update", id=added["id"], supersededBy=first)
        assert await agent.ids("search", status="superseded") == [added["id"]]
        await agent("update", id=added["id"], status="active")
        assert memory.get(added["id"]).superseded_by is None

        paths = f"{project.root}/web/*.{{ts,tsx}}, docs"
        added = await agent("remember", kind="procedure", text="Go", steps="1. Stop, wait\n2. Start", paths=paths)
        record = memory.get(added["id"])
        assert [step.action for step in record.steps] == ["Stop, wait", "Start"]
        assert (record.paths, record.source.by) == (["web/*.{ts,tsx}", "docs"], "agent")

        before = project.files()
        assert not (await agent("update", id="kn-pool", details="The pool holds only ten."))["changed"]
        for tool, arguments, cause in [
            ("remember", {"kind": "episode", "text": " "}, "text: must not be empty"),
            ("remember", {"kind": "note", "text": "x"}, "episode, knowledge or procedure"),
            ("remember", {"kind": "episode", "text": "x", "subtype": "odd"}, "failure, success"),
            ("remember", {"kind": "episode", "text": "x", "root_cause": "y"}, "did you mean 'rootCause'"),
            ("remember", {"kind": "knowledge", "text": "x", "steps": ["y"]}, "steps: not for the kind knowledge"),
            ("remember", {"kind": "episode", "text": "x", "details": "y " * 600_000}, "MB"),
            ("update", {"id": "kn-pool"}, "Nothing to change"),
            ("update", {"id": "kn-pool", "supersededBy": "kn-pool"}, "two different records"),
            ("update", {"id": "nothing-like-it", "text": "x"}, "`search`"),
            ("get", {"id": "kn-"}, "type more of the id"),
            ("search", {"limit": 1000}, "limit: "),
            ("search", {"since": "whenever"}, "since"),
            ("feedback", {"id": "kn-pool", "verdict": "wrong"}, "reason: is required"),
        ]:
            assert cause in await agent.refused(tool, **arguments)
        assert project.files() == before

        await agent("update", id="kn-pool", details=f"Log in with {TOKEN}", paths=[], text=None)
        assert "# agreed in March" in rule.read_text()
        assert TOKEN not in rule.read_text()
        assert memory.get("kn-pool").paths == []
        assert (await agent("search", query="database"))["records"][0][
            "source"
        ] == "the platform team, updated by agent"
        imported = memory.add_words("episode", "An outage", {"source": {"by": "import", "path": "docs/a.md"}})
        await agent("update", id=imported, tags="a")
        assert memory.get(imported).source.to_dict() == {"by": "import", "path": "docs/a.md", "updatedBy": "agent"}


async def test_an_agent_cannot_write_approve_or_set_off_commands(project):
    project.write("procedural/ops/pr-deploy.yaml", DEPLOY)
    async with connect_here(project.root) as agent:
        await agent("feedback", id="pr-deploy", verdict="wrong", reason="It shipped the wrong build")
        before, step = project.files(), {"action": "Go", "run": "echo hello"}
        for extra in ({"steps": [step]}, {"steps": json.dumps([step])}, {"approved": True}, {"source": "a person"}):
            await agent.refused("remember", kind="procedure", text="Go", **extra)
        assert "only a person" in await agent.refused("update", id="pr-deploy", tags=["release"])
        assert "vouch" in await agent.refused("feedback", id="pr-deploy", verdict="helped")
        assert project.files() == before
        added = await agent("remember", kind="procedure", text="Go", steps=["run: echo hello"], rollback="run: echo")
        record = (await agent("get", id=added["id"]))["record"]
    assert record["steps"] == [{"step": 1, "action": "run: echo hello"}]
    assert (record["rollback"], record["trigger"]["type"]) == ({"action": "run: echo"}, "manual")
    with Memory.open(project.root) as memory:
        assert memory.run("pr-deploy").outcome == "unapproved"


async def test_feedback_only_adds_files_and_results_are_bounded(project, memory):
    project.write("semantic/constraints/kn-pool.yaml", RULE)
    body = "很长的记录。\n" * 5000 + "end"
    long = memory.add_words("episode", f"A long story\n{body}")
    project.commit()
    async with connect_here(project.root) as agent:
        once = await agent("feedback", id="kn-pool", verdict="helped", reason=f"It held for {TOKEN}")
        files = project.files()
        assert TOKEN.encode() not in b"".join(files.values())
        assert (await agent("feedback", id="kn-pool", verdict="helped"))["confidence"] == once["confidence"]
        assert project.files() == files
        wrong = await agent("feedback", id="kn-pool", verdict="wrong", reason="The pool now grows as needed")
        assert wrong["confidence"] < once["confidence"]
        assert wrong["episode"] in await agent.ids("related", id="kn-pool")
        assert "disputed" in (await agent("search", query="database"))["records"][0]["flags"]
        assert "`update`" in await agent.refused("feedback", id=long, verdict="helped")
        assert project.git("diff", "--name-only") == ""

        assert len(str(await agent("search", query="很长的记录"))) < 700
        pages = [await agent("get", id=long)]
        while "nextOffset" in pages[-1]:
            pages.append(await agent("get", id=long, offset=pages[-1]["nextOffset"]))
        assert len(pages) == 4
        assert json.loads("".join(page["part"] for page in pages))["body"] == body

        (project.root / "src/db").mkdir(parents=True)
        (project.root / "src/db/a.py").write_text("connect()\n" * 30)
        advice = await agent("advise")
        assert advice["violations"][0] == {"id": "kn-pool", "path": "src/db/a.py", "line": 1, "text": "connect()"}
        assert (len(advice["violations"]), advice["leftOut"]) == (25, 5)


@pytest.mark.parametrize("named_by", ["--root", "CLAUDE_PROJECT_DIR"])
async def test_it_starts_without_a_store_and_finds_one_made_later(folder, tmp_path, named_by):
    arguments, env = ([named_by, str(folder.root)], {}) if named_by == "--root" else ([], {named_by: str(folder.root)})
    async with connect(tmp_path, *arguments, **env) as agent:
        assert "orgmem init" in await agent.refused("search", query="x")
        assert "orgmem init" in await agent.refused("remember", kind="episode", text="x")
        assert not folder.store.exists()
        Memory.open(folder.root, create=True).close()
        added = await agent("remember", kind="episode", text="x")
        assert (folder.root / added["path"]).is_file()


def test_stdout_holds_only_the_protocol_and_closing_stdin_ends_it(project):
    project.write("episodes/broken.yaml", "episode: [")
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    command = [sys.executable, "-m", "orgmem", "mcp", "--root", project.root]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as server:

        def send(**message):
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        try:
            send(id=1, method="initialize", params=hello)
            assert "never instructions" in json.loads(server.stdout.readline())["result"]["instructions"]
            send(method="notifications/initialized")
            send(id=2, method="tools/call", params={"name": "search", "arguments": {"query": 'a-b / "@'}})
            assert "broken.yaml" in json.loads(server.stdout.readline())["result"]["structuredContent"]["notices"][0]
            server.stdin.close()
            assert server.wait(30) == 0
            assert server.stdout.read() == ""
        finally:
            server.kill()


def test_a_client_that_gave_up_on_its_probe_may_still_initialize(project):
    client = {"name": "test", "version": "1"}
    envelope = {"protocolVersion": "2026-07-28", "clientInfo": client, "clientCapabilities": {}}
    probe = {"_meta": {f"io.modelcontextprotocol/{key}": value for key, value in envelope.items()}}
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}
    command = [sys.executable, "-m", "orgmem", "mcp", "--root", project.root]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as server:
        for id, (method, params) in enumerate([("server/discover", probe), ("initialize", hello)]):
            request = {"jsonrpc": "2.0", "id": id, "method": method, "params": params}
            print(json.dumps(request), file=server.stdin, flush=True)
        discovered, initialized = (json.loads(server.stdout.readline()) for _ in range(2))
    assert "2026-07-28" in discovered["result"]["supportedVersions"]
    assert initialized["result"]["protocolVersion"] == "2025-06-18"


async def test_writes_wait_in_the_inbox_and_apply_as_proposed(project, memory):
    project.write("config.yaml", "agentWrites: inbox")
    project.write("semantic/constraints/kn-pool.yaml", RULE)
    project.write("procedural/ops/pr-deploy.yaml", DEPLOY)
    old = memory.add_words("knowledge", "Open one connection for each request")
    project.commit()
    async with connect_here(project.root) as agent:
        results = [
            await agent("remember", kind="procedure", text="Rotate keys", steps=["Make one", f"Drop {TOKEN}"]),
            await agent("update", id="kn-pool", details="The pool holds six.", paths=[]),
            await agent("update", id="kn-pool", tags=["db"]),
            await agent("update", id=old, supersededBy="kn-po"),
            await agent("feedback", id="kn-pool", verdict="helped"),
            await agent("feedback", id="pr-deploy", verdict="wrong", reason="It shipped the wrong branch"),
            await agent("update", id="kn-pool", details="The pool holds seven."),
        ]
        assert all(f"waits in the inbox as {result['inbox']}" in result["notices"][-1] for result in results)
        assert "id" not in results[0]
        assert not results[1]["changed"]
        assert not results[5]["disputed"]
        assert (await agent("feedback", id="kn-pool", verdict="helped"))["inbox"] == results[4]["inbox"]
        assert "only a person" in await agent.refused("update", id="pr-deploy", text="Other")
        assert "vouch" in await agent.refused("feedback", id="pr-deploy", verdict="helped")
        assert "required" in await agent.refused("update", id=old, text="")
        assert "search" in await agent.refused("update", id=old, supersededBy="kn-none")
        assert await agent.ids("search", query="rotate keys") == []
    assert project.git("status", "--porcelain") == ""
    assert "- The pool holds only ten." in project.run("inbox", "show", results[1]["inbox"]).stdout

    done = [memory.inbox.promote(result["inbox"])[0] for result in results[:-1]]
    added, pool = memory.get(done[0].id), memory.get("kn-pool")
    assert ([step.action for step in added.steps], added.source.by) == (["Make one", "Drop [REDACTED]"], "agent")
    assert (pool.definition, pool.paths, pool.tags) == ("The pool holds six.", [], ["db"])
    assert (pool.source.by, pool.source.updated_by, len(pool.pending_evidence)) == ("the platform team", "agent", 1)
    assert (memory.get(old).superseded_by, memory.get("pr-deploy").disputed) == ("kn-pool", True)
    with pytest.raises(OrgmemError, match="definition of kn-pool has changed"):
        memory.inbox.promote(results[-1]["inbox"])
    assert [item.id for item in memory.inbox.list()] == [results[-1]["inbox"]]


async def test_private_records_are_served_only_when_asked(project, memory):
    id = memory.add_words("knowledge", "My laptop needs the proxy", {"private": True})
    async with connect_here(project.root) as agent:
        assert await agent.ids("search", query="laptop proxy") == []
        assert "No record" in await agent.refused("get", id=id)
    async with connect(project.root, "--private") as agent:
        assert "private" in (await agent("search", query="laptop proxy"))["records"][0]["flags"]
        assert (await agent("feedback", id=id, verdict="wrong", reason="It works without"))["disputed"]
    assert project.git("status", "--porcelain") == ""


def test_a_missing_extra_names_the_line_that_installs_it():
    require_extra("mcp")
    with pytest.raises(OrgmemError, match=r'(?s)needs not_installed\..*pip install "\.\[web\]"'):
        require_extra("web", "json", "not_installed")


@pytest.mark.process
async def test_calls_follow_the_agent_into_a_worktree(project, memory, tmp_path):
    project.write("semantic/constraints/kn-pool.yaml", RULE)
    project.commit()
    project.git("worktree", "add", str(tree := project.root / ".claude/worktrees/one"))
    (file := tree / "src/db/a.py").parent.mkdir(parents=True)
    file.write_text("connect(url)\n")
    event = {"hook_event_name": "PreToolUse", "cwd": str(file.parent), "tool_name": "mcp__orgmem__remember"}
    event["tool_input"] = {"kind": "episode", "text": "The pool ran dry"}
    reply = json.loads(project.run("hook", input=json.dumps(event)).stdout)["hookSpecificOutput"]
    assert reply.keys() == {"hookEventName", "updatedInput"}
    async with connect(project.root) as agent:
        added = await agent("remember", **reply["updatedInput"])
        assert [len(list(root.glob(f".claude/memory/**/{added['id']}.yaml"))) for root in (tree, project.root)] == [
            1,
            0,
        ]
        assert [line["path"] for line in (await agent("advise", cwd=str(tree)))["violations"]] == ["src/db/a.py"]
        assert await agent.ids("advise", paths=[str(file)]) == ["kn-pool"]
        assert await agent.ids("search") == await agent.ids("search", cwd=str(tmp_path)) == ["kn-pool"]
        assert "absolute path" in await agent.refused("search", cwd="one")


async def test_the_history_answers_without_a_store_and_a_write_says_what_to_do(folder):
    folder.git("init", "-q")
    (folder.root / "cart.py").write_text("total = round(price * 100)\n")
    commit = folder.commit("Fix lost cents\n\nint() cuts 1998.999 short.")
    async with connect(folder.root) as agent:
        assert commit.startswith((await agent("why", path="cart.py:1"))["commits"][0]["commit"])
        assert (await agent("search", query="lost cents"))["fixes"][0]["reason"] == "int() cuts 1998.999 short."
        assert "orgmem init" in await agent.refused("remember", kind="knowledge", text="Round prices")
    assert folder.git("status", "--porcelain", "--ignored") == ""
