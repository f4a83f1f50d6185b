"""A first `reindex` of this checkout against another's, and the nDCG@10 that each then reaches.

python bench/reindex.py WORK_FOLDER OTHER_CHECKOUT DATA_FOLDER...
"""

import argparse
import os
import shutil
import subprocess
import sys
from pathlib import Path

from corpora import store_of
from timing import Command, seconds

HERE = Path(__file__).resolve().parents[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path, help="where the stores are built, and kept for the next run")
    parser.add_argument("other", type=Path, help="the top of the other checkout")
    parser.add_argument("folders", type=Path, nargs="+", help="BEIR-layout folders")
    arguments = parser.parse_args()
    work = arguments.work.resolve()
    for folder in arguments.folders:
        root = store_of(folder, work, embed=False).root
        times = {}
        for side, code in {"this": HERE, "other": arguments.other.resolve()}.items():
            cache = work / f"cache-{side}"
            env = {"PYTHONPATH": str(code), "ORGMEM_CACHE_DIR": str(cache)}
            # What is prepared once for a model stays, as it would on a machine that has used orgmem before.
            shutil.rmtree(cache / "vectors", ignore_errors=True)
            times[side] = seconds(Command([sys.executable, "-m", "orgmem", "reindex", "--rebuild"], root, env=env))
            accuracy = [sys.executable, HERE / "bench/accuracy.py", work, folder, "--mode", "hybrid"]
            table = subprocess.run(accuracy, env=os.environ | env, capture_output=True, text=True, check=True).stdout
            print(f"{side:<6}{times[side]:6.1f} s  {table.splitlines()[-1]}", flush=True)
        print(f"{times['other'] / times['this']:.2f} times as fast")


if __name__ == "__main__":
    main()
