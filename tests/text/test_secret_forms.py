"""Passwords of letters, credentials in commands, colour codes, and the messages that only look like them."""

import random
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from orgmem.text.secrets.redaction import REDACTED, Redactor, redact

TOKEN = "".join(random.Random(3).choices(string.ascii_letters + string.digits, k=22)) + "7q"
WORDS = ["sword" + "fish", "Marzipan" + "Otter", "purple" + "monkeydishwasher", "super" + "secret"]

LABELLED = """
password: §
Login failed with password: § for the admin
user: admin, password: §, port: 5432
password = §
PGPASSWORD=§ psql
DB_PASSWORD_PROD=§
  db_pass: §
The staging password is §.
The password is "§" until Friday
Wrong password: §
**Password:** `§`
| Password | § |
数据库密码：§，请勿外传
密码是 §
deploy --password § host
ENV DB_PASSWORD §
machine host login ci password §
requirepass §
AUTH §
127.0.0.1:6379> auth default §
redis-cli -h cache AUTH §
twine upload -u ci -p § dist/*
poetry config http-basic.shop ci §
mvn verify -Dsonar.login=§
""".strip().split("\n")

COMMANDS = """
npm config set //registry.example.com/:_authToken §
npm config set _auth §
yarn config set npmAuthToken §
yarn config set npmAuthIdent §
npm-cli-login -u ci -p § -e ci@example.com
['twine', 'upload', '-u', 'ci', '-p', '§', 'dist/a.whl']
twine upload \\↵  -u ci \\↵  -p § dist/*
poetry publish -u ci -p §
poetry config pypi-token.shop §
poetry config -- http-basic.shop ci "§"
uv publish -t §
hatch publish -u ci -a §
cargo login §
cargo login --registry shop2024 §
cargo publish --token §
echo § | cargo login
gem push --key § shop.gem
bundle config set --global gems.example.com ci:§
BUNDLE_GEMS__EXAMPLE__COM=ci:§ bundle install
dotnet nuget push Shop.1.4.0.nupkg -s shop -k §
dotnet nuget add source https://example.com/v3/index.json -n shop -u ci -p §
nuget push Shop.1.4.0.nupkg § -Source shop
nuget setApiKey § -Source shop
choco push shop.nupkg -k §
composer config -g http-basic.repo.example.com ci §
composer config github-oauth.git.example.com §
helm registry login example.com -u ci -p §
helm repo add shop https://example.com --username ci --password §
skopeo copy --dest-creds § a b
conan remote login shop ci -p §
printf '%s' § | docker login --password-stdin
gh auth login --with-token <<< §
vsce publish -p §
dotnet sonarscanner begin /d:sonar.login="§"
vault login §
vault login -address=https://example.com -no-print §
vault login token=§
vault operator unseal §
snyk auth §
Send AUTH § before any other command
AUTH deploy01 §
1700000000.1 [0 127.0.0.1:5000] "AUTH" "§"
HELLO 3 AUTH default § SETNAME shop
ACL SETUSER shop on >§ +get
newtool login example.com -t §
newtool sync -u ci -p §
""".strip().split("\n")

ORDINARY = """
Unexpected token: identifier
SyntaxError: Unexpected token: 'customer1'
error getting token: 401Unauthorized
invalid token: signature is invalid
invalid password: authentication failed
invalid password: mismatched
Error: invalid password: unauthorized
Invalid password: too short
failed to read password: interrupt
failed to read password: errno=25
failed to hash password: bcrypt: cost is too high
could not read Password for 'https://example.com': terminal prompts disabled
Enter password: Traceback
password: authentication failed for user "app"
password: permission denied
password: misconfiguration
password: InvalidCredentialsException
Password: contact the administrator
Password: stored in the vault
password: SecretStr
{"password": "This field is required"}
The password is incorrect.
The password is case-sensitive.
Pass the password to postgres.
Give --password before the host
无效的密码：authentication failed
无法读取密码：deadlock
意外的 token: customer1
密码：bcrypt 加密
twine upload -u ci -p $PASSWORD dist/*
twine upload dist/* && mkdir -p build/Release2026x64
Run docker login and then mkdir -p build/out2
dotnet publish -p:Version=1.4.0-rc2
dotnet nuget push Shop.1.4.0.nupkg Shop.Core.1.4.0.nupkg
poetry config repositories.shop https://example.com/simple
cargo publish -p shop-core2
cargo login --registry shop2024
Run cargo login before publishing
vault login -method=userpass username=deploy2024
vault auth enable approle
docker run -u 1000 -p 127.0.0.1:8080:80/tcp nginx
bundle config mirror.https://example.com https://mirror.example.com
npm config set registry https://example.com
mvn verify -Dsonar.login=$SONAR_TOKEN -Dsonar.projectKey=shop2024
ERR AUTH <password> called without any password configured
AUTH failed
AUTH command failed
AUTH LOGIN
250-AUTH PLAIN CRAM-MD5 XOAUTH2
NOAUTH Authentication required.
""".strip().split("\n")


def assert_only_the_value_goes(form, value):
    form = form.replace("↵", "\n")
    for log in (False, True):
        assert redact(form.replace("§", value), log=log) == form.replace("§", REDACTED)


@pytest.mark.parametrize("form", LABELLED)
def test_a_password_of_letters_goes(form):
    for word in WORDS:
        assert_only_the_value_goes(form, word)


@pytest.mark.parametrize("form", COMMANDS)
def test_a_credential_in_a_command_goes(form):
    assert_only_the_value_goes(form, TOKEN)


def test_a_passphrase_goes():
    assert_only_the_value_goes('passphrase: "§"', "purple monkey dishwasher")
    assert_only_the_value_goes("password: §", "purple-monkey-dishwasher")


def test_every_secret_of_a_long_command_goes():
    assert_only_the_value_goes("dotnet nuget push " + "Shop.Core.nupkg " * 100 + "-k § -sk §", TOKEN)


@pytest.mark.parametrize("text", ORDINARY)
def test_an_ordinary_message_or_command_stays(text):
    for shown in (text, f"\x1b[31m{text}\x1b[0m"):
        assert redact(shown) == redact(shown, log=True) == shown


@pytest.mark.parametrize("code", ["\x1b[1;31m", "\x1b[m\x1b[K", "\x1b(B", "\x1b[38:5:2m", r"\u001b[0m", "[0m"])
@pytest.mark.parametrize("form", ["password: §", "API_TOKEN=§", "mysql -p§", "https://ci:§@host", "vault login §"])
def test_a_colour_code_hides_nothing_wherever_it_stands(form, code):
    text = form.replace("§", TOKEN)
    for position in range(len(text) + 1):
        clean = redact(text[:position] + code + text[position:])
        assert clean.replace(code, "") == form.replace("§", REDACTED)


def test_a_colour_code_hides_no_vendor_token_or_variable(monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", TOKEN)
    assert redact(f"got {TOKEN[:9]}\x1b[0m{TOKEN[9:]}") == f"got {REDACTED}"
    assert redact(f"\x1b[31mgh\x1b[0mp_{TOKEN[::-1]}") == f"\x1b[31m{REDACTED}"
    assert redact(f"got\x1b[Kgh{'p_'}{TOKEN[::-1]}") == f"got\x1b[K{REDACTED}"


PIECES = ["AUTH ", "vault login ", "twine upload ", "-p ", "password", "invalid ", "\x1b[0m", TOKEN, *WORDS, *":= '\n"]


@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join), st.booleans())
def test_redacted_text_holds_nothing_more_to_redact(text, log):
    assert Redactor(log=log).find(redact(text, log=log)) == []
