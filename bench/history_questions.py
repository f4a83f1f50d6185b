"""How often `query --git` and `why` name the right commit, beside `git log --grep` and `git blame`.

python bench/history_questions.py LABELS.json CLONE [--unrelated DATA_FOLDER]

The labels give a `head` commit, and either `questions` or `lines`, each with its `answers`. The clone is checked out at
that commit, so give it one of its own.
"""

import argparse
import json
import re
import statistics
import subprocess
import time
from collections import Counter
from pathlib import Path
from typing import Any

from corpora import questions_in

from orgmem import Memory


def git(clone: Path, *arguments: str) -> str:
    done = subprocess.run(["git", "-C", str(clone), *arguments], capture_output=True, check=False)
    return done.stdout.decode(errors="replace")


def is_right(clone: Path, commit: str, answers: list[str]) -> bool:
    """Tell whether a commit is one of the answers, or a merge that brought one."""
    return commit in answers or not set(git(clone, "rev-list", f"{commit}^..{commit}").split()).isdisjoint(answers)


def by_grep(clone: Path, question: str) -> list[str]:
    """Return what a patient user of `git log --grep` finds: the commits with most of the question's longest words."""
    words = sorted(set(re.findall(r"\w{4,}", question)), key=lambda word: (-len(word), word))[:3]
    found = Counter(id for word in words for id in git(clone, "rev-list", "-i", "-F", f"--grep={word}", "HEAD").split())
    return [id for id, _ in found.most_common(5)]


def questions(clone: Path, memory: Memory, labelled: list[dict[str, Any]]) -> None:
    right: Counter[str] = Counter()
    for question in labelled:
        ours = [fix.commit for fix in memory.fixes.search(question["text"], limit=5)]
        for name, commits in {"query --git": ours, "git log --grep": by_grep(clone, question["text"])}.items():
            right[name] += any(is_right(clone, commit, question["answers"]) for commit in commits)
    for name, number in right.items():
        print(f"{name}: right among the first five for {number} of {len(labelled)}")


def lines(clone: Path, memory: Memory, labelled: list[dict[str, Any]], verbose: bool) -> None:
    right: Counter[str] = Counter()
    seconds = []
    for line in labelled:
        place = f"{line['path']}:{line['line']}"
        memory.why(place)
        started = time.perf_counter()
        commits = memory.why(place).commits
        seconds.append(time.perf_counter() - started)
        ours = commits[0].commit if commits else "none"
        blamed = git(clone, "blame", "--porcelain", f"-L{line['line']},+1", "--", line["path"]).split()[0]
        right["why"] += is_right(clone, ours, line["answers"])
        right["git blame"] += is_right(clone, blamed, line["answers"])
        if verbose and not is_right(clone, ours, line["answers"]):
            print(f"{place}: {ours[:9]}, and not {line['answers'][0][:9]}")
    for name, number in right.items():
        print(f"{name}: right first for {number} of {len(labelled)}")
    print(f"why takes {statistics.median(seconds):.2f} s at the median, and {max(seconds):.2f} s at most")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("labels", type=Path)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--unrelated", type=Path, help="a BEIR-layout folder whose questions should find nothing")
    parser.add_argument("--verbose", action="store_true", help="name each line that is missed")
    arguments = parser.parse_args()
    labels = json.loads(arguments.labels.read_text(encoding="utf-8"))
    clone = arguments.clone.resolve()
    git(clone, "checkout", "--force", "--detach", labels["head"])
    memory = Memory.open(clone, optional=True, search_parents=False)
    if "lines" in labels:
        lines(clone, memory, labels["lines"], arguments.verbose)
    else:
        questions(clone, memory, labels["questions"])
    if arguments.unrelated:
        unrelated = [question.text for question in questions_in(arguments.unrelated)][:300]
        silent = sum(not memory.fixes.search(text, limit=1) for text in unrelated)
        print(f"nothing found for {silent} of {len(unrelated)} unrelated questions")


if __name__ == "__main__":
    main()
