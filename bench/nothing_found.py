"""How often a query gets "nothing found": for a store's own questions, and for another set's.

python bench/nothing_found.py WORK_FOLDER STORE_DATA_FOLDER OTHER_DATA_FOLDER...
"""

import argparse
import random
from pathlib import Path

from corpora import questions_in, store_of


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path, help="where the store is built, and kept for the next run")
    parser.add_argument("folders", type=Path, nargs="+", help="the store's set, then sets on other subjects")
    arguments = parser.parse_args()
    memory = store_of(arguments.folders[0], arguments.work)
    for folder in arguments.folders:
        questions = questions_in(folder)
        sample = random.Random(0).sample(questions, min(300, len(questions)))
        empty = sum(not memory.query(question.text).hits for question in sample)
        print(f"{folder.name:<18}{len(sample):>5} questions {empty / len(sample):6.0%} find nothing")


if __name__ == "__main__":
    main()
