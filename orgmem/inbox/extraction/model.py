"""Proposals by the user's language model. A valid reply is kept, so the same text is paid for once."""

from __future__ import annotations

import hashlib
import json
from contextlib import suppress
from typing import Any, NamedTuple

from orgmem.config.user import UserConfig
from orgmem.errors import ExtractionError
from orgmem.inbox.extraction.conversation import transcript, turns_in
from orgmem.inbox.extraction.endpoint import Endpoint
from orgmem.inbox.extraction.proposals import keeping, readable
from orgmem.inbox.extraction.replies import EXAMPLES, FORMAT, SCHEMA, SYSTEM_PROMPT, records_in
from orgmem.records.kinds import Flat
from orgmem.records.text import title_of
from orgmem.services import Services
from orgmem.text.lines import without_controls
from orgmem.text.secrets.redaction import redact
from orgmem.text.terms import query_terms, terms_of

MAX_SENT = 50_000
_MAX_TOKENS = 4_000
_KEPT_REPLIES, _KEPT_SECONDS = 1_000, 24 * 3600


class _Reply(NamedTuple):
    model: str
    content: str


def by_model(services: Services, config: UserConfig, text: str) -> tuple[list[Flat], str]:
    """Return the proposals, and the model's name."""
    text = readable(text)
    turns = turns_in(text)
    records, name = _ask(services, config, without_controls(transcript(turns)) if turns else text)
    # A prompt of the user's own may ask for a translation.
    if not (config.llm_system_prompt or config.llm_user_prompt):
        records = _without_inventions(records, text)
    return (records if turns else keeping(text, records)), name


def _without_inventions(records: list[Flat], text: str) -> list[Flat]:
    """Drop each record, cause and prevention that shares no word with the text. Small models copy the examples."""
    stated = set(terms_of(text))

    def is_stated(words: str) -> bool:
        return not stated.isdisjoint(query_terms(words))

    kept = [record for record in records if is_stated(title_of(record))]
    for record in kept:
        learning = record.get("learning", {})
        for key in ("rootCause", "prevention"):
            if learning.get(key) and not is_stated(learning[key]):
                del learning[key]
    return kept


def _ask(services: Services, config: UserConfig, text: str) -> tuple[list[Flat], str]:
    endpoint = Endpoint(config)
    if len(text) > MAX_SENT:
        raise ExtractionError(f"The text is over the {MAX_SENT:,} characters that are sent to a model. Split it.")
    request = _request(config, endpoint, text)
    digest = hashlib.sha256(json.dumps([endpoint.url, request]).encode()).hexdigest()
    kept = _recall(services, digest)
    if kept:
        with suppress(ValueError):  # kept by a version that accepted other replies
            return records_in(kept.content), kept.model
    reply = _reply_in(endpoint.complete(request), endpoint, config.llm_model)
    try:
        records = records_in(reply.content)
    except ValueError as error:
        raise endpoint.error("gave a malformed reply", str(error), "Try again, or try a larger model.") from None
    _keep(services, digest, reply)
    return records, reply.model


def _request(config: UserConfig, endpoint: Endpoint, text: str) -> dict[str, Any]:
    prompt, text = config.llm_user_prompt, redact(endpoint.without_key(text))
    asked = prompt.replace("{text}", text) if "{text}" in prompt else f"{prompt}\n\n{text}".strip()
    return ({"model": config.llm_model} if config.llm_model else {}) | {
        "messages": [
            {"role": "system", "content": f"{config.llm_system_prompt or SYSTEM_PROMPT}\n\n{FORMAT}"},
            *([] if config.llm_system_prompt else EXAMPLES),
            {"role": "user", "content": asked},
        ],
        "temperature": config.llm_temperature,
        "max_tokens": _MAX_TOKENS,
        "response_format": {
            "type": "json_schema",
            "json_schema": {"name": "records", "strict": True, "schema": SCHEMA},
        },
    }


def _reply_in(body: str, endpoint: Endpoint, chosen: str) -> _Reply:
    try:
        completion = json.loads(body)
        choice = completion["choices"][0]
        content, is_cut = choice["message"]["content"], choice.get("finish_reason") == "length"
    except (ValueError, LookupError, TypeError, RecursionError):
        raise endpoint.error("sent no chat completion", body, "Check llmUrl.") from None
    if is_cut:
        raise endpoint.error("was cut off at its token limit", hint="Try a shorter text or a larger model.")
    if not isinstance(content, str) or not content.strip():
        raise endpoint.error("gave an empty reply", str(choice["message"].get("refusal") or ""))
    # llama.cpp names a model by the path of its file.
    served = str(completion.get("model") or "").replace("\\", "/").rpartition("/")[2]
    name = " ".join(without_controls(chosen or endpoint.without_key(served)).split())[:200]
    return _Reply(name or "model", endpoint.without_key(without_controls(content)))


def _recall(services: Services, digest: str) -> _Reply | None:
    if not services.state.exists:
        return None
    with services.state.reading() as db:
        sql = "SELECT model, reply FROM model_replies WHERE digest = ? AND created_at > ?"
        row = db.execute(sql, (digest, services.clock().timestamp() - _KEPT_SECONDS)).fetchone()
    return _Reply(*row) if row else None


def _keep(services: Services, digest: str, reply: _Reply) -> None:
    now = services.clock().timestamp()
    with services.state.writing() as db:
        db.execute("INSERT OR REPLACE INTO model_replies VALUES (?, ?, ?, ?)", (digest, *reply, now))
        db.execute(
            "DELETE FROM model_replies WHERE created_at <= ? OR rowid <= last_insert_rowid() - ?",
            (now - _KEPT_SECONDS, _KEPT_REPLIES),
        )
