"""Credentials that are given to command-line tools, in a shell's syntax or in a printed list of arguments.

An option that names its value, as `--password` and `--token` do, is a label, and `labels` finds it for any tool. This
module knows the short options and the positions that say nothing by themselves.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from orgmem.text.secrets.rules import Check, Rule, Rules, passes
from orgmem.text.secrets.spans import Secret

_KIND = "password in a command"

# What parts two arguments: a comma in a list, or spaces, perhaps around a continued line.
_GAP = r"""(?:["'], ?|["']?[ \t]{1,8}+(?:\\\r?\n[ \t]{0,40}+)?)"""
_NEXT = rf"""{_GAP}["']?"""
# The argument that holds the secret. Unquoted, it is printable ASCII without quotes, and is not an option.
_SECRET = (
    r"""(?P<quote>\\?["'])?"""
    r"""(?P<secret>(?(quote)(?:(?!(?P=quote)).){4,4000}+|(?!-)(?:(?!\\[n"'])[!#-&(-_a-~]){4,}+))"""
)
# The same, where the argument reads `user:password`.
_USER_AND_SECRET = r"""["']?[\w.@${}+-]{0,100}+:(?!//)(?P<secret>[^\s"'`]++)"""
# Any other argument that is not an option.
_OTHER = rf"""{_NEXT}(?!-)[^\s"'|;&]{{1,200}}+"""
# The options before a positional argument. Those that are listed take a value.
_VALUED = "registry|index|method|address|path|namespace|format|field|host|repository|[Ss]ource"
_OPTIONS = rf"""(?:{_NEXT}(?:--?(?:{_VALUED}){_OTHER}|-[^\s"']{{1,200}}+)){{0,8}}+"""
# A command ends with its line, at a shell's operator, or where the sentence around it goes on.
_COMMAND_END = r"""(?<!\\)(?<!\\\r)\n|&&|[|;&]\s|\s\||[a-z`][.,] | (?:and|then) |[，。；]"""


class _Option(NamedTuple):
    """An option that takes a secret, anywhere among the arguments of some commands."""

    commands: str  # parted by commas
    option: str  # a pattern for all that comes before the secret
    check: Check = "literal"
    secret: str = _SECRET


def _spaced(option: str) -> str:
    """Return a pattern for an option whose value is the next argument, or follows `=`."""
    return f"(?:{option})(?:{_GAP}|=)"


def _spaced_or_joined(option: str) -> str:
    """Return a pattern for an option whose value may also follow at once, as in `-Pvalue`."""
    return f"(?:{option})(?:{_GAP}|=)?"


_SECRET_OPTIONS = (
    # Package registries
    _Option("twine upload, twine register, poetry publish", _spaced_or_joined("-p")),
    _Option("uv publish", _spaced("-p|-t")),
    _Option("hatch publish", _spaced("-a|--auth")),
    _Option("pdm publish", _spaced("-P")),
    _Option("nuget, nuget.exe, choco", _spaced("-p|-k|-sk|--key"), "word"),
    _Option("npm-cli-login, npm-cli-adduser, vsce publish, ovsx publish, conan user", _spaced("-p")),
    _Option("anaconda, codecov, doctl, influx, flyctl, vercel", _spaced("-t"), "token"),
    _Option("docker login, podman login, buildah login, nerdctl login, skopeo login, oras login", _spaced("-p")),
    _Option("registry login, remote login, auth login, az login, oc login, cf login", _spaced("-p")),
    _Option("skopeo, podman, buildah", _spaced("--(?:src-|dest-)?creds"), secret=_USER_AND_SECRET),
    # Databases, brokers and directories
    _Option("mysql, mysqldump, mysqladmin, mariadb, mariadb-dump", "-p"),
    _Option("mongo, mongosh, mongodump, mongorestore, mongoexport, mongoimport, cqlsh, cypher-shell", _spaced("-p")),
    _Option("redis-cli, valkey-cli, keydb-cli, redis-benchmark", _spaced("-a|--pass")),
    _Option("redis-cli, valkey-cli, keydb-cli", _spaced(f"(?i:auth)(?:{_OTHER}(?= [\\w\\[$]))?"), "word"),
    _Option("sqlcmd, bcp, mosquitto_pub, mosquitto_sub, ipmitool", _spaced_or_joined("-P")),
    _Option("ldapsearch, ldapadd, ldapmodify, ldapdelete, ldapwhoami, ldappasswd", _spaced_or_joined("-w")),
    _Option("etcdctl", _spaced("--user"), secret=_USER_AND_SECRET),
    # Transfers, archives and signing
    _Option("curl", _spaced_or_joined("-[A-Za-z]{0,5}[uU]|--(?:proxy-)?user"), secret=_USER_AND_SECRET),
    _Option("smbclient, rpcclient", r"-U ?[\w.\\/-]{1,80}%"),
    _Option("lftp", r"-u ?[\w.@-]{1,80},"),
    _Option("7z", "-p"),
    _Option("zip, unzip", _spaced_or_joined("-P")),
    _Option("openssl", _spaced("-k") + """|-pass(?:in|out|word)? ["']?pass:"""),
    _Option("unlock-keychain, create-keychain, altool, signtool", _spaced("[-/]p")),
    _Option("security import", _spaced("-P")),
    _Option("secret set", _spaced("--body|-b|--value")),
    # Any other tool that logs in
    _Option("login, signin", _spaced("-p|-t|-k"), "random"),
)
_COMMANDS = [
    (command.split()[-1], command, option) for option in _SECRET_OPTIONS for command in option.commands.split(", ")
]

_NOT_AN_ASSIGNMENT = r"(?![\w-]{1,40}=[^\s=])"
_LOGIN_TOOLS = "cargo|vault|bao|wandb|snyk|consul"
_SETTING = r"\.[\w.-]{1,200}+"
# echo SECRET | docker login --password-stdin
_READS_A_SECRET = r"(?:--password-stdin|--with-token|chpasswd|(?:cargo|vault) login|secret set|sudo -S)"
_PIPED = rf"""\b(?:echo|printf) (?:-n |["']?%s(?:\\n)?["']? )?{_SECRET}["']? ?\|[^|\n]{{0,200}}?{_READS_A_SECRET}"""
_HERE_STRING = rf"{_READS_A_SECRET}[^|\n<]{{0,200}}+<<< ?{_SECRET}"
_STDIN_KEYWORDS = "-stdin --with-token chpasswd cargo vault secret sudo"
# Redis takes `AUTH password` and `AUTH user password`. In a sentence, only a password that is no word is told apart.
_AUTH_ALONE = rf"""(?m)(?:^[ \t]{{0,40}}|> |["'])(?:AUTH|(?<=> )auth)(?:{_OTHER})?{_GAP}{_SECRET}(?=["'\]),]*+\r?$)"""
_AUTH_IN_TEXT = rf"""\bAUTH(?:{_OTHER}(?= \[REDACTED\]| \$| [A-Za-z]{{0,40}}+[\d!#_]))?+{_GAP}{_SECRET}"""


def _rule(keywords: str, check: Check, pattern: str) -> Rule:
    return Rule(_KIND, keywords, check, pattern)


_POSITIONS = Rules(
    [
        # cargo login TOKEN
        _rule(
            _LOGIN_TOOLS.replace("|", " "),
            "password",
            rf"\b(?:{_LOGIN_TOOLS}){_NEXT}(?:login|auth){_OPTIONS}{_GAP}{_NOT_AN_ASSIGNMENT}{_SECRET}",
        ),
        _rule("unseal", "random", rf"\bunseal{_OPTIONS}{_GAP}{_SECRET}"),
        _rule("vault", "random", rf"\bvault token (?:lookup|renew|revoke){_OPTIONS}{_GAP}{_SECRET}"),
        _rule("setapikey", "password", rf"(?i)\bsetapikey{_OPTIONS}{_GAP}{_SECRET}"),
        # nuget push PACKAGE KEY
        _rule("nuget", "token", rf"\bnuget(?:\.exe)?{_NEXT}push{_OTHER}{_GAP}(?!\S{{0,200}}nupkg){_SECRET}"),
        # poetry config http-basic.NAME USER PASSWORD, and the same in Composer
        _rule(
            "http-basic. bitbucket-oauth.", "word", rf"(?:http-basic|bitbucket-oauth){_SETTING}{_OTHER}{_GAP}{_SECRET}"
        ),
        _rule(
            "pypi-token. github-oauth. gitlab-oauth. gitlab-token. bearer.",
            "password",
            rf"\b(?:pypi-token|git(?:hub|lab)-(?:oauth|token)|bearer){_SETTING}{_GAP}{_SECRET}",
        ),
        # bundle config HOST USER:PASSWORD
        _rule("bundle", "literal", rf"\bbundle config(?: set)?{_OPTIONS}{_OTHER}{_GAP}{_USER_AND_SECRET}"),
        _rule("bundle_", "literal", rf"\bBUNDLE_\w{{1,100}}(?:=|: ){_USER_AND_SECRET}"),
        _rule("npmauthident npm_auth_ident", "literal", rf"(?i)npm_?auth_?ident(?::? |=){_USER_AND_SECRET}"),
        _rule("sonar.login sonar_login", "word", rf"""(?i)sonar[._]login["']?(?: ?[=:] ?|, ){_SECRET}"""),
        _rule("auth", "word", _AUTH_ALONE),
        _rule("auth", "password", _AUTH_IN_TEXT),
        _rule(
            "requirepass masterauth",
            "word",
            rf"(?m)(?:^[ \t]{{0,40}}|--|(?i:set) )(?:requirepass|masterauth) {_SECRET}",
        ),
        _rule("setuser", "literal", rf"(?i)\bacl setuser [^>\n]{{1,200}}+(?<=[ '\"])>{_SECRET}"),
        _rule(_STDIN_KEYWORDS, "literal", _PIPED),
        _rule("<<<", "literal", _HERE_STRING),
        _rule("securestring", "literal", rf"(?i)ConvertTo-SecureString (?:-String )?{_SECRET}"),
        _rule("sshpass", "literal", rf"\bsshpass{_NEXT}{_spaced_or_joined('-p')}{_SECRET}"),
        _rule("rabbitmqctl", "literal", rf"\brabbitmqctl (?:add_user|change_password) \S{{1,80}} {_SECRET}"),
        _rule("htpasswd", "literal", rf"\bhtpasswd -[a-zA-Z]{{0,4}}b[a-zA-Z]{{0,4}} \S{{1,200}} \S{{1,80}} {_SECRET}"),
        _rule("alias", "word", rf"\bmc alias set(?:{_OTHER}){{3}}{_GAP}{_SECRET}"),
        # any-tool -u USER -p PASSWORD
        _rule("-p", "random", rf"""(?<=[ "'])(?:-u|--user(?:name)?){_OTHER}{_NEXT}-p{_GAP}{_SECRET}"""),
    ]
)


def command_secrets(text: str, lower: str) -> Iterator[Secret]:
    """Find the credentials in the commands of `text`, of which `lower` is the lower case."""
    yield from _POSITIONS.find(text, lower)
    for keyword, command, option in _COMMANDS:
        if keyword in lower:
            yield from _option_values(text, command, option)


def _option_values(text: str, command: str, option: _Option) -> Iterator[Secret]:
    """Find the values that `option` is given wherever `command` is called. No part of the text is read twice."""
    name = _NEXT.join(map(re.escape, command.split()))
    end = 0
    for call in re.finditer(rf"""\b{name}(?=[ \t"'])""", text, re.ASCII):
        if call.start() < end:
            continue
        boundary = re.compile(_COMMAND_END).search(text, call.end())
        end = boundary.end() if boundary else len(text)
        value_end = 0
        for found in re.compile(rf"""(?<=[ \t"'])(?:{option.option})""", re.ASCII).finditer(text, call.end(), end):
            if found.start() < value_end:
                continue
            # The value is read from the whole text, because it may hold what looks like the command's end.
            value = re.compile(option.secret, re.ASCII).match(text, found.end())
            if value:
                value_end = value.end()
                if passes(option.check, value["secret"]):
                    yield Secret(*value.span("secret"), _KIND)
