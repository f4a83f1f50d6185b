"""Secrets that are known by their place in an address, a header or a statement."""

from __future__ import annotations

from collections.abc import Iterator

from orgmem.text.secrets.rules import Rule, Rules
from orgmem.text.secrets.spans import Secret

_IN_URL = "password in a URL"
_NO_DIGEST = r"(?!sha\d+:)"  # as in `node:18@sha256:…`
# scheme://user:PASSWORD@host
_URL_PASSWORD = rf"""://[^\s/:@"'\[]{{0,200}}+:(?P<secret>[^\s/"'<>]{{1,2000}})@{_NO_DIGEST}(?=[\w\[$])"""
# scheme://TOKEN@host
_URL_TOKEN = r"://(?P<secret>[\w.~%-]{16,400}+):?@"
# scheme://user:BASE/64@host, where the slash does not follow a port
_URL_BASE64 = rf"://[\w.-]{{1,100}}+:(?!\d+/)(?P<secret>[\w+/=]{{8,200}}+)@{_NO_DIGEST}"
# user:PASSWORD@tcp(host)
_GO_DATA_SOURCE = r"\w:(?P<secret>[^\s:]{4,100})@(?:tcp|unix)\("
# sqlplus user/PASSWORD@database
_ORACLE_LOGON = r"(?:sqlplus (?:-\w+ )?|jdbc:oracle:\w{1,10}:)\w{1,40}/(?P<secret>\S{4,100})@"

_WEBHOOK_KEYWORDS = (
    "hooks.slack.com dingtalk.com /bot/v2/hook/ qyapi.weixin /api/webhooks/ api.telegram.org /webhookb2/"
)
_WEBHOOK = r"""(?x)
    (?: hooks\.slack\.com/(?:services|workflows|triggers)/
      | dingtalk\.com/robot/send\?access_token=
      | /bot/v2/hook/                              # Feishu
      | /webhookb2/                                # Teams
      | /webhook/send\?key=                        # WeCom
      | discord(?:app)?\.com/api/webhooks/
      | api\.telegram\.org/bot
    ) (?P<secret>[\w/:@-]{16,})"""
_URL_SIGNATURE = r"(?i)[?&](?:sig|(?:x-amz-|x-goog-)?signature)=(?P<secret>[\w%+/=-]{20,})"
_AUTHORIZATION = r"""(?ix)
    authorization \\?["']? \]? [ \t]{0,8} [:=,] [ \t]{0,8} \\?["']?
    (?:[a-z-]{3,12}[ ])?                           # the scheme, such as Basic
    (?P<secret>[\w.~+/-]{8,}=*)"""
_BEARER = r"(?i)bearer (?P<secret>[\w.~+/-]{12,}=*)"
# Everything after the name of the header's first cookie
_COOKIES = r"""(?i)cookie["']?[: ][ \t]{0,8}["']?[\w.-]{1,80}=(?P<secret>[^\s;"']++(?:; ?[\w.-]{1,80}=[^\s;"']++)*+)"""
_SESSION_ID = r"(?i)(?:jsessionid|sessid|_session|\.sid)=(?P<secret>[\w%.-]{16,})"
_SQL_QUOTED = r"""(?i)identified (?:with \w{1,40} )?by (?P<quote>["'])(?P<secret>(?:(?!(?P=quote)).){1,400}+)"""
_SQL_BARE = r"(?i)identified by (?P<secret>[\w#$]+)"
# auth=("user", "PASSWORD")
_USER_AND_PASSWORD = (
    r"""(?i)(?:auth|credentials?|login)(?: ?= ?)?\(["'][^"'\n]{1,80}["'], ?["'](?P<secret>[^"'\n]{1,400}+)"""
)
# machine host login user password PASSWORD
_NETRC = r"\bmachine \S{1,200}\s{1,20}login \S{1,100}\s{1,20}password (?P<secret>[!-~]++)"

_BEFORE_A_HOST = Rules(
    [
        Rule(_IN_URL, "://", "literal", _URL_PASSWORD),
        Rule(_IN_URL, "://", "random", _URL_TOKEN),
        Rule(_IN_URL, "://", "random", _URL_BASE64),
        Rule(_IN_URL, "@tcp( @unix(", "literal", _GO_DATA_SOURCE),
        Rule(_IN_URL, "sqlplus jdbc:oracle", "literal", _ORACLE_LOGON),
    ]
)
_ELSEWHERE = Rules(
    [
        Rule("webhook address", _WEBHOOK_KEYWORDS, "issued", _WEBHOOK),
        Rule("URL signature", "sig= signature=", "random", _URL_SIGNATURE),
        Rule("authorization header", "authorization", "encoded", _AUTHORIZATION),
        Rule("bearer token", "bearer", "token", _BEARER),
        Rule("cookie", "cookie", "cookie", _COOKIES),
        Rule("cookie", "jsessionid= sessid= _session= .sid=", "random", _SESSION_ID),
        Rule("password in SQL", "identified", "literal", _SQL_QUOTED),
        Rule("password in SQL", "identified", "password", _SQL_BARE),
        Rule("password or key", "auth credential login(", "word", _USER_AND_PASSWORD),
        Rule("password or key", "machine", "word", _NETRC),
    ]
)


def placed_secrets(text: str, lower: str) -> Iterator[Secret]:
    """Find the secrets in addresses, headers and statements. `lower` is `text` in lower case."""
    if "@" in text:
        yield from _BEFORE_A_HOST.find(text, lower)
    yield from _ELSEWHERE.find(text, lower)
