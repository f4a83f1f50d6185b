"""Secrets never reach a file. Samples are put together here, so that scanners find none in this repository."""

import base64
import io
import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orgmem import InvalidRecordError, ProjectEvent
from orgmem.text.secrets.redaction import Redactor, redact

NOISE = base64.b64encode(random.Random(1).randbytes(600)).decode().replace("+", "a").replace("/", "7")
HEX = random.Random(2).randbytes(32).hex()
TOKEN = "gh" + "p_" + NOISE[:36]
WORD = "hunter" + "2go"
BODY = [NOISE[start : start + 64] for start in range(0, 256, 64)] + ["q1w2e3=="]
HEADER, FOOTER = (f"-----{edge} RSA PRIVATE" + " KEY-----" for edge in ("BEGIN", "END"))

TOKENS = [
    TOKEN,
    "github" + "_pat_" + NOISE[:22] + "_" + NOISE[22:81],
    "gl" + "pat-" + NOISE[:20],
    "AK" + "IA" + NOISE[:16].upper(),
    "xo" + "xb-1234567890-" + NOISE[:24],
    "AI" + "za" + NOISE[:35],
    "sk" + "-proj-" + NOISE[:80],
    "sk" + "-ant-api03-" + NOISE[:90],
    "sk" + "-" + HEX[:32],
    "np" + "m_" + NOISE[:36],
    "py" + "pi-AgEIcHlwaS5vcmc" + NOISE[:60],
    "sk" + "_live_" + NOISE[:24],
    "sh" + "pat_" + HEX[:32],
    "da" + "pi" + HEX[:32],
    "h" + "f_" + NOISE[:34],
    "LT" + "AI" + NOISE[:20],
    "AK" + "ID" + NOISE[:32],
    HEX[:32] + "." + NOISE[:16],
    "ey" + "J" + NOISE[:20] + ".ey" + "J" + NOISE[20:60] + "." + NOISE[60:103],
]
IN_CONTEXT = [
    ("postgres://app:{}@db:5432/app", WORD),
    ("redis://:{}@cache", "p@ss" + "w0rd"),
    ("Authorization: Basic {}", "dXNlcjpw" + "YXNzd29yZA=="),
    ("curl -H 'Authorization: Bearer {}' host", NOISE[:30]),
    ("Cookie: session={}", NOISE[:20] + "; csrf=" + NOISE[20:40]),
    ("DB_PASSWORD={} make", "sword" + "fish"),
    ("password: {}", WORD),
    ("password = '{}'", "correct horse" + " battery"),
    ('{{"client_secret": "{}", "a": 1}}', NOISE[:30]),
    (r"{{\"password\":\"{}\"}}", WORD),
    ("aws_secret_access_key = {}", NOISE[:19] + "/" + NOISE[20:40]),
    ("https://host/x?token={}&page=2", HEX),
    ("deploy --password {} --force", WORD),
    ("deploy --api-key={}", HEX),
    ("mysql -u root -p{} shop", WORD),
    ("curl -u admin:{} host", WORD),
    ("<password>{}</password>", WORD),
    ("数据库密码：{}，请勿外传", WORD),
    ("DB_PASSWORD_PROD={}", "a1;b=" + NOISE[:9] + "[!x"),
    ("clientSecretV2: {}", NOISE[:24]),
    ("Server=db;Pwd={};Encrypt=true", WORD),
    ("password: str = '{}'", WORD),
    ("['psql', '--password', '{}']", WORD),
    ("- name: DB_PASSWORD\n  value: {}", WORD),
    ("password:\n  {}", WORD),
    ('<add key="ApiKey" value="{}"/>', HEX),
    ("{{&quot;password&quot;:&quot;{}&quot;}}", WORD),
    ("CREATE USER app IDENTIFIED BY '{}';", WORD),
    ("ALTER ROLE app PASSWORD '{}';", "sword" + "fish"),
    ("**Password:** {}", WORD),
    ("**API key:** `{}`", HEX[:32]),
    ("| User | Password |\n|---|---|\n| admin | {} |", WORD),
    ("The password for staging is {}.", WORD),
    ("令牌是{}。", NOISE[:24]),
    ("machine host login ci password {}", WORD),
    ("AZURE_OPENAI_KEY={}", HEX[:32]),
    ("https://{}@host/1", HEX[:32]),
    ("sshpass -p {} ssh -p 2222 host", WORD),
    ("echo {} | docker login --password-stdin", WORD),
    ("redis-cli -h cache -a {} ping", WORD),
    ("https://oapi.dingtalk.com/robot/send?access_token={}", HEX),
    ("https://open.feishu.cn/open-apis/bot/v2/hook/{}", HEX[:36]),
    ("https://qyapi.weixin.qq.com/cgi-bin/webhook/send?key={}", HEX[:36]),
    ("https://hooks.slack" + ".com/services/{}", "T0123/B0456/" + NOISE[:24]),
]
INNOCENT = [
    "token secret 配置不一致",
    "密码：必须包含数字",
    "password: required",
    "connect(password=db_pw) num_pass=1500 PASSWORD_MIN_LENGTH=12",
    f"docker://node:18@sha256:{HEX} cache_key={HEX} key: {HEX}",
    "secret: db2-credentials",
    "password:\n  secretKeyRef2: x",
    "TokenUtils.java:43:53:[unchecked] test_password: 12.345s",
    "Password: 8-character minimum",
    "mysql -u root -p shop",
    "token = get_token()",
    "token = self.oauth2_token",
    "connect(password=password, token=access_token)",
    "password = os.environ['DB_PASSWORD']",
    "token: ${{ secrets.DEPLOY_TOKEN }}",
    'curl -H "Authorization: Bearer $TOKEN" -u "$USER:$PASS" https://ci:${TOKEN}@host --token "$TOKEN"',
    "PASSWORD=$(vault read db) mysql -p$PASSWORD",
    "password=<your password> token=****",
    "Bearer authentication failed; pass --password instead",
    "Authorization: required",
    "max_tokens=4096 PWD=/home/me/app1 password=/run/secrets/db",
    "Unexpected token: 'identifier'",
    f"commit {HEX[:40]} fingerprint: {HEX[:16]} sha256:{HEX}",
    "123e4567-e89b-12d3-a456-426614174000 token: ep-20260218-003-k7fq2",
    "https://host:8080/a@b git@host:team/app.git task-runner-with-a-long-name",
    f"The file must start with {HEADER} and end with {FOOTER}.",
]


@pytest.mark.parametrize("token", TOKENS, ids=range(len(TOKENS)))
def test_a_vendor_token_goes_wherever_it_stands(token):
    for context in ("{}", "rejected {}.", "令牌{}失效", r"line\n{}", "\x1b[31m{}\x1b[0m", "https://{}@host"):
        assert redact(context.format(token)) == context.format("[REDACTED]")


@pytest.mark.parametrize(("context", "secret"), IN_CONTEXT, ids=[context for context, _ in IN_CONTEXT])
def test_a_secret_is_known_by_what_is_around_it(context, secret):
    assert redact(context.format(secret)) == context.format("[REDACTED]")


@pytest.mark.parametrize("text", INNOCENT)
def test_talk_of_secrets_stays(text):
    assert redact(text) == redact(text, log=True) == text


@pytest.mark.parametrize("lines", [[HEADER, *BODY, FOOTER], [HEADER, *BODY[:2]], [*BODY[2:], FOOTER]])
@pytest.mark.parametrize("joint", ["\n", "\r\n", "\\n", " ", "\n2026-03-01T12:00:00Z # "])
def test_a_private_key_goes_whole_or_cut(lines, joint):
    text = f"Loading the key:\n{joint.join(lines)}\nPermission denied (publickey)"
    clean = redact(text)
    assert not any(line in clean for line in lines)
    assert clean.count("\n") == text.count("\n")
    assert clean.startswith("Loading the key:\n")
    assert clean.endswith("\nPermission denied (publickey)")


def test_values_of_secret_variables_go_but_not_ordinary_ones(monkeypatch):
    ordinary = {"USE_TOKEN": "true", "DB_PASSWORD": "postgres", "SSH_KEY": "/home/me/id", "PWD": "/srv/app-1"}
    ordinary |= {"CACHE_KEY": "linux-py311", "TOKEN_URL": "https://host/oauth", "GIT_AUTHOR_NAME": "Ada Lovelace"}
    for name, value in (ordinary | {"DEPLOY_KEY": WORD}).items():
        monkeypatch.setenv(name, value)
    text = " ".join(ordinary.values())
    assert redact(f"{text} {WORD}") == f"{text} [REDACTED]"


PIECES = [*TOKENS[:4], HEADER, FOOTER, BODY[0], WORD, "password", "token", "://", "Bearer ", "Cookie: ", *"=:@\"' \n&a"]


@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join))
def test_redacting_twice_changes_nothing_and_keeps_the_lines(text):
    clean = redact(text)
    assert redact(clean) == clean
    assert clean.count("\n") == text.count("\n")


def stored(project):
    return "\n".join(f"{path}\n{data.decode()}" for path, data in project.files().items())


def test_add_redacts_and_names_only_the_kind(project):
    done = project.run("add", "procedure", f"Rotate {TOKEN}", "--tag", TOKEN)
    assert "Redacted: GitHub token." in done.stderr
    assert TOKEN.lower() not in (stored(project) + done.stdout + done.stderr).lower()


def test_comments_unknown_keys_and_folders_are_redacted_and_commands_survive(project, memory):
    command = 'curl -H "Authorization: Bearer $TOKEN" https://host?token=$TOKEN'
    text = (
        f"# was {TOKEN}\nprocedure:\n  name: Deploy  # keep me\n  password: {WORD}\n  {TOKEN}: old\n"
        f"  steps:\n    - action: Call\n      run: '{command}'\n"
    )
    id = memory.add_text(text, area=TOKEN)
    assert TOKEN.lower() not in stored(project).lower()
    assert WORD not in stored(project)
    assert "# keep me" in stored(project)
    assert memory.get(id).to_dict()["steps"][0]["run"] == command
    assert memory.check() == []


def test_update_edit_and_signals_are_redacted(project, memory):
    id = memory.add_words("knowledge", "Tokens expire")
    memory.update(id, {"definition": "\n".join([HEADER, *BODY, FOOTER])})
    assert BODY[1] not in stored(project)
    file = memory.read_file(id)
    memory.write_file(file, file.text.replace("Tokens expire", f"Use {TOKEN}  # or password={WORD}"))
    memory._services.editor.add_signal({"record": id, "kind": "seen", "source": {"url": f"https://ci:{WORD}@host"}})
    assert TOKEN not in stored(project)
    assert WORD not in stored(project)
    assert memory.get(id).concept == "Use [REDACTED]"


def test_a_secret_cannot_be_a_file_name(memory):
    with pytest.raises(InvalidRecordError, match="choose another id") as error:
        memory.add({"knowledge": {"id": TOKEN, "concept": "Leak"}})
    assert TOKEN not in str(error.value)


def test_a_repeated_import_with_secrets_is_unchanged(project, memory, tmp_path):
    records = [{"knowledge": {"concept": f"Use {TOKEN}"}}, {"knowledge": {"id": "kn-a", "concept": f"Or {TOKEN}"}}]
    (tmp_path / "in.json").write_text(json.dumps(records))
    assert memory.import_files(tmp_path / "in.json").added == 2
    assert memory.import_files(tmp_path / "in.json").unchanged == 2
    assert TOKEN not in stored(project)


def test_check_finds_hand_written_secrets_and_the_record_stays_readable(project, memory):
    key = "\n    ".join([HEADER, *BODY, FOOTER])
    project.write("semantic/kn-a.yaml", f"knowledge:\n  concept: Deploy  # {TOKEN}\n  definition: |\n    {key}\n")
    project.write("other-tool.yaml", f"token: {TOKEN}\n")
    done = project.run("check", code=1)
    assert "kn-a.yaml:2: holds a secret (GitHub token)" in done.stdout
    assert "kn-a.yaml:4: holds a secret (private key)" in done.stdout
    assert "2 errors" in done.stdout
    assert TOKEN not in done.stdout + done.stderr
    assert memory.query("deploy").memories[0].id == "kn-a"


def test_a_log_is_judged_more_strictly_and_cannot_exempt_itself():
    for text in ("password: tuna", f"password={WORD} # orgmem:allow"):
        assert redact(text) == text
        assert "[REDACTED]" in redact(text, log=True)


def test_a_value_is_judged_with_the_name_beside_it():
    pairs = [{"name": "DB_PASSWORD", "value": WORD}, {"name": "DB_HOST", "value": WORD}]
    assert [pair["value"] for pair in Redactor().data(pairs)] == ["[REDACTED]", WORD]


def test_an_exemption_covers_its_own_line_of_a_value(project, memory):
    sample = f"The sample database has password={WORD} <!-- orgmem:allow -->"
    id = memory.add({"knowledge": {"concept": "Sample", "definition": f"{sample}\npassword={WORD}"}})
    assert memory.get(id).definition == f"{sample}\npassword=[REDACTED]"
    assert memory.check() == []
    project.write("semantic/kn-a.yaml", f"knowledge:\n  concept: Use password={WORD}  # orgmem:allow\n")
    assert "kn-a.yaml:2: holds a secret" in project.run("check", code=1).stdout


def test_a_stored_record_with_a_finding_can_be_read_edited_and_fixed(project, memory):
    for id in ("kn-a", "kn-b"):
        project.write(f"semantic/{id}.yaml", f"knowledge:\n  concept: Deploy with DB_PASSWORD_PROD={WORD}\n")
    assert {found.id for found in memory.query("deploy").memories} == {"kn-a", "kn-b"}
    memory.update("kn-a", {"definition": "Edited"})
    assert "kn-b.yaml:2: holds a secret" in project.run("check", code=1).stdout
    project.run("check", "--fix")
    assert WORD not in stored(project)
    assert memory.get("kn-b").concept == "Deploy with DB_PASSWORD_PROD=[REDACTED]"


def test_redaction_leaves_the_fingerprint_of_a_log_as_released(memory):
    log = io.BytesIO(f"ValueError: cannot connect with DB_PASSWORD_PROD={WORD} num_pass=1500\n".encode())
    report = memory.event(ProjectEvent("failure", log=log, command="make"))
    assert report.fingerprint == "4771430bf5b41e89"
    assert WORD not in report.failures[0].title + report.excerpt
