"""The encoders, on real models. Those missing from the Hugging Face cache are downloaded."""

from __future__ import annotations

import hashlib
import json
import os
import random
import re
import shutil
import socket
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from orgmem.config.team import DEFAULT_MODEL
from orgmem.embedding.encoder import open_encoder
from orgmem.embedding.library_encoder import LibraryEncoder
from orgmem.embedding.lookup import find_source
from orgmem.embedding.pieces import PieceTokenizer
from orgmem.embedding.recipe import read_recipe
from orgmem.embedding.tokenizer import load_tokenizer
from orgmem.errors import ModelUnavailableError
from orgmem.reporting import Reporter

pytestmark = pytest.mark.model

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
E5 = "intfloat/e5-small-v2"
ROBERTA = "ibm-granite/granite-embedding-107m-multilingual"

TEXTS = [
    "Tokens were rejected after the deploy because the signing key had changed.",
    "数据库连接池耗尽，导致所有请求超时。",
    "ok",
    "The nightly build ran out of disk space while unpacking getUserId fixtures (AUTH-001). " * 40,
    "",
    "迁移脚本锁住了订单表，回滚之后服务才恢复。" * 40,
    "no",
]


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture(scope="module")
def multilingual(cache):
    """Opened a second time, so that it runs on the cached pieces."""
    open_encoder(MULTILINGUAL, cache, Reporter(), download=True).encode_query("warm")
    return open_encoder(MULTILINGUAL, cache, Reporter(), download=False)


@pytest.fixture(scope="module")
def english(cache):
    return open_encoder(ENGLISH, cache, Reporter(), download=True)


@pytest.fixture
def folder(tmp_path):
    """A copy of the English model, free to be changed."""
    yield shutil.copytree(recipe_of(ENGLISH).source.folder, tmp_path / "model")
    shutil.rmtree(tmp_path / "model", ignore_errors=True)


@pytest.fixture
def library():
    return pytest.importorskip("sentence_transformers", reason="needs the sentence-transformers extra")


def recipe_of(model):
    return read_recipe(find_source(str(model), Reporter(), download=True))


def open_folder(folder):
    return open_encoder(str(folder), folder.parent / "cache", Reporter(), download=False)


def edit(path, **changes):
    old = json.loads(path.read_bytes()) if path.exists() else {}
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(old | changes))


def add_module(folder, kind, path):
    modules = json.loads((folder / "modules.json").read_bytes())
    modules.append({"idx": len(modules), "name": str(len(modules)), "path": path, "type": kind})
    (folder / "modules.json").write_text(json.dumps(modules))


def add_dense(folder, activation="torch.nn.modules.activation.Tanh"):
    add_module(folder, "sentence_transformers.models.Dense", "3_Dense")
    config = {"in_features": 384, "out_features": 8, "bias": False, "activation_function": activation}
    edit(folder / "3_Dense/config.json", **config)
    write_tensors(folder / "3_Dense/model.safetensors", {"linear.weight": np.eye(8, 384, dtype="f4")}, "F32")


def read_tensors(path):
    data = path.read_bytes()
    start = 8 + int.from_bytes(data[:8], "little")
    return {
        name: np.ndarray(entry["shape"], "<f4", data, start + entry["data_offsets"][0])
        for name, entry in json.loads(data[8:start]).items()
        if entry.get("dtype") == "F32"
    }


def write_tensors(path, tensors, dtype):
    header, end = {}, 0
    for name, array in tensors.items():
        header[name] = {"dtype": dtype, "shape": array.shape, "data_offsets": [end, end + array.nbytes]}
        end += array.nbytes
    text = json.dumps(header).encode()
    path.write_bytes(b"".join([len(text).to_bytes(8, "little"), text, *map(np.ndarray.tobytes, tensors.values())]))


def worst_cosine(ours, theirs):
    return np.sum(ours * theirs, axis=-1).min()


def refusal(model, cache, match):
    with pytest.raises(ModelUnavailableError, match=match) as caught:
        open_encoder(str(model), cache, Reporter(), download=False).encode_query("a query")
    assert "\n" not in str(caught.value)


def run_python(code, *arguments, **variables):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, timeout=120)


# Vectors


def test_a_question_finds_its_answer_in_the_other_language(multilingual):
    passages = multilingual.encode_passages(TEXTS)
    assert np.argmax(passages @ multilingual.encode_query("部署之后令牌被拒绝")) == 0
    assert np.argmax(passages @ multilingual.encode_query("database connection pool exhausted")) == 1


def test_a_vector_does_not_depend_on_its_batch(english):
    together = english.encode_passages(TEXTS * 3)
    assert (together.shape, together.dtype) == ((len(TEXTS) * 3, 384), np.float32)
    alone = np.concatenate([english.encode_passages([text]) for text in TEXTS] * 3)
    np.testing.assert_allclose(together, alone, atol=1e-5)
    assert english.encode_passages([]).shape == (0, 384)


@pytest.mark.parametrize(
    "text",
    ["", " \n", "a\0b", "half \ud83d pair", "x" * 100_000, "连接超时" * 25_000],
    ids=["empty", "blank", "nul", "surrogate", "one long word", "long Chinese"],
)
def test_any_string_gives_a_unit_vector(multilingual, english, text):
    for encoder in (multilingual, english):
        vector = encoder.encode_query(text)
        assert (vector.shape, vector.dtype) == ((384,), np.float32)
        assert np.linalg.norm(vector) == pytest.approx(1, abs=1e-5)


def test_threads_can_share_an_encoder(multilingual):
    queries = [f"{TEXTS[n % 2]} {n}" for n in range(8)]
    with ThreadPoolExecutor(4) as pool:
        shared = list(pool.map(multilingual.encode_query, queries))
    np.testing.assert_allclose(shared, [multilingual.encode_query(query) for query in queries], atol=1e-5)


PASSAGES = [
    "Deploy failed",
    "部署因连接池耗尽而失败。",
    "The pool ran dry, so every request waited for a connection. " * 30,
]


@pytest.fixture(scope="module")
def default(model_cache):
    return open_encoder(DEFAULT_MODEL, model_cache, Reporter(), download=False)


def test_passages_in_integers_stay_close_to_the_exact_vectors(default):
    exact, rounded = default.encode_queries(PASSAGES), default.encode_passages(PASSAGES)
    assert 0.99 < worst_cosine(rounded, exact) < 0.99999


def test_the_graph_is_prepared_once_and_again_if_it_is_damaged(default, model_cache, tmp_path):
    wanted = default.encode_passages(PASSAGES)
    shutil.copytree(model_cache / "tokenizers", tmp_path / "tokenizers")
    [graph] = shutil.copytree(model_cache / "graphs", tmp_path / "graphs").glob("granite-embedding-97m*")
    whole = graph.read_bytes()
    graph.write_bytes(whole[: len(whole) // 2])
    rebuilt = open_encoder(DEFAULT_MODEL, tmp_path, Reporter(), download=False).encode_passages(PASSAGES)
    assert (np.array_equal(rebuilt, wanted), graph.read_bytes() == whole) == (True, True)
    code = (
        "import os, pathlib, sys; from orgmem import Reporter; from orgmem.embedding.encoder import open_encoder\n"
        "open_encoder(sys.argv[1], pathlib.Path(sys.argv[2]), Reporter(), download=False).encode_passages(['a'])\n"
        "print('onnx' in sys.modules, os.environ['ORT_DISABLE_TELEMETRY'])"
    )
    assert run_python(code, DEFAULT_MODEL, tmp_path, ORT_DISABLE_TELEMETRY="0").stdout.split() == ["False", "1"]


def test_a_query_imports_nothing_heavy(multilingual, cache):
    code = """
import pathlib, sys
from orgmem.reporting import Reporter
from orgmem.embedding.encoder import open_encoder
open_encoder(sys.argv[1], pathlib.Path(sys.argv[2]), Reporter(), download=True).encode_query("a query")
print(*{"huggingface_hub", "torch", "pydantic", "rich", "safetensors", "ssl"} & set(sys.modules), end="")
"""
    result = run_python(code, MULTILINGUAL, cache)
    assert (result.returncode, result.stdout, result.stderr) == (0, "", "")


# Agreement with sentence-transformers


@pytest.mark.parametrize(
    ("model", "query", "passage"), [(MULTILINGUAL, "", ""), (ENGLISH, "", ""), (E5, "query: ", "passage: ")]
)
def test_numpy_agrees_with_the_library(library, multilingual, cache, model, query, passage):
    ours = open_encoder(model, cache, Reporter(), download=True)
    theirs = library.SentenceTransformer(str(recipe_of(model).source.folder), device="cpu")
    expected = theirs.encode([query + TEXTS[0], *(passage + t for t in TEXTS)], normalize_embeddings=True)
    assert ours.max_tokens == theirs.max_seq_length
    assert worst_cosine(ours.encode_query(TEXTS[0]), expected[0]) >= 0.9999
    assert worst_cosine(ours.encode_passages(TEXTS), expected[1:]) >= 0.9999


@pytest.mark.parametrize("model", [DEFAULT_MODEL, ROBERTA])
def test_xlm_roberta_and_modernbert_agree_with_the_library(library, tmp_path, model):
    ours = open_encoder(model, tmp_path, Reporter(), download=True, quick=True)
    theirs = library.SentenceTransformer(str(recipe_of(model).source.folder), device="cpu").float()
    theirs.max_seq_length = ours.max_tokens
    expected = theirs.encode([text.strip() for text in TEXTS], normalize_embeddings=True)
    assert worst_cosine(ours.encode_query(TEXTS[0]), expected[0]) >= 0.99999  # weights converted piece by piece
    assert worst_cosine(ours.encode_queries(TEXTS), expected) >= 0.99999
    assert worst_cosine(ours.encode_passages(TEXTS), expected) >= 0.99  # ModernBERT's are in integers


def test_both_encoders_follow_the_models_settings(library, folder, english, capfd):
    edit(folder / "1_Pooling/config.json", pooling_mode_cls_token=True, pooling_mode_mean_tokens=False)
    edit(folder / "tokenizer_config.json", do_lower_case=False)
    edit(folder / "sentence_bert_config.json", max_seq_length=24, do_lower_case=True)
    edit(folder / "config_sentence_transformers.json", prompts={"query": "Ask: ", "document": "Note: "})
    ours, theirs = open_folder(folder), LibraryEncoder(recipe_of(folder))
    assert (ours.key, ours.max_tokens) == (theirs.key, 24)
    assert worst_cosine(ours.encode_passages(TEXTS), theirs.encode_passages(TEXTS)) >= 0.9999
    assert worst_cosine(ours.encode_query(TEXTS[0]), theirs.encode_query(TEXTS[0])) >= 0.9999
    assert worst_cosine(ours.encode_query(TEXTS[0]), english.encode_query(TEXTS[0])) < 0.9
    assert capfd.readouterr() == ("", "")


def test_a_dense_module_runs_in_the_library(library, folder, english):
    add_dense(folder)
    encoder = open_folder(folder)
    expected = np.tanh(english.encode_query(TEXTS[0])[:8])
    assert worst_cosine(encoder.encode_query(TEXTS[0]), expected / np.linalg.norm(expected)) >= 0.9999
    assert encoder.encode_passages([]).shape == (0, 8)


def test_another_architecture_names_the_missing_extra(folder, cache, monkeypatch):
    monkeypatch.setitem(sys.modules, "sentence_transformers", None)
    edit(folder / "config.json", model_type="mpnet")
    refusal(folder, cache, "mpnet.*" + re.escape('pip install ".[sentence-transformers]"'))


# The small tokenizer


@pytest.mark.parametrize("model", [MULTILINGUAL, DEFAULT_MODEL])
def test_cached_pieces_give_the_same_ids_as_the_whole_tokenizer(model_cache, model):
    (encoder := open_encoder(model, model_cache, Reporter(), download=True)).encode_query("warm")
    (whole := load_tokenizer(recipe_of(model))).enable_truncation(128)
    small = PieceTokenizer(next(model_cache.rglob(f"{encoder.key}*.sqlite")))
    parts = [*TEXTS[0].split(), *TEXTS[1], *"  \t\n\0\u200d\u0301\u0338\u3000\ufeff▁ﬁ㍿İß①"]
    parts += [
        "<s>",
        "</s>",
        " <mask>",
        "<unk>",
        "<|return|>",
        "＜s＞",
        "👩‍💻",
        "𠮷",
        "0000000",
        "......",
        "ภาษาไทย",
        "한국어",
        "مرحبا",
    ]
    chance = random.Random(7)

    def part():
        return chance.choice(parts) if chance.random() < 0.85 else chr(chance.randrange(0xD800))

    texts = TEXTS + ["".join(part() for _ in range(chance.randrange(40))) for _ in range(1000)]
    expected = [whole.encode(text).ids for text in texts]
    assert [small.ids([text], 128)[0] for text in texts] == expected
    assert small.ids(texts, 128) == expected


@pytest.mark.parametrize("place", ["start", "middle"])
def test_damaged_pieces_are_rebuilt(multilingual, cache, tmp_path, place):
    path = next(shutil.copytree(cache, tmp_path / "cache").rglob("*.sqlite"))
    data = bytearray(path.read_bytes())
    start, end = (0, 100) if place == "start" else (len(data) // 10, len(data) // 2)
    data[start:end] = bytes(end - start)
    path.write_bytes(data)
    encoder = open_encoder(MULTILINGUAL, tmp_path / "cache", Reporter(), download=False)
    np.testing.assert_allclose(encoder.encode_query(TEXTS[0]), multilingual.encode_query(TEXTS[0]), atol=1e-6)
    assert PieceTokenizer(path).ids(TEXTS, 128)
    assert list(path.parent.iterdir()) == [path]


def test_a_cache_that_cannot_be_written_is_done_without(multilingual, tmp_path):
    (tmp_path / "file").touch()
    encoder = open_encoder(MULTILINGUAL, tmp_path / "file", Reporter(), download=False)
    assert worst_cosine(encoder.encode_query(TEXTS[1]), multilingual.encode_query(TEXTS[1])) >= 0.9999


# Local folders


def test_a_folder_works_and_its_key_follows_its_files(folder, english):
    encoder = open_folder(folder)
    assert worst_cosine(encoder.encode_passages(TEXTS), english.encode_passages(TEXTS)) >= 0.9999
    assert re.fullmatch(r"[a-z0-9-]{1,64}", encoder.key)
    assert open_folder(folder).key == encoder.key
    os.utime(folder / "model.safetensors", (1, 1))
    assert open_folder(folder).key != encoder.key


def test_a_model_with_only_a_word_list_works(folder, english):
    vocabulary = json.loads((folder / "tokenizer.json").read_bytes())["model"]["vocab"]
    (folder / "vocab.txt").write_bytes("\n".join(sorted(vocabulary, key=vocabulary.get)).encode())
    (folder / "tokenizer.json").unlink()
    assert worst_cosine(open_folder(folder).encode_passages(TEXTS), english.encode_passages(TEXTS)) >= 0.9999


@pytest.mark.parametrize("dtype", ["F16", "BF16"])
def test_half_precision_weights_with_a_prefix_work(folder, english, dtype):
    def narrow(array):
        return array.astype("<f2") if dtype == "F16" else ((array.view("<u4") + 0x8000) >> 16).astype("<u2")

    path = folder / "model.safetensors"
    write_tensors(path, {f"bert.{name}": narrow(array) for name, array in read_tensors(path).items()}, dtype)
    assert worst_cosine(open_folder(folder).encode_passages(TEXTS), english.encode_passages(TEXTS)) >= 0.999


@pytest.mark.parametrize(
    ("file", "size"),
    [
        ("model.safetensors", 0),
        ("model.safetensors", 100),
        ("model.safetensors", 50_000_000),
        ("tokenizer.json", 100),
        ("config.json", 10),
    ],
)
def test_a_truncated_file_is_named(folder, cache, file, size):
    os.truncate(folder / file, size)
    refusal(folder, cache, f"damaged.*{file}")


def test_pickled_weights_are_refused(folder, cache):
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    refusal(folder, cache, "only safetensors")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda f: add_module(f, "custom.Module", ""), "not trusted"),
        (lambda f: add_module(f, "sentence_transformers.models.Normalize", "../other"), "outside"),
        (lambda f: edit(f / "3_Dense/config.json", activation_function="os.getcwd"), "could run code"),
        (lambda f: edit(f / "config.json", transformers_weights="adapter_model.bin"), "could run code"),
        (
            lambda f: edit(f / "sentence_bert_config.json", model_args={"weights_only": False}),
            "could run code",
        ),
        (lambda f: (f / "3_Dense/model.safetensors").unlink(), "only safetensors"),
    ],
    ids=["class", "path", "activation", "other weights", "loader arguments", "dense without safetensors"],
)
def test_a_model_cannot_choose_what_the_library_runs(folder, cache, change, message):
    add_dense(folder)
    change(folder)
    refusal(folder, cache, message)


def test_a_missing_model_says_how_to_get_it(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    refusal(MULTILINGUAL, tmp_path, "not downloaded; run `orgmem reindex`")
    refusal(tmp_path / "nowhere", tmp_path, "neither a folder")


def test_a_folder_cannot_stand_in_for_a_hub_name(tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "team/model").mkdir(parents=True)
    refusal("team/model", tmp_path, re.escape("write ./team/model"))


# Downloads. huggingface_hub reads its settings on import, so each runs in a process of its own.

OPEN_FROM_HUB = """
import pathlib, sys
from orgmem.errors import ModelUnavailableError
from orgmem.reporting import Reporter
from orgmem.embedding.encoder import open_encoder
reporter = Reporter()
reporter.notice = print
try:
    encoder = open_encoder("team/model", pathlib.Path(sys.argv[1]), reporter, download=True)
    print(encoder.encode_query("a").shape)
except ModelUnavailableError as error:
    print(error)
"""


def open_from_hub(home, port, offline="0", token=""):
    result = run_python(
        OPEN_FROM_HUB,
        home,
        HF_HOME=str(home),
        HF_HUB_CACHE=str(home / "hub"),
        HF_ENDPOINT=f"http://127.0.0.1:{port}",
        HF_HUB_OFFLINE=offline,
        HF_TOKEN=token,
        HF_HUB_DISABLE_TELEMETRY="1",
        no_proxy="127.0.0.1",
    )
    assert result.stderr == ""
    return result.stdout.splitlines()


class Hub(BaseHTTPRequestHandler):
    """Serves the server's `folder` as team/model, but for the files in its `withheld`. It knows no token."""

    def do_HEAD(self):
        folder, name, commit = self.server.folder, self.path.partition("/resolve/main/")[2], "a" * 40
        files = [path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()]
        listing = {"id": "team/model", "sha": commit, "siblings": [{"rfilename": file} for file in files]}
        body = (folder / name).read_bytes() if name else json.dumps(listing).encode()
        self.send_response(401 if "Authorization" in self.headers else 403 if name in self.server.withheld else 200)
        self.send_header("X-Repo-Commit", commit)
        self.send_header("X-HF-Warning", "unauthenticated; Please set a token.")
        self.send_header("ETag", hashlib.sha256(name.encode()).hexdigest())
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.server.fetched.append(name)
            self.wfile.write(body)

    def do_GET(self):
        self.do_HEAD()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.folder, server.fetched, server.withheld = folder, [], []
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_an_interrupted_download_is_finished_next_time(hub, tmp_path):
    (hub.folder / "pytorch_model.bin").touch()
    hub.withheld = ["model.safetensors"]
    notice, error = open_from_hub(tmp_path, hub.server_port)
    assert notice.startswith("Downloading the model team/model")
    assert "could not be downloaded" in error
    hub.withheld = []
    assert open_from_hub(tmp_path, hub.server_port) == [notice, "(384,)"]
    assert hub.fetched.count("tokenizer.json") == 1
    assert "pytorch_model.bin" not in hub.fetched
    hub.fetched.clear()
    assert open_from_hub(tmp_path, hub.server_port) == ["(384,)"]
    assert hub.fetched == []


def test_a_model_with_no_module_list_is_downloaded_once(hub, tmp_path):
    (hub.folder / "modules.json").unlink()
    assert open_from_hub(tmp_path, hub.server_port)[1:] == ["(384,)"]
    assert open_from_hub(tmp_path, hub.server_port) == ["(384,)"]


def test_offline_mode_is_honoured(hub, tmp_path):
    (error,) = open_from_hub(tmp_path, hub.server_port, offline="1")
    assert "HF_HUB_OFFLINE" in error
    assert hub.fetched == []


def test_a_stale_token_does_not_block_a_public_model(hub, tmp_path):
    assert open_from_hub(tmp_path, hub.server_port, token="stale")[1:] == ["(384,)"]


def test_an_unreachable_hub_suggests_a_mirror(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        _, error = open_from_hub(tmp_path, closed.getsockname()[1])
    assert "HF_ENDPOINT" in error
