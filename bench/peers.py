"""A cold hybrid `orgmem query` against a cold `mempalace search`, on the same documents.

python bench/peers.py WORK_FOLDER DATA_FOLDER PEER_VENV [--accuracy] [--history CLONE]

The first run installs mempalace into PEER_VENV and loads the documents, which takes about four minutes
for each thousand. If it is stopped, the next run carries on.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path
from statistics import mean

from accuracy import ndcg, score
from corpora import Question, questions_in, read_lines, record_id, store_of
from huggingface_hub import hf_hub_download
from timing import ORGMEM, Command, medians, peak_megabytes

VERSION = "3.11.0"
MODEL = "Xenova/all-MiniLM-L6-v2"
MODEL_FILES = "onnx/model.onnx config.json vocab.txt tokenizer.json tokenizer_config.json special_tokens_map.json"

# Runs in the peer's venv. It returns passages, so 30 are asked for to get ten documents.
SEARCH_ALL = """
import json, sys
from mempalace.config import MempalaceConfig
from mempalace.searcher import search_memories

palace = MempalaceConfig().palace_path
answers = [search_memories(text, palace, n_results=30, candidate_strategy="union") for text in json.load(sys.stdin)]
print(json.dumps([[hit["source_file"] for hit in answer["results"]] for answer in answers]))
"""


class Mempalace:
    """The peer, with a home folder of its own that holds its model and its data."""

    def __init__(self, venv: Path, folder: Path) -> None:
        self._venv, self._folder, self._home = venv, folder, folder / "home"
        self._scripts = Path(sysconfig.get_path("scripts", "venv", {"base": str(venv)}))
        self._env = dict.fromkeys(["HOME", "USERPROFILE"], str(self._home))
        self._env |= {"XDG_CONFIG_HOME": str(self._home / ".config")}
        self._env |= {"ANONYMIZED_TELEMETRY": "False", "ORT_DISABLE_TELEMETRY": "1"}

    def set_up(self, corpus: Path) -> None:
        if not shutil.which("mempalace", path=self._scripts):
            subprocess.run([sys.executable, "-m", "venv", self._venv], check=True)
            packages = [f"mempalace=={VERSION}", "tokenizers<1"]
            subprocess.run([self._scripts / "python", "-m", "pip", "install", "-q", *packages], check=True)
        if not (loaded := self._folder / "loaded").exists():
            self._fetch_model()
            documents = self._write_documents(corpus)
            print(f"Loading {documents} into mempalace", file=sys.stderr)
            self._run("mempalace", "mine", str(documents), "--wing", "team", "--direct")
            loaded.touch()

    def search(self, text: str) -> Command:
        return Command(
            [str(self._scripts / "mempalace"), "search", text, "--results", "10"], self._folder, env=self._env
        )

    def ndcg(self, questions: list[Question]) -> float:
        printed = self._run("python", "-c", SEARCH_ALL, given=json.dumps([question.text for question in questions]))
        return mean(
            ndcg(list(dict.fromkeys(Path(file).stem for file in files)), question.answers)
            for files, question in zip(json.loads(printed.splitlines()[-1]), questions, strict=True)
        )

    def _fetch_model(self) -> None:
        """mempalace would fetch the same model from outside the hub."""
        target = self._home / ".cache/chroma/onnx_models/all-MiniLM-L6-v2/onnx"
        target.mkdir(parents=True, exist_ok=True)
        for name in MODEL_FILES.split():
            shutil.copyfile(hf_hub_download(MODEL, name), target / Path(name).name)

    def _write_documents(self, corpus: Path) -> Path:
        (folder := self._folder / "documents").mkdir(exist_ok=True)
        for document in read_lines(corpus):
            # mempalace passes over a file that it has loaded, unless the file was written since.
            if not (file := folder / f"{record_id(document['_id'])}.md").exists():
                heading = f"# {document['title']}\n\n" if document.get("title") else ""
                file.write_text(f"{heading}{document['text']}\n", encoding="utf-8")
        return folder

    def _run(self, program: str, *arguments: str, given: str = "") -> str:
        command, env = [str(self._scripts / program), *arguments], os.environ | self._env
        return subprocess.check_output(command, cwd=self._folder, env=env, input=given, encoding="utf-8")


def with_history(project: Path, repository: Path, folder: Path) -> Path:
    """Return a clone of the repository that also holds the project's store, with records and commits embedded."""
    if not folder.exists():
        subprocess.run(["git", "clone", "-q", repository, folder], check=True)
    shutil.copytree(project / ".claude", folder / ".claude", dirs_exist_ok=True)
    subprocess.run([ORGMEM, "reindex"], cwd=folder, check=True, capture_output=True)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("work", type=Path, help="where both stores are built, and kept for the next run")
    parser.add_argument("folder", type=Path, help="a BEIR-layout folder")
    parser.add_argument("venv", type=Path, help="the peer's virtual environment, made if it is missing")
    parser.add_argument("--accuracy", action="store_true", help="also score nDCG@10")
    parser.add_argument("--history", type=Path, help="also time a query that searches this repository's commits too")
    parser.add_argument("--rounds", type=int, default=11)
    arguments = parser.parse_args()
    questions = questions_in(arguments.folder)
    if arguments.accuracy and any(question.tags for question in questions):
        parser.error("this set's questions each search one conversation, and the peer is not set up for that")
    peer = Mempalace(arguments.venv.absolute(), arguments.work.absolute() / f"{arguments.folder.name}-mempalace")
    peer.set_up(arguments.folder / "corpus.jsonl")
    memory, text = store_of(arguments.folder, arguments.work), questions[2].text

    commands = {
        "orgmem": Command([ORGMEM, "query", text, "--limit", "10"], memory.root),
        "mempalace": peer.search(text),
    }
    if arguments.history:
        project = with_history(memory.root, arguments.history, arguments.work / "with-history")
        commands["orgmem with commits"] = Command([ORGMEM, "query", text, "--limit", "10"], project)
    times = medians(commands, arguments.rounds)
    print(f"Cold query of {len(text):,} characters, {len(memory.ids()):,} documents, mempalace {VERSION}")
    for name, command in commands.items():
        ratio = times["mempalace"] / times[name]
        print(f"{name:<20}{times[name] * 1000:6.0f} ms {peak_megabytes(command):6.0f} MB {ratio:5.2f} times as fast")
    if arguments.accuracy:
        own, theirs = score(memory, questions, "hybrid")[0], peer.ndcg(questions)
        print(f"nDCG@10 on {len(questions)} queries: orgmem {own:.3f}, mempalace {theirs:.3f}")


if __name__ == "__main__":
    main()
