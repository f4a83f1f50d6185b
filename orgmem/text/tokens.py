"""How many tokens a text costs a language model. Each model counts differently, and this usually errs high."""

import re

_PIECE = re.compile(r"[A-Z]?[a-z]{1,6}|[A-Z]{1,2}|[0-9]{1,2}|[^ ]")


def estimate_tokens(text: str) -> int:
    """Estimate a text's tokens.

    Texts joined together never cost more than they do apart, so a budget can be spent piece by piece.
    """
    # A Chinese character is three bytes, and comes to one and a half tokens.
    extra_bytes = len(text.encode(errors="replace")) - len(text)
    return max(_PIECE.subn("", text)[1] + -(-extra_bytes // 4), -(-len(text) // 4))
