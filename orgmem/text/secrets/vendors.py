"""Tokens that their issuer marks, which are secrets wherever they stand. The prefixes follow gitleaks' list."""

# ruff: noqa: E501
from __future__ import annotations

import re
from collections.abc import Iterator

from orgmem.text.secrets.spans import Secret

_SHORTEST_TOKEN = 15
# A token may follow an escape such as `\n`, `%3D` or a colour code, but not a word.
_START = r"(?:(?<![A-Za-z0-9])|(?<=\\[nrt])|(?<=%[0-9A-F]{2})|(?<=[\[0-9]m))"
_SAMPLE = r"(?i)x{8}|[-_]your[-_]|[-_]here$"

# The kind, its prefixes, and the pattern of what follows them.
_TOKENS = (
    ("1Password token", "ops_eyJ", r"[\w+/=-]{100,}"),
    ("Adobe secret", "p8e-", r"[A-Za-z0-9]{32}"),
    ("age key", "AGE-SECRET-KEY-1", r"[A-Z0-9]{58}"),
    ("Alibaba Cloud key", "LTAI", r"[A-Za-z0-9]{12,30}\b"),
    ("Anthropic key", "sk-ant-", r"[\w-]{20,}"),
    ("Artifactory key", "AKCp cmVmd", r"[A-Za-z0-9]{59,}"),
    ("Atlassian token", "ATATT3", r"[\w=-]{100,}"),
    ("AWS key", "AKIA ASIA ABIA ACCA", r"[A-Z0-9]{16}\b"),
    ("AWS key", "ABSK bedrock-api-key-", r"[A-Za-z0-9+/=]{100,}"),
    ("Brevo key", "xkeysib-", r"[\w-]{64,}"),
    ("Clojars token", "CLOJARS_", r"[A-Za-z0-9]{60}"),
    ("Databricks token", "dapi", r"[0-9a-f]{32}(?:-\d)?"),
    ("DigitalOcean token", "doo_v1_ dop_v1_ dor_v1_", r"[0-9a-f]{64}"),
    ("Docker Hub token", "dckr_pat_ dckr_oat_", r"[\w-]{20,}"),
    ("Doppler token", "dp.pt.", r"[A-Za-z0-9]{40,}"),
    ("Dynatrace token", "dt0c01.", r"\w{24}\.\w{64}"),
    ("Facebook token", "EAAM EAAC", r"[A-Za-z0-9]{100,}"),
    ("Fly.io token", "fo1_ fm1a_ fm1r_ fm2_", r"[\w+/=-]{43,}"),
    ("GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", r"[A-Za-z0-9]{20,}"),
    ("GitHub token", "github_pat_", r"\w{22,}"),
    ("GitLab token", "glpat- gldt- glrt- glptt- glcbt- gloas- glft- glffct- glimt- glsoat- glagent- GR1348941", r"[\w-]{20,}(?:\.\w\w\.?\w{7,9})?"),
    ("Google key", "AIza", r"[\w-]{35,}"),
    ("Google key", "ya29.", r"[\w.-]{20,}"),
    ("Google key", "GOCSPX-", r"[\w-]{20,}"),
    ("Grafana token", "glc_ glsa_ eyJrIjoi", r"[A-Za-z0-9+/]{32}[\w+/=]*"),
    ("Heroku key", "HRKU-", r"[\w-]{36,}"),
    ("Hugging Face token", "hf_ api_org_", r"[A-Za-z0-9]{30,}"),
    ("Linear key", "lin_api_", r"[A-Za-z0-9]{40}"),
    ("Notion token", "ntn_", r"[A-Za-z0-9]{46}"),
    ("npm token", "npm_", r"[A-Za-z0-9]{30,}"),
    ("OpenAI-style key", "sk-", r"(?:proj|svcacct|admin|or-v1)-[\w-]{20,}|[A-Za-z0-9]{20,}"),
    ("OpenShift token", "sha256~", r"[\w-]{43}"),
    ("Perplexity key", "pplx-", r"[A-Za-z0-9]{48}"),
    ("PlanetScale token", "pscale_tkn_ pscale_oauth_ pscale_pw_", r"[\w=-]{32,}"),
    ("Postman key", "PMAK-", r"[0-9a-f-]{59}"),
    ("Prefect key", "pnu_", r"[A-Za-z0-9]{36}"),
    ("Pulumi token", "pul-", r"[0-9a-f]{40}"),
    ("PyPI token", "pypi-AgE", r"[\w-]{30,}"),
    ("RubyGems key", "rubygems_", r"[0-9a-f]{48}"),
    ("SendGrid key", "SG.", r"[\w-]{22}\.[\w-]{43}"),
    ("Sentry token", "sntrys_ sntryu_", r"[\w+/=]{64,}"),
    ("Shopify token", "shpat_ shpca_ shppa_ shpss_", r"[0-9a-fA-F]{32}"),
    ("Slack token", "xoxa- xoxb- xoxe- xoxo- xoxp- xoxr- xoxs- xapp-", r"[A-Za-z0-9-]{10,}"),
    ("Sourcegraph token", "sgp_", r"\w{40,}"),
    ("Square token", "sq0atp- sq0csp-", r"[\w-]{22,}"),
    ("Stripe key", "sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_ whsec_", r"[A-Za-z0-9]{16,}"),
    ("Tencent Cloud key", "AKID", r"[A-Za-z0-9]{32,}"),
    ("Twilio key", "SK", r"[0-9a-f]{32}\b"),
    ("Vault token", "hvs. hvb.", r"[\w-]{24,}"),
)  # fmt: skip
_PREFIXES = [(prefix, kind, rest) for kind, prefixes, rest in _TOKENS for prefix in prefixes.split()]

# Tokens whose mark is not a plain prefix: the kind, a text that they hold, and their pattern.
_SHAPES = (
    ("JWT", "eyJ", r"(?<![_-])" + _START + r"eyJ[\w-]{8,2000}+\.[\w-]{8,}+(?:\.[\w-]*+){1,3}(?<!\.)"),
    ("Azure secret", "Q~", r"(?<![\w~.])[\w~.]{3}\dQ~[\w~.-]{31,34}"),
    ("Terraform token", ".atlasv1.", r"[A-Za-z0-9]{14}\.atlasv1\.[\w=-]{60,}"),
)
# These keys have no mark to look for, so the pattern starts at their only fixed character.
_ZHIPU_TAIL = r"\.(?<=(?<![0-9a-f])[0-9a-f]{32}\.)(?=[a-z0-9]{0,15}[A-Z])[A-Za-z0-9]{16}(?![A-Za-z0-9])"
_ZHIPU_HEAD_LENGTH = 32
_ZHIPU_LENGTH = 49


def vendor_tokens(text: str) -> Iterator[Secret]:
    """Find the tokens that carry their issuer's mark."""
    long_words = " ".join([word for word in text.split() if len(word) >= _SHORTEST_TOKEN])
    if not long_words:
        return
    for kind, pattern in _patterns_for(long_words):
        for token in re.finditer(pattern, text, re.ASCII):
            if is_issued(token[0]):
                yield Secret(token.start(), token.end(), kind)
    if len(long_words) >= _ZHIPU_LENGTH and "." in long_words:
        for tail in re.finditer(_ZHIPU_TAIL, text):
            yield Secret(tail.start() - _ZHIPU_HEAD_LENGTH, tail.end(), "Zhipu key")


def _patterns_for(words: str) -> Iterator[tuple[str, str]]:
    """Yield the kind and the pattern of each token whose mark occurs in `words`."""
    for prefix, kind, rest in _PREFIXES:
        if prefix in words:
            yield kind, f"{_START}{re.escape(prefix)}(?:{rest})"
    for kind, mark, pattern in _SHAPES:
        if mark in words:
            yield kind, pattern


def is_issued(token: str) -> bool:
    """Tell whether `token` is real, and not a sample from a manual, such as `ghp_xxxx…` or `xoxb-your-bot-token`."""
    return not re.search(_SAMPLE, token)
