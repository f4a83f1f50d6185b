import json
import socket
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from orgmem import Memory
from orgmem.errors import InvalidQueryError, OrgmemError
from orgmem.inbox.extraction.extract import extract
from orgmem.inbox.extraction.rules import by_rules
from orgmem.records.document import Document
from orgmem.records.shapes import parse_record
from orgmem.records.text import text_fields, title_of

KEY = "plain-words-as-a-key"
NOTE = "The deploy failed because the key expired"
EPISODE = {"description": "Deploy failed", "type": "failure", "rootCause": "Expired key", "prevention": ""}


def kinds(records):
    return [record.get("episodeType") or record.get("category") or "procedure" for record in records]


def actions(record):
    return [step["action"] for step in record["steps"]]


@pytest.mark.parametrize(
    ("line", "kind"),
    [
        ("The build broke on Monday. Never pin by tag. We decided to use digests.", "failure"),
        ("We decided to drop Python 3.9", "decision"),
        ("Caching cut CI time from 14 minutes to 5", "success"),
        ("Failed jobs must be retried", "constraint"),
        ("Avoid mocking the ORM", "anti-pattern"),
        ("Prefer small pull requests", "best-practice"),
        ("The billing service owns the invoices table", "pattern"),
        ("If the cache is cold, the first request times out", "pattern"),
        ("金额字段禁止使用浮点数", "constraint"),
        ("我们决定用 Kafka", "decision"),
        ("First we deployed, then it crashed", "failure"),
        ("user: hello", "pattern"),
    ],
)
def test_a_line_makes_one_record_that_holds_its_words(line, kind, memory):
    (record,) = by_rules(line)
    assert kinds([record]) == [kind]
    assert line in [text for _, text in text_fields(record)]
    assert memory.get(memory.add(record)).title


@pytest.mark.parametrize(
    ("text", "cause", "prevention"),
    [
        ("The deploy failed because the key expired, so always rotate first", "the key expired", "always rotate first"),
        ("服务挂了，因为连接池耗尽，以后上线前要压测", "连接池耗尽", "以后上线前要压测"),
        ("Problem: login loop\nCause: a bad cookie\nPrevention: a smoke test", "a bad cookie", "a smoke test"),
        ("The page was blank.\nThe cause was a flag. Next time, check.", "a flag.", "Next time, check."),
        ("# Postmortem: backlog\n## Root cause\nA bad message\n## Prevention\nA limit", "A bad message", "A limit"),
        (
            "用户：回调一直报错\n助手：我查一下。原因是旧密钥。以后要同步更新。\n用户：谢谢",
            "旧密钥。",
            "以后要同步更新。",
        ),
    ],
)
def test_a_failure_has_its_stated_cause_and_prevention(text, cause, prevention):
    (record,) = by_rules(text)
    assert record["episodeType"] == "failure"
    assert record["learning"] == {"rootCause": cause, "prevention": prevention}


@pytest.mark.parametrize(
    ("text", "name", "steps"),
    [
        ("To release: bump, tag, then push", "Release", ["bump", "tag", "push"]),
        ("发版：先跑测试，再打标签，最后推送", "发版", ["跑测试", "打标签", "推送"]),
        ("回滚步骤：\n1、停止流量\n2、切回镜像", "回滚步骤", ["停止流量", "切回镜像"]),
        ("Key rotation\n\n1. Add a key\n2. Drop the old one", "Key rotation", ["Add a key", "Drop the old one"]),
        ("user: How do I reset it?\nassistant: Do this:\n1. Stop\n2. Seed\nLet me know.", "Reset it", ["Stop", "Seed"]),
    ],
)
def test_ordered_steps_make_a_procedure(text, name, steps):
    (record,) = by_rules(text)
    assert (record["name"], actions(record), record["trigger"]["type"]) == (name, steps, "manual")


@pytest.mark.parametrize("marks", [("-", "-"), ("1.", "2.")])
def test_items_keep_the_negation_above_them(marks):
    records = by_rules("Don'ts:\n{} commit builds\n{} log bodies".format(*marks))
    assert [record["concept"] for record in records] == ["Don'ts: commit builds", "Don'ts: log bodies"]


def test_two_failures_are_two_episodes():
    records = by_rules("Lint failed because ruff moved.\n\nThe docs build broke due to a dead link.")
    assert [record["learning"]["rootCause"] for record in records] == ["ruff moved.", "a dead link."]


CHAT = [
    ("system", "You must be polite."),
    ("user", "Morning! How are you?"),
    ("assistant", "Fine, thanks. I'll never tire of helping."),
    ("user", "The import crashed."),
    ("assistant", "Let me look. The cause was a null price."),
    ("user", "Thanks. Also, never store money as floats."),
    ("assistant", "You're welcome, that should work."),
]


@pytest.mark.parametrize(
    "text",
    [
        "\r\n".join(f"{role}: {said}" for role, said in CHAT),
        "\n".join(f"[10:02] {'ana' if role == 'user' else 'ben'}: {said}" for role, said in CHAT[1:]),
        json.dumps([{"role": role, "content": said} for role, said in CHAT], indent=1),
        json.dumps({"messages": [{"role": role, "content": said} for role, said in CHAT]}),
        "\n".join(json.dumps({"message": {"role": role, "content": [{"text": said}]}}) for role, said in CHAT),
    ],
)
def test_a_conversation_loses_its_chatter_in_every_format(text):
    records = by_rules(text)
    assert list(map(title_of, records)) == ["The import crashed.", "never store money as floats."]
    assert records[0]["learning"] == {"rootCause": "a null price."}


def test_nothing_but_chatter_is_kept_as_one_episode():
    (record,) = by_rules("user: hi\nassistant: hello")
    assert record["body"] == "user: hi\nassistant: hello"


PIECES = ["\n", "\n\n", " ", ". ", "。", "1. ", "2. ", "- ", "# ", "```", "user: ", "assistant: ", "never ", "failed "]
PIECES += [
    "because ",
    "first ",
    ", then ",
    "先",
    "，再",
    "Cause: ",
    ":",
    "\0",
    "\ud800",
    "&#1;",
    "**",
    "<b>",
    "?",
    "x ",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=20).map("".join))
def test_any_text_makes_valid_records(text):
    records = by_rules(text)
    assert bool(records) == bool(text.strip())
    for record in records:
        assert "id" not in record
        parse_record(Document(record))
        json.dumps(record, ensure_ascii=False).encode()


@given(st.lists(st.sampled_from([piece for piece in PIECES if piece not in ("user: ", "assistant: ")]), max_size=12))
def test_a_note_loses_no_word(pieces):
    kept = json.dumps(by_rules("".join(f"{piece}w{at}w " for at, piece in enumerate(pieces))))
    assert all(f"w{at}w" in kept for at in range(len(pieces)))


def test_limits_of_the_rules():
    records = by_rules(text := "\n".join(f"Never use port {port}." for port in range(80)))
    assert (len(records), records[0]["body"]) == (50, text)
    assert by_rules(text := "Some words.\n" * 2_000 + "Never do it.")[0]["body"] == text
    with pytest.raises(InvalidQueryError, match="200,000"):
        by_rules("x" * 200_001)


def completion(content, finish="stop"):
    content = content if isinstance(content, str | None) else json.dumps(content)
    return json.dumps(
        {"model": "/models/tiny.gguf", "choices": [{"message": {"content": content}, "finish_reason": finish}]}
    )


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append((self.path, self.headers, json.loads(body or "{}")))
        reply = self.server.replies.pop(0) if len(self.server.replies) > 1 else self.server.replies[0]
        with suppress(OSError):
            reply(self) if callable(reply) else self.answer(*reply)

    do_GET = do_POST

    def answer(self, status, body, headers=()):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body.encode())} | dict(headers)).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *_):
        pass


GOOD = (200, completion({"episodes": [EPISODE]}))


@pytest.fixture
def server(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.replies = [], [GOOD]
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("ORGMEM_LLM_URL", server.url)
        monkeypatch.setenv("ORGMEM_LLM_KEY", KEY)
        yield server
        server.shutdown()


@pytest.fixture
def parts(memory):
    return memory._services


def test_the_repository_cannot_name_an_endpoint(server, project, parts, monkeypatch):
    monkeypatch.delenv("ORGMEM_LLM_URL")
    project.write("config.yaml", f"llmUrl: {server.url}\n")
    assert extract(parts, NOTE) == (by_rules(NOTE), "rules")
    assert not server.requests
    assert not parts.state.exists


def test_a_model_is_asked_with_the_users_settings_and_no_secret(server, parts, monkeypatch):
    monkeypatch.delenv("ORGMEM_LLM_KEY")
    parts.user_config.path.parent.mkdir(exist_ok=True)
    parts.user_config.path.write_text(
        f"llmKey: {KEY}\nllmModel: big\nllmTemperature: 0.5\n"
        "llmSystemPrompt: Be brief.\nllmUserPrompt: '{a} <{text}>'"
    )
    records, by = extract(parts, f"It failed with ghp_{'a1B2' * 9} and {KEY}")
    assert (by, kinds(records), records[0]["learning"]) == ("big", ["failure"], {"rootCause": "Expired key"})
    ((path, headers, body),) = server.requests
    assert (path, headers["Authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert (body["model"], body["temperature"], body["response_format"]["type"]) == ("big", 0.5, "json_schema")
    assert body["messages"][0]["content"].startswith("Be brief.")
    assert body["messages"][1]["content"] == "{a} <It failed with [REDACTED] and [REDACTED]>"


def test_a_reply_is_kept_for_a_day_and_for_the_same_request(server, project, parts, clock, monkeypatch):
    first = extract(parts, NOTE)
    with Memory.open(project.root, clock=clock) as other:
        assert extract(other._services, NOTE) == first
    assert (first.by, len(server.requests)) == ("tiny.gguf", 1)
    assert first.records[0]["body"] == NOTE
    monkeypatch.setenv("ORGMEM_LLM_TEMPERATURE", "1")
    extract(parts, NOTE)
    clock.advance(hours=25)
    extract(parts, NOTE)
    assert len(server.requests) == 3
    with parts.state.reading() as db:
        assert db.execute("SELECT count(*) FROM model_replies").fetchone()[0] == 1


def test_a_proposal_has_no_powers(server, parts):
    powers = {
        "id": "x",
        "pinned": True,
        "guard": "a",
        "run": "b",
        "trigger": {"type": "automatic"},
        "rollback": {"run": "b"},
    }
    reply = {"knowledge": [{"concept": "Keys"} | powers], "procedures": [{"name": "Deploy", "steps": ["Go"]} | powers]}
    server.replies = [(200, completion(f"<think>{{}}</think>Here:\n```json\n{json.dumps(reply)}\n```"))]
    rule, steps = extract(parts, NOTE).records
    for record in (rule, steps):
        assert not record["pinned"]
        assert not {"id", "guard", "run", "rollback"} & set(record)
    assert (steps["trigger"]["type"], steps["steps"]) == ("manual", [{"step": 1, "action": "Go", "agent": ""}])


def test_a_model_that_repeats_itself_proposes_once(server, parts):
    repeats = [{"concept": "Keys expire", "category": category} for category in ("constraint", "pattern")]
    server.replies = [(200, completion({"knowledge": repeats}))]
    assert kinds(extract(parts, NOTE).records) == ["constraint"]


def test_rules_stand_in_for_a_model_that_proposes_nothing(server, parts):
    server.replies = [(200, completion({"episodes": []}))]
    assert extract(parts, NOTE) == (by_rules(NOTE), "rules")


def test_what_a_model_copies_from_the_examples_is_dropped(server, parts):
    copied = {
        "knowledge": [{"concept": "Avoid global state"}],
        "episodes": [EPISODE | {"prevention": "Rotate the logs"}],
    }
    server.replies[:] = [(200, completion(copied))]
    [record] = extract(parts, NOTE).records
    assert (record["learning"]["rootCause"], record["learning"].get("prevention")) == ("Expired key", None)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ((200, "<html>Welcome</html>"), "no chat completion"),
        ((200, '{"choices": []}'), "no chat completion"),
        ((200, "[" * 100_000), "no chat completion"),
        ((200, completion("Sure!")), "Invalid JSON"),
        ((200, completion(None)), "empty reply"),
        ((200, completion({"answer": 1})), "none of episodes"),
        ((200, completion({"episodes": [{"description": " "}]})), "episodes.0.description is empty"),
        ((200, completion({"episodes": [EPISODE] * 51})), "over 50"),
        ((200, completion({"procedures": [{"name": "Do", "steps": [{"run": "x"}]}]})), "steps.0"),
        ((200, completion('{"epis', "length")), "cut off"),
        ((200, " " * 1_000_001), "1,000,000 bytes"),
        (
            (401, json.dumps({"error": {"message": f"\x1b[2JBad key {KEY}"}})),
            r"401: .*Bad key \[REDACTED\]. Check llmKey",
        ),
        ((302, "", {"Location": f"/elsewhere?{KEY}"}), "redirects"),
        ((307, "", {"Location": "/elsewhere"}), "redirects"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_reply_is_named_and_neither_retried_nor_kept(server, parts, reply, cause):
    server.replies = [reply, GOOD]
    with pytest.raises(OrgmemError, match=cause) as raised:
        extract(parts, NOTE)
    assert KEY not in str(raised.value)
    assert str(raised.value).isprintable()
    assert len(server.requests) == 1
    assert extract(parts, NOTE).by == "tiny.gguf"


def test_passing_faults_are_retried_a_bounded_number_of_times(server, parts):
    server.replies = [(429, "", {"Retry-After": "0"}), (200, "{", {"Content-Length": "9"}), GOOD]
    assert extract(parts, NOTE).records
    server.replies = [(503, "Loading", {"Retry-After": "0"})]
    with pytest.raises(OrgmemError, match="503: Loading"):
        extract(parts, "Another note")
    assert len(server.requests) == 6


def test_a_server_without_schemas_is_asked_without_one(server, parts):
    server.replies = [(400, "response_format is not supported"), GOOD]
    assert extract(parts, NOTE).records
    assert ["response_format" in body for _, _, body in server.requests] == [True, False]


@pytest.mark.parametrize("opening", [b"HTTP/1.0 200 OK\r\nX: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_a_trickling_reply_is_cut_off(server, parts, monkeypatch, opening):
    hung_up = threading.Event()

    def trickle(handler):
        with suppress(OSError):
            handler.wfile.write(opening)
            while not hung_up.wait(0.02):
                handler.wfile.write(b" ")
        hung_up.set()

    server.replies = [trickle]
    monkeypatch.setenv("ORGMEM_LLM_TIMEOUT", "0.5")
    monkeypatch.setenv("ORGMEM_LLM_RETRIES", "0")
    with pytest.raises(OrgmemError, match="timed out"):
        extract(parts, NOTE)
    assert hung_up.wait(10)


def test_a_dead_endpoint_is_named(parts, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ORGMEM_LLM_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}/v1?key=hidden")
        monkeypatch.setenv("ORGMEM_LLM_RETRIES", "0")
        with pytest.raises(OrgmemError, match=r"127.0.0.1:\d+ gave no answer: .*refused"):
            extract(parts, NOTE)


def test_bad_settings_and_long_texts_send_nothing(server, parts, monkeypatch):
    with pytest.raises(OrgmemError, match="50,000"):
        extract(parts, "word " * 10_001)
    for url in (server.url.replace("http", "ftp"), server.url.replace("//", "//me:pw@"), f"{server.url}x", "http://["):
        monkeypatch.setenv("ORGMEM_LLM_URL", url)
        with pytest.raises(OrgmemError, match="llmUrl must"):
            extract(parts, NOTE)
    monkeypatch.setenv("ORGMEM_LLM_URL", server.url)
    monkeypatch.setenv("ORGMEM_LLM_KEY", "two\nlines")
    with pytest.raises(OrgmemError, match="llmKey holds"):
        extract(parts, NOTE)
    assert not server.requests


def test_a_pasted_conversation_reads_as_a_typed_one():
    said = "The deploy failed because the région was not set."
    typed = by_rules(f"user: {said}\nassistant: Thanks.")
    assert typed[0]["learning"]["rootCause"]
    assert by_rules(f"user: {said}\nassistant: Thanks.".replace(" ", "\xa0").replace("é", "e\u0301")) == typed
    assert by_rules(f'```json\n[{{"role": "user", "content": "{said}"}}]\n```') == typed


def test_messages_copied_from_source_code_read_as_json():
    said = 'The deploy failed because \\"https://a.example/*\\" was set to [1, ].'
    plain = by_rules(f'[{{"role": "user", "content": "{said}"}}]')
    assert "https://a.example/*" in plain[0]["learning"]["rootCause"]
    assert by_rules(f'// exported\n[ // a "log\n  {{"role": "user", /* who */ "content": "{said}",}},\n]') == plain


def test_a_proxy_is_used_but_not_for_this_machine(server, parts, monkeypatch, caplog):
    caplog.set_level("INFO")
    monkeypatch.setenv("http_proxy", server.url.removeprefix("http://"))
    monkeypatch.setenv("no_proxy", "")
    extract(parts, NOTE)
    monkeypatch.setenv("ORGMEM_LLM_URL", "http://model.invalid/v1?key=hidden")
    extract(parts, "Another note")
    paths = [path for path, _, _ in server.requests]
    assert paths == ["/v1/chat/completions", "http://model.invalid/v1/chat/completions?key=hidden"]
    assert "hidden" not in caplog.text


@pytest.mark.parametrize("order", [("max_tokens", "temperature"), ("temperature", "max_tokens"), ()])
def test_a_reasoning_model_is_asked_without_what_it_refuses(server, parts, order):
    messages = {
        "max_tokens": "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
        "temperature": "Unsupported value: 'temperature' does not support 0.0 with this model.",
    }

    def reply(handler):
        refused = [{"message": messages[key], "param": key} for key in order if key in server.requests[-1][2]]
        handler.answer(*((400, json.dumps({"error": refused[0]})) if refused else GOOD))

    server.replies = [reply]
    assert extract(parts, NOTE).by == extract(parts, NOTE).by == "tiny.gguf"
    assert len(server.requests) == len(order) + 1
    settings = {"max_completion_tokens"} if order else {"max_tokens", "temperature"}
    assert server.requests[-1][2].keys() == {"messages", "response_format", *settings}


def test_a_refusal_that_persists_is_reported(server, parts):
    server.replies = [(400, "temperature and max_completion_tokens are wrong")]
    with pytest.raises(OrgmemError, match="HTTP 400: temperature"):
        extract(parts, NOTE)
    assert len(server.requests) == 2
