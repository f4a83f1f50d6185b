"""Lessons that the hook noticed. They wait in the inbox until somebody has looked at them."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import closing

from orgmem.inbox.inbox import Inbox, was_rejected
from orgmem.services import Services
from orgmem.store.state import BRIEF_WAIT_SECONDS
from orgmem.text.secrets.redaction import redact


def offer_candidate(services: Services, text: str, origin: Mapping[str, str]) -> None:
    """Put a failure that was mended into the inbox.

    The first line of `text` is a title. `origin` has the `command`, its `fingerprint` and the files `edited`.
    """
    # The inbox redacts too, but would not know half a secret.
    origin = {key: redact(value)[:3000] for key, value in origin.items()}
    with closing(services.state), services.state.writing(BRIEF_WAIT_SECONDS) as db:
        if not was_rejected(db, origin["fingerprint"]):
            Inbox(services).add(text, origin=origin)
