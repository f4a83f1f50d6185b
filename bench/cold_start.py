"""A cold `orgmem query` and `orgmem add`, against merely importing the libraries that a query needs.

python bench/cold_start.py WORK_FOLDER DATA_FOLDER
"""

import argparse
import time
from pathlib import Path

from corpora import questions_in, store_of
from timing import IMPORTS, ORGMEM, Command, medians, peak_megabytes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path, help="where the store is built, and kept for the next run")
    parser.add_argument("folder", type=Path, help="a BEIR-layout folder")
    parser.add_argument("--rounds", type=int, default=21)
    arguments = parser.parse_args()
    memory = store_of(arguments.folder, arguments.work)
    records = len(memory.ids())

    def undo_add() -> None:
        for id in memory.ids("kn-"):
            memory.delete(id)
        time.sleep(0.05)
        memory.stats()
        memory.close()

    commands = {
        "imports": Command(IMPORTS, before=undo_add),
        "query": Command([ORGMEM, "query", questions_in(arguments.folder)[2].text], memory.root),
        "add": Command([ORGMEM, "add", "knowledge", "Pin the compression library", "-t", "build"], memory.root),
    }
    times = medians(commands, arguments.rounds)
    print(f"{records:,} records")
    for name, command in commands.items():
        ratio, peak = times[name] / times["imports"], peak_megabytes(command)
        print(f"{name:<8}{times[name] * 1000:6.0f} ms {ratio:6.2f} x imports {peak:6.0f} MB")
    print(f"add / query: {times['add'] / times['query']:.2f}")
    undo_add()


if __name__ == "__main__":
    main()
