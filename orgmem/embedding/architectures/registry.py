"""The architectures that run in NumPy, by the `model_type` in a model's `config.json`.

To add one, write a class that fits `Architecture` in a file beside this one, and give it a row.
"""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Protocol

from orgmem.embedding.architectures.bert import Bert, XlmRoberta
from orgmem.embedding.architectures.modernbert import ModernBert
from orgmem.embedding.weights import Floats


class Architecture(Protocol):
    """A model's forward pass, from token ids to a vector for each token. Threads may share one."""

    width: int

    def __init__(self, weights_file: Path, config: dict[str, Any]) -> None:
        """Load the model. Raises `ValueError` if the weights do not fit `config`."""

    @staticmethod
    def obstacle(config: dict[str, Any]) -> str:
        """Return what it cannot run in a model with this `config.json`, or nothing."""

    def forward(self, sequences: Sequence[Sequence[int]], *, first_only: bool = False) -> Floats:
        """Return one row for each token of each sequence, or for its first token only.

        Fastest when sorted by length.
        """


ARCHITECTURES: dict[str, type[Architecture]] = {
    "bert": Bert,
    "modernbert": ModernBert,
    "xlm-roberta": XlmRoberta,
}
