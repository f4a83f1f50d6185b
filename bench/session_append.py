"""Does an append cost more in a long session? The target is at most twice, from 1,000 turns to 100,000.

Run: python bench/session_append.py [TURNS]
"""

import os
import random
import sys
import tempfile
import time
from itertools import accumulate
from pathlib import Path
from statistics import median

from orgmem import Memory

SHORT, ROUNDS, APPENDS = 1_000, 7, 400
TARGET = 2.0


class Talk:
    """Made-up sentences, a few words common and most rare as in real speech. One turn in five is Chinese."""

    def __init__(self) -> None:
        self.random = random.Random(1)
        self.words = ["".join(self.random.choices("etaoinshrdlucmfw", k=3 + n % 7)) for n in range(30_000)]
        self.characters = [chr(0x4E00 + n) for n in range(3_000)]
        self.weights = list(accumulate(1 / rank for rank in range(1, len(self.words) + 1)))

    def turn(self) -> str:
        count = self.random.randint(1, 3)
        if self.random.random() < 0.2:
            weights = self.weights[: len(self.characters)]
            sentences = (self.random.choices(self.characters, cum_weights=weights, k=16) for _ in range(count))
            return "".join("".join(characters) + "。" for characters in sentences)
        sentences = (self.random.choices(self.words, cum_weights=self.weights, k=10) for _ in range(count))
        return " ".join(" ".join(words).capitalize() + "." for words in sentences)


def append(memory: Memory, talk: Talk, count: int) -> float:
    """Seconds for each append. It is a mean, since a median would hide the appends that compress."""
    texts = [talk.turn() for _ in range(count)]
    started = time.perf_counter()
    for number, text in enumerate(texts):
        memory.sessions.append("bench", text, role=("user", "assistant")[number % 2])
    return (time.perf_counter() - started) / count


def main(long: int) -> int:
    talk, times = Talk(), []
    with tempfile.TemporaryDirectory() as folder:
        for purpose in ("cache", "data", "config"):
            os.environ[f"ORGMEM_{purpose.upper()}_DIR"] = str(Path(folder, purpose))
        with Memory.open(folder, create=True, state_file=Path(folder, "long.db")) as large:
            append(large, talk, long)
            for number in range(ROUNDS):
                # A new database each round, so that the short session is short.
                with Memory.open(folder, state_file=Path(folder, f"short-{number}.db")) as small:
                    append(small, talk, SHORT)
                    times.append((append(small, talk, APPENDS), append(large, talk, APPENDS)))
            session = large.sessions.get("bench").session
    for turns, seconds in zip((SHORT, long), zip(*times, strict=True), strict=True):
        print(f"{turns:>9,} turns: {1000 * median(seconds):.2f} ms an append")
    ratio = median(slow / fast for fast, slow in times)
    print(f"ratio {ratio:.2f} (target {TARGET:g}); {session.summarised:,} of {session.turn_count:,} turns summarised")
    return int(ratio > TARGET)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 100_000))
