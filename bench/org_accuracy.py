"""nDCG@10 of a search in PostgreSQL, as a team's role, beside that of the local index.

python bench/org_accuracy.py WORK_FOLDER DATA_FOLDER...

A set of a few thousand records is compared exactly, so each is also searched as a large one would be: through HNSW.
"""

import argparse
import os
import subprocess
from pathlib import Path
from unittest.mock import patch

from accuracy import MODES, score
from corpora import questions_in, store_of
from org_server import TEAM, server_in

from orgmem.org import scope


def commit_store(project: Path) -> None:
    """Commit the store in a repository of its own, since only committed records are published."""
    identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com")
    for command in (("init", "-q"), ("add", "-A"), ("commit", "-q", "--allow-empty", "-m", "Add the records")):
        subprocess.run(["git", *identity, *command], cwd=project, check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path, help="where the stores are built, and kept for the next run")
    parser.add_argument("folders", type=Path, nargs="+")
    arguments = parser.parse_args()
    print(f"{'set':<18}{'mode':<9}{'local':>7}{'PostgreSQL':>12}{'by HNSW':>9}")
    with server_in(arguments.work / "accuracy-postgres") as server:
        for folder in arguments.folders:
            memory, questions = store_of(folder, arguments.work), questions_in(folder)
            os.environ["ORGMEM_DATABASE_URL"] = server.url()
            commit_store(memory.root)
            memory.org.init(rebuild=True)
            memory.org.sync(folder.name)
            memory.org.grant(folder.name, TEAM)
            server.sql("ANALYZE")
            os.environ["ORGMEM_DATABASE_URL"] = server.url(role=TEAM)
            for mode in MODES:
                local, exact = (score(searcher, questions, mode)[0] for searcher in (memory, memory.org))
                with patch.object(scope, "MAX_LISTED", 0):
                    indexed = score(memory.org, questions, mode)[0]
                print(f"{folder.name:<18}{mode:<9}{local:>7.3f}{exact:>12.3f}{indexed:>9.3f}", flush=True)


if __name__ == "__main__":
    main()
