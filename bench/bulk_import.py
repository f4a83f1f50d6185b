"""The time and memory of importing 1,000 and 10,000 JSON Lines records. Embedding is no part of an import.

python bench/bulk_import.py DATA_FOLDER... [--against OTHER_CHECKOUT]
"""

import argparse
import json
import sys
import tempfile
from collections.abc import Callable
from itertools import islice
from pathlib import Path

from corpora import mixed_records
from timing import Command, peak_megabytes, seconds

ORGMEM = [sys.executable, "-m", "orgmem"]
HERE = Path(__file__).resolve().parents[1]


def measure(records: list[dict[str, object]], source: Path = HERE) -> tuple[float, float]:
    """The seconds and the peak megabytes, from two runs, since watching the memory takes a core's time."""
    return run(seconds, records, source), run(lambda command: peak_megabytes(command, every=0.1), records, source)


def run(gauge: Callable[[Command], float], records: list[dict[str, object]], source: Path) -> float:
    with tempfile.TemporaryDirectory() as name:
        (project := Path(name, "project")).mkdir()
        Path(name, "records.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
        env = {"ORGMEM_CACHE_DIR": str(Path(name, "cache")), "PYTHONPATH": str(source)}
        seconds(Command([*ORGMEM, "init"], project, env=env))
        figure = gauge(Command([*ORGMEM, "import", "../records.jsonl"], project, env=env))
        if len(list(project.glob(".claude/memory/episodes/**/*.yaml"))) != len(records):
            raise SystemExit("Not every record was imported.")
        return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folders", type=Path, nargs="+", help="BEIR-layout folders")
    parser.add_argument("--against", type=Path, help="another version's source, to compare with")
    arguments = parser.parse_args()
    if arguments.against and not (arguments.against / "orgmem").is_dir():
        parser.error(f"{arguments.against} holds no orgmem folder")
    records = list(islice(mixed_records(arguments.folders), 10_000))
    measure(records[:10])
    (small, small_peak), (large, large_peak) = measure(records[:1000]), measure(records)
    print(f" 1,000 records {small:6.1f} s {small_peak:5.0f} MB\n10,000 records {large:6.1f} s {large_peak:5.0f} MB")
    print(f"time for a record, 10,000 against 1,000: {large / small / 10:.2f}")
    if arguments.against:
        measure(records[:10], arguments.against.resolve())
        other, other_peak = measure(records, arguments.against.resolve())
        print(f"the other one  {other:6.1f} s {other_peak:5.0f} MB\n{other / large:.1f} times as fast as the other")


if __name__ == "__main__":
    main()
