"""nDCG@10 and recall@10 of `Memory.query` on BEIR-layout folders, in each mode.

python bench/accuracy.py WORK_FOLDER DATA_FOLDER...
"""

import argparse
import math
from pathlib import Path
from statistics import mean

from corpora import Question, questions_in, store_of

from orgmem import Memory

MODES = ("keyword", "vector", "hybrid")


def ndcg(found: list[str], answers: set[str]) -> float:
    gain = sum(1 / math.log2(rank + 2) for rank, id in enumerate(found[:10]) if id in answers)
    return gain / sum(1 / math.log2(rank + 2) for rank in range(min(10, len(answers))))


def score(memory: Memory, questions: list[Question], mode: str) -> tuple[float, float]:
    ranked = [
        ([hit.id for hit in memory.query(question.text, tags=question.tags, mode=mode).hits], question.answers)
        for question in questions
    ]
    recall = mean(len(answers.intersection(found)) / len(answers) for found, answers in ranked)
    return mean(ndcg(found, answers) for found, answers in ranked), recall


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path, help="where the stores are built, and kept for the next run")
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--mode", choices=MODES, action="append")
    arguments = parser.parse_args()
    print(f"{'set':<18}{'queries':>8}  {'mode':<8}{'nDCG@10':>8}{'recall@10':>11}")
    for folder in arguments.folders:
        memory, questions = store_of(folder, arguments.work), questions_in(folder)
        for mode in arguments.mode or MODES:
            quality, recall = score(memory, questions, mode)
            print(f"{folder.name:<18}{len(questions):>8}  {mode:<8}{quality:>8.3f}{recall:>11.3f}", flush=True)


if __name__ == "__main__":
    main()
