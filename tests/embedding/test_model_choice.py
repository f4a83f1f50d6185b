"""Which model serves on a machine, and what the hook does without its vectors."""

import pytest

from orgmem import Memory
from orgmem.advice.by_prompt import records_for
from orgmem.config.team import DEFAULT_MODEL, MINILM_MODEL
from orgmem.embedding import download
from orgmem.embedding.calibration import calibrate
from orgmem.embedding.encoder import open_encoder
from orgmem.embedding.lookup import cached, find_source
from orgmem.embedding.source import PINNED, repository_folder, unavailable
from orgmem.reporting import Reporter

pytestmark = pytest.mark.model

QUESTION = "the docker build ran out of disk space"


@pytest.fixture
def install(model, monkeypatch, tmp_path):
    """Starts with MiniLM alone, and gives a function that adds a model."""
    real = {name: find_source(name, Reporter(), download=True).folder for name in (DEFAULT_MODEL, MINILM_MODEL)}
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))

    def install(name, *_):
        (snapshots := repository_folder(name) / "snapshots").mkdir(parents=True)
        (snapshots / real[name].name).symlink_to(real[name])

    def offline(name, *_):
        raise unavailable(name, "could not be downloaded")

    monkeypatch.setattr(download, "download_model", offline)
    install(MINILM_MODEL)
    return install


@pytest.fixture
def stocked(install, project, notices):
    with Memory.open(project.root, reporter=notices) as memory:
        memory.add({"type": "semantic", "id": "kn-disk", "concept": "构建镜像的时候磁盘空间不足"})
        yield memory


def found(memory):
    return [hit.id for hit in memory.query(QUESTION).hits]


def reminded(memory):
    parts = memory._services
    return [record["id"] for record in parts.cache.read(lambda catalog: records_for(parts, catalog, QUESTION, 3))]


def test_another_model_never_stands_in_for_the_default(stocked, notices):
    assert found(stocked) == []
    assert "keywords only" in notices[0]


def test_the_hook_keeps_its_vectors_when_the_catalog_is_rebuilt(stocked, install):
    install(DEFAULT_MODEL)
    found(stocked)
    stocked._services.cache.reset()
    assert reminded(stocked) == ["kn-disk"]


def test_the_hook_does_not_set_up_a_model_that_has_no_vectors(stocked, install, monkeypatch, tmp_path):
    install(DEFAULT_MODEL)
    monkeypatch.setenv("ORGMEM_CACHE_DIR", str(tmp_path / "cache"))
    (tmp_path / "cache" / "vectors").mkdir(parents=True)
    with Memory.open(stocked.root) as memory:
        assert reminded(memory) == []
    assert not (tmp_path / "cache" / "tokenizers").exists()


def test_a_store_that_names_it_needs_no_approval(stocked, install, notices):
    install(DEFAULT_MODEL)
    stocked.update_settings({"model": MINILM_MODEL})
    assert (found(stocked), stocked._services.indexes.loaded_encoder.name, notices) == (["kn-disk"], MINILM_MODEL, [])


def test_only_the_pinned_revision_is_the_default(install):
    install(DEFAULT_MODEL)
    folder = cached(DEFAULT_MODEL).folder
    assert folder.name == PINNED[DEFAULT_MODEL]
    folder.rename(folder.with_name("0" * 40))
    assert cached(DEFAULT_MODEL) is None


@pytest.mark.parametrize("name", [DEFAULT_MODEL, MINILM_MODEL, "intfloat/e5-small-v2"])
def test_every_model_is_brought_to_one_scale(name, model_cache):
    encoder = open_encoder(name, model_cache, Reporter(), download=True)
    texts = [
        "The deploy failed because the key expired.",
        "An expired key broke the deploy.",
        "How long do owls sleep?",
    ]
    vectors = encoder.encode_passages(texts)
    same, alike, unrelated = calibrate(encoder, model_cache).scaled(vectors @ vectors[0])
    assert same == pytest.approx(1, abs=0.001)
    assert alike > 0.65
    assert abs(unrelated) < 0.3
