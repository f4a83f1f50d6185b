"""A question is embedded once while it is recent."""

import numpy as np

from orgmem.search.query_vectors import QueryVectors


class Lengths:
    def __init__(self):
        self.calls = []

    def encode_query(self, text):
        self.calls.append(text)
        return np.array([len(text)], np.float32)


def test_a_recent_question_is_not_embedded_again():
    vectors, model = QueryVectors(), Lengths()
    assert [vectors.of(model, text)[0] for text in ("a", "bb", "a")] == [1, 2, 1]
    assert model.calls == ["a", "bb"]


def test_old_questions_are_forgotten():
    vectors, model = QueryVectors(), Lengths()
    for number in [*range(100), 0]:
        vectors.of(model, str(number))
    assert model.calls.count("0") == 2
