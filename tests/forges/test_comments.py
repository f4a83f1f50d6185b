"""Annotations and the comment, against a stand-in for both forges on loopback."""

import json
import os
import shutil
import ssl
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import jsonschema
import pytest
from markdown_it import MarkdownIt
from ruamel.yaml import YAML

ME, WHEN, URL = "github-actions[bot]", "2026-01-02T03:04:05Z", "https://example.com/x"
THREADS = {"github": "/api/repos/o/r/issues/7/comments", "gitlab": "/api/projects/1/merge_requests/7/notes"}
# How each forge's OpenAPI description spells the paths of the user, the thread and one comment.
ISSUES, NOTES = "/repos/{owner}/{repo}/issues", "/api/v4/projects/{id}/merge_requests/{noteable_id}/notes"
DESCRIBED_AS = {
    "github": ("/user", ISSUES + "/{issue_number}/comments", ISSUES + "/comments/{comment_id}"),
    "gitlab": ("/api/v4/user", NOTES, NOTES + "/{note_id}"),
}
LINKS = ["html", "avatar", "followers", "following", "gists", "starred", "subscriptions", "organizations", "repos"]


def gitlab_user(name):
    user = {"id": 1, "name": name, "username": name, "public_email": "", "state": "active", "locked": False}
    return user | {"avatar_url": URL, "web_url": URL}


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        url, sent = urlsplit(self.path), json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        assert self.headers["Authorization"] == "Bearer token"
        status, reply, headers = self.server.answer(self.command, url, sent)
        self.server.log.append((self.command, url, sent, status, reply))
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST = do_PATCH = do_PUT = answer

    def log_message(self, *_):
        pass


class Forge(HTTPServer):
    def __init__(self, name):
        super().__init__(("127.0.0.1", 0), Handler)
        self.name, self.comments, self.log, self.refusal, self.vanishes = name, [], [], None, False
        api = f"http://127.0.0.1:{self.server_port}/api"
        github = {"ACTIONS": "true", "API_URL": api, "REPOSITORY": "o/r", "REF": "refs/pull/7/merge"}
        gitlab = {"API_V4_URL": api, "PROJECT_ID": "1", "PROJECT_PATH": "o/r", "OPEN_MERGE_REQUESTS": "up/r!2,o/r!7"}
        self.env = {"ORGMEM_COMMENT_TOKEN": "token", "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"} | (
            {f"GITHUB_{key}": value for key, value in github.items()}
            if name == "github"
            else {f"CI_{key}": value for key, value in gitlab.items()} | {"GITLAB_CI": "true"}
        )

    def add(self, author, body):
        comment = {"id": len(self.comments) + 1, "body": body, "created_at": WHEN, "updated_at": WHEN}
        if self.name == "github":
            user = {f"{link}_url": URL for link in [*LINKS, "events", "received_events"]}
            user |= {"login": author, "id": 1, "node_id": "U", "gravatar_id": "", "url": URL}
            comment |= {"user": user | {"type": "Bot", "site_admin": False}, "author_association": "NONE"}
            comment |= {"node_id": "C", "url": URL, "html_url": URL, "issue_url": URL}
        else:
            comment |= dict.fromkeys(["system", "resolvable", "confidential", "internal", "imported"], False)
            comment |= {"author": gitlab_user(author), "type": "DiscussionNote", "imported_from": "none"}
            comment |= {"noteable_id": 70, "noteable_iid": 7, "noteable_type": "MergeRequest", "project_id": 1}
            comment |= {"commands_changes": {}}
        self.comments.append(comment)
        return comment

    def answer(self, method, url, sent):
        if url.path == "/api/user":
            return (403, {"message": "Not accessible"}, {}) if self.name == "github" else (200, gitlab_user(ME), {})
        if (method, url.path) == ("GET", THREADS[self.name]):
            page = int(dict(parse_qsl(url.query))["page"])
            size = 100 if self.name == "github" else 80  # GitLab drops hidden notes from a page after cutting it
            more = {"Link": f'<{url.path}?page={page + 1}>; rel="next"'} if self.comments[page * size :] else {}
            return 200, self.comments[(page - 1) * size : page * size], more
        if self.refusal:
            return self.refusal[0], {"message": "No"}, self.refusal[1]
        if (method, url.path) == ("POST", THREADS[self.name]):
            return 201, self.add(ME, sent["body"]), {}
        path, _, id = url.path.rpartition("/")
        updates = {"github": ("PATCH", "/api/repos/o/r/issues/comments"), "gitlab": ("PUT", THREADS["gitlab"])}
        assert (method, path) == updates[self.name]
        if self.vanishes:
            self.comments.pop()
            return 404, {"message": "Not Found"}, {}
        self.comments[int(id) - 1] |= sent
        return 200, self.comments[int(id) - 1], {}


@pytest.fixture(params=list(THREADS))
def forge(request):
    with Forge(request.param) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def flagged(project, memory):
    memory.add_text("knowledge:\n  concept: Never call eval, 100% of @team says\n  guard:\n    pattern: eval\n")
    project.commit()
    (project.root / "a,b.py").write_text("x\neval(x)\neval(y)\n")
    return project


def comment(project, forge, **env):
    return project.run("advise", "--comment", env=forge.env | env).stderr


def test_one_comment_follows_the_change(flagged, forge):
    assert "created" in comment(flagged, forge)
    said = forge.comments.pop()["body"]
    for _ in range(150):
        forge.add("someone", said)
    assert "created" in comment(flagged, forge)
    assert "unchanged" in comment(flagged, forge)
    forge.comments[-1]["body"] = f"Edited by hand\n{said}"
    assert "updated" in comment(flagged, forge)
    assert [one["body"] for one in forge.comments] == [said] * 151
    (flagged.root / "a,b.py").unlink()
    assert "updated" in comment(flagged, forge)
    assert "nothing to report" in forge.comments.pop()["body"]
    comment(flagged, forge)
    assert [one["body"] for one in forge.comments] == [said] * 150


def test_a_comment_deleted_meanwhile_is_written_again(flagged, forge):
    comment(flagged, forge)
    forge.comments[0]["body"] += "\nEdited"
    forge.vanishes = True
    assert "created" in comment(flagged, forge)
    assert len(forge.comments) == 1


@pytest.mark.skipif(not shutil.which("openssl"), reason="needs openssl, to make a certificate")
def test_gitlabs_private_authority_is_trusted(flagged, tmp_path):
    certificate, key = tmp_path / "ca.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    with Forge("gitlab") as forge:
        forge.socket = tls.wrap_socket(forge.socket, server_side=True)
        forge.env["CI_API_V4_URL"] = forge.env["CI_API_V4_URL"].replace("http:", "https:")
        threading.Thread(target=forge.serve_forever, args=[0.01], daemon=True).start()
        refused = comment(flagged, forge)
        comment(flagged, forge, CI_SERVER_TLS_CA_FILE=str(certificate))
        forge.shutdown()
    assert ("No usable answer" in refused, len(forge.comments)) == (True, 1)


@pytest.mark.parametrize(
    ("refusal", "said"),
    [((403, {}), "token needs"), ((403, {"x-ratelimit-remaining": "0"}), "rate limit"), ((429, {}), "rate limit")],
)
def test_a_refusal_is_one_warning(flagged, forge, refusal, said):
    forge.refusal = refusal
    (line,) = comment(flagged, forge).splitlines()
    assert ("warning" in line, said in line) == (True, True)
    assert [method for method, *_ in forge.log].count("POST") == 1


def test_without_a_token_the_answer_is_the_summary(flagged, forge, tmp_path):
    comment(flagged, forge, ORGMEM_COMMENT_TOKEN="", GITHUB_STEP_SUMMARY=str(tmp_path / "summary"))
    assert (forge.log, "a,b.py:2" in (tmp_path / "summary").read_text()) == ([], True)


def test_verdicts_are_handed_over_as_text(project, memory, forge, tmp_path):
    env = {"ORGMEM_VERDICTS": str(folder := tmp_path / "verdicts"), "ORGMEM_JOB": "unit"}
    failing = ["capture", "--", sys.executable, "-c", "raise KeyError('tenant')"]
    project.run(*failing, code=1, env=env | {"ORGMEM_MATRIX": '{"os": "macos", "node": 22}'})
    project.commit()
    text = "hi @all\n/merge\n::error::x ##[error] <img src=x>"
    (folder / "a.json").write_text(
        json.dumps([{"job": text, "heading": text, "rows": [{"label": text, "text": text}]}])
    )
    (folder / "b.json").write_text("{")
    assert "b.json" in comment(project, forge, **env)
    body = forge.comments[0]["body"].partition("\n")[2]
    assert all(part in body for part in ("unit (22, macos)", "New: recorded", "KeyError"))
    assert all(line.startswith(("## ", "### ", "- **")) for line in body.splitlines() if line)
    live = [
        token for block in MarkdownIt().parse(body) for token in block.children or () if token.type != "code_inline"
    ]
    assert not any("@" in token.content or token.type == "html_inline" for token in live)


def test_flagged_lines_and_undone_fixes_are_annotated(flagged, tmp_path):
    file, before = flagged.root / "cart.py", "def average(prices):\n    return sum(prices) / len(prices)\n"
    fixed = before.replace("\n", "\n    if not prices:\n        raise EmptyCartError(prices)\n", 1)
    for text, message in [(before, "Add the cart"), (fixed, "Fix a crash on an empty cart")]:
        file.write_text(text)
        flagged.git("add", "cart.py")
        flagged.git("commit", "-qm", message)
    file.write_text(before)
    done = flagged.run("advise", "--annotate", "--code-quality", tmp_path / "report.json", "--json")
    undo, guard, _ = (line for line in done.stderr.splitlines() if line.startswith("::"))
    assert undo.startswith(f"::warning file=cart.py,line={json.loads(done.stdout)['undoes'][0]['line']},")
    assert (guard.startswith("::warning file=a%2Cb.py,line=2,"), "100%25" in guard) == (True, True)
    report = json.loads((tmp_path / "report.json").read_text())
    assert len({one["fingerprint"] for one in report}) == 3
    assert report[2]["location"] == {"path": "a,b.py", "lines": {"begin": 3}}


class Description:
    def __init__(self, file):
        self.document = (json.loads if file.suffix == ".json" else YAML(typ="safe").load)(file.read_bytes())
        self.components = self.document["components"]

    def resolve(self, node):
        if "$ref" not in node:
            return node
        *_, kind, name = node["$ref"].split("/")
        return self.components[kind][name]

    def schema_of(self, message):
        return self.resolve(self.resolve(message)["content"]["application/json"]["schema"])

    def validate(self, value, schema):
        jsonschema.Draft202012Validator(schema | {"components": self.components}).validate(value)
        if isinstance(value, dict):  # the schemas allow any further key, so a misspelt one would pass
            assert value.keys() <= schema["properties"].keys()


def test_the_stand_in_is_asked_and_answers_as_described(flagged, forge):
    if not (file := os.environ.get(variable := f"OPENAPI_{forge.name.upper()}")):
        pytest.skip(f"set {variable}, as CONTRIBUTING.md says")
    described = Description(Path(file))
    for _ in range(150):
        forge.add("someone", "Hello")
    comment(flagged, forge)
    for vanishes in (False, True):
        forge.vanishes = vanishes
        forge.comments[-1]["body"] += "\nEdited"
        comment(flagged, forge)
    forge.comments.pop()
    for status in (403, 429):
        forge.refusal = (status, {})
        comment(flagged, forge)
    assert {status for *_, status, _ in forge.log} == {200, 201, 403, 404, 429}
    assert any("page=2" in url.query for _, url, *_ in forge.log)

    user, thread, one = DESCRIBED_AS[forge.name]
    for method, url, sent, status, reply in forge.log:
        path = {"/api/user": user, THREADS[forge.name]: thread}.get(url.path, one)
        operation = described.document["paths"][path][method.lower()]
        parameters = {described.resolve(parameter)["name"] for parameter in operation.get("parameters", [])}
        assert dict(parse_qsl(url.query)).keys() <= parameters
        if sent:
            described.validate(sent, described.schema_of(operation["requestBody"]))
        if status < 400 or (forge.name, status) == ("github", 403):
            schema = described.schema_of(operation["responses"][str(status)])
            # GitLab describes a list by its item.
            for value in reply if forge.name == "gitlab" and isinstance(reply, list) else [reply]:
                described.validate(value, schema)
        elif forge.name == "github":  # these operations list no 429 nor this 404, and GitLab describes the body of none
            described.validate(reply, described.components["schemas"]["basic-error"])
