"""A word that a search matches is also highlighted."""

import pytest

from orgmem.text.terms import matching_spans, query_terms


@pytest.mark.parametrize(
    ("query", "word"), [("retries", "retry"), ("tried", "try"), ("run", "Ran"), ("write", "wrote")]
)
def test_every_form_of_a_word_is_highlighted(query, word):
    text = f"then {word} again"
    assert [text[start:end] for start, end, _ in matching_spans(text, query_terms(query))] == [word]
