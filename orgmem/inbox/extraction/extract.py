"""From raw text or a conversation to proposed records, by rules or by the user's own language model."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from orgmem.inbox.extraction.model import by_model
from orgmem.inbox.extraction.rules import by_rules
from orgmem.records.kinds import Flat
from orgmem.services import Services


class Extracted(NamedTuple):
    """Valid records without ids. `by` is "rules" or the model's name."""

    records: list[Flat]
    by: str


def extract(services: Services, text: str, origin: Mapping[str, str] | None = None) -> Extracted:
    """Propose records by the endpoint in the user's `llmUrl`, else by rules.

    Where the model proposes nothing, the rules do.

    Raises ExtractionError if the endpoint cannot be used or its reply is malformed.
    """
    config = services.user_config.read()
    if config.llm_url and text.strip():
        facts = [f"{key}: {origin[key]}" for key in ("command", "edited") if origin and key in origin]
        records, name = by_model(services, config, "\n".join([text, *facts]))
        if records:
            return Extracted(records, name)
    return Extracted(by_rules(text, origin), "rules")
