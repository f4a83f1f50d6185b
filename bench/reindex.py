"""A first `reindex` of this checkout against another's, and the nDCG@10 that each then reaches.

python bench/reindex.py WORK_FOLDER OTHER_CHECKOUT DATA_FOLDER...
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from corpora import as_record, read_lines
from timing import Command, seconds

ORGMEM = [sys.executable, "-m", "orgmem"]
HERE = Path(__file__).resolve().parents[1]


def measure(code: Path, work: Path, folder: Path) -> tuple[float, str]:
    """The seconds of a first `reindex`, and the row of `accuracy.py`. Each checkout imports a store of its own."""
    project, cache = work / folder.name, work / "cache"
    shutil.rmtree(project, ignore_errors=True)
    # What is prepared once for a model stays, as it would on a machine that has used orgmem before.
    shutil.rmtree(cache / "vectors", ignore_errors=True)
    project.mkdir(parents=True)
    records = map(as_record, read_lines(folder / "corpus.jsonl"))
    (project / "records.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    env = {"PYTHONPATH": str(code), "ORGMEM_CACHE_DIR": str(cache)}
    seconds(Command([*ORGMEM, "init"], project, env=env))
    seconds(Command([*ORGMEM, "import", "records.jsonl"], project, env=env))
    elapsed = seconds(Command([*ORGMEM, "reindex", "--rebuild"], project, env=env))
    accuracy = [sys.executable, HERE / "bench/accuracy.py", work, folder, "--mode", "hybrid"]
    table = subprocess.run(accuracy, env=os.environ | env, capture_output=True, text=True, check=True).stdout
    return elapsed, table.splitlines()[-1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path, help="where the stores are built")
    parser.add_argument("other", type=Path, help="the top of the other checkout")
    parser.add_argument("folders", type=Path, nargs="+", help="BEIR-layout folders")
    arguments = parser.parse_args()
    for folder in arguments.folders:
        times = {}
        for side, code in {"this": HERE, "other": arguments.other.resolve()}.items():
            times[side], row = measure(code, arguments.work.resolve() / side, folder)
            print(f"{side:<6}{times[side]:6.1f} s  {row}", flush=True)
        print(f"{times['other'] / times['this']:.2f} times as fast", flush=True)


if __name__ == "__main__":
    main()
