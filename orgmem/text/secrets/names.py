"""What a name such as `DB_PASSWORD_PROD` or `clientSecret` says of its value."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import Literal

# A `password` may be any text. A `pass` is probably one. A `token` is issued. A `key` is as often an identifier.
Label = Literal["password", "pass", "token", "key"]

_PASSWORDS = ("password", "passwords", "passwd", "passphrase", "passcode", "密码", "口令", "密碼")
_TOKENS = ("secret", "token", "credential", "credentials", "密钥", "秘钥", "令牌", "凭证", "密鑰")
_KEYS = "key keys auth secrets tokens creds pat bearer"
# The word before `key` or `token` tells a secret one from an open one.
_SECRET_KEYS = (
    "api app access account auth private secret signing encryption master license licence subscription shared "
    "client role admin deploy hmac session"
)
_OPEN_KEYS = (
    "public pub cache primary foreign partition sort idempotency project issue row object routing host kms ssh gpg "
    "dedup lock hash site publishable s3 restore"
)
_OPEN_TOKENS = "page next continuation pagination cancellation sync pad eos bos unk"
# The word before `pass` tells a password from a count of passes.
_ACCOUNTS = "db database mysql pg postgres redis mongo smtp mail ftp ssh sshd admin root user proxy store key require"
_COUNTED = "test tests num n total count render first second min max"
_STAGES = "prod production staging stage dev development qa uat ci live local old new"
# After a secret's name, these words make it the name of a fact about the secret, or of a source file.
_ABOUT = (
    "file files path dir url uri endpoint name names user username type source id ids arn ref ttl length len size "
    "count min max limit expiry expires expiration timeout lifetime age policy algorithm hash digest sha256 checksum "
    "fingerprint version format mode method provider class encoder field header prefix pattern regex enabled required "
    "env var stdin prompt label error at time date rounds expire days seconds port helper command "
    "java py js ts go rb rs cs kt"
)
# A word of a name in any style: `client`, `Secret`, `DB`, or a run of Chinese.
_WORD = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\x00-\x7f]+"


@lru_cache(maxsize=4096)
def label_of(name: str) -> Label | None:
    """Return the kind of secret that `name` names, or None. `PASSWORD_FILE` names only a fact about a secret."""
    words = [word.lower() for word in re.findall(_WORD, name)]
    for index in reversed(range(len(words))):
        if words[index] in _ABOUT.split():
            return "token" if words[-2:] == ["secret", "id"] else None  # Vault's name for a credential
        label = _meaning(words[index], words[index - 1] if index else "", name)
        if label == "password":
            qualified = any(word not in _STAGES.split() for word in words[index + 1 :])
            return "pass" if qualified or words[0] == "test" else "password"
        if label:
            return label
    return None


def _meaning(word: str, previous: str, name: str) -> Label | None:
    """Return the kind of secret that one word of `name` names, given the word before it."""
    if word.endswith(_PASSWORDS):
        return "password"
    if word.endswith(_TOKENS):
        return None if previous in _OPEN_TOKENS.split() else "token"
    if word.endswith(("pass", "pwd", "pw")):
        return _meaning_of_abbreviation(word, previous, name)
    if word.endswith("key"):
        owner = word.removesuffix("key") or previous
        if owner in _SECRET_KEYS.split():
            return "token"
        if owner in _OPEN_KEYS.split():
            return None
    if word in ("auth", "masterauth") and name.endswith(("_auth", "masterauth")):
        return "token"
    return "key" if word in _KEYS.split() else None


def _meaning_of_abbreviation(word: str, previous: str, name: str) -> Label:
    """Tell `dbpass` and `SMTP_PW` from `num_pass` and `bypass`."""
    prefix = re.sub("(?:pass|pwd|pw)$", "", word)
    owner = prefix or previous
    if owner in _ACCOUNTS.split() or (owner and word.endswith("pwd")):
        return "password"
    if owner in _COUNTED.split() or owner in ("by", "com"):
        return "key"
    return "password" if previous and name.isupper() and not prefix else "pass"
