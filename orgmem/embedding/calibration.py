"""Bringing any model's cosines to the scale that orgmem's thresholds are set for.

Unrelated texts score about 0 with one model and 0.75 with another, which would clear most thresholds.
So every cosine that is compared with a threshold goes through `Calibration.scaled` first.
"""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from orgmem.embedding.encoder import Encoder
from orgmem.embedding.passage_cache import Embeddings

_Cosines = TypeVar("_Cosines", float, NDArray[Any])

# No question has to do with any note.
_QUESTIONS = (
    "make the heading a little larger",
    "When did she start learning the violin?",
    "why does the parser skip empty lines",
    "Who saved the penalty in the last minute?",
    "rename this variable and update the callers",
    "How do I rotate a picture by ninety degrees?",
    "what is the boiling point of ethanol",
    "Add a dropdown for choosing the currency",
    "sort the list by surname",
    "Which train goes to the airport on Sundays?",
)
_NOTES = (
    "The cache was cleared twice during the night shift. Response times doubled until it had filled again.",
    "Tomatoes need staking. They grow behind the house, where the wall keeps the wind off and the soil stays warm.",
    "Interest rates rose for the third quarter in a row, and fewer small firms took out loans.",
    "Renew the certificate. It expires every year in March; request a new one, install it, and restart the proxy.",
    "Volcanic rock forms when lava cools quickly, which leaves its crystals too small to see.",
    "We chose a message queue over polling. Consumers can fall behind safely, but each event may arrive twice.",
    "The nightly build ran out of disk space, because old images were never pruned from the runners.",
    "Every hire gets a mentor. They meet weekly for three months, and write down what the handbook lacks.",
)


class Calibration(NamedTuple):
    unrelated: float  # the model's cosine between a question and a note that have nothing in common

    def scaled(self, cosines: _Cosines) -> _Cosines:
        """Return cosines on the common scale: about 0 for unrelated texts, and 1 for the same text."""
        scaled: _Cosines = (cosines - self.unrelated) / (1 - self.unrelated)
        return scaled


_known: WeakKeyDictionary[Encoder, Calibration] = WeakKeyDictionary()


def calibrate(encoder: Encoder, cache: Path) -> Calibration:
    """Return the scale of a model's cosines. It embeds a few sentences, once for each model."""
    if encoder not in _known:
        cosines = Embeddings(cache, encoder, queries=True).of(_QUESTIONS) @ Embeddings(cache, encoder).of(_NOTES).T
        _known[encoder] = Calibration(float(np.clip(cosines.mean(), 0.0, 0.95)))
    return _known[encoder]
