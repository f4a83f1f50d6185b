"""A request that waits for the store's lock holds up no reader."""

from concurrent.futures import ThreadPoolExecutor, wait

import pytest
from serving import serving

pytest.importorskip("fastapi", reason="the extra `web` is not installed")


def test_reads_pass_a_waiting_write(project, memory):
    memory.add({"type": "semantic", "concept": "walrus"})
    with serving(project.root, env={"ORGMEM_MODEL": "none"}) as server, ThreadPoolExecutor(1) as pool:
        reader, writer = server.client(), server.client()
        assert "walrus" in reader.get("/memories").text
        with memory.batch():
            adding = pool.submit(writer.post, "/memories", json={"type": "semantic", "concept": "beaver"})
            assert not wait([adding], 1).done
            assert "walrus" in reader.get("/memories", params={"q": "walrus"}).text
        assert adding.result().status_code == 201
        assert adding.result().json()["id"] in reader.get("/memories", params={"q": "beaver"}).text
