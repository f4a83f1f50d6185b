"""What the page's tests share: a served project, and ways to use the page. Without a browser, importing it skips."""

import os
import shutil

import pytest
from project import Project
from serving import serving

from orgmem import Memory
from orgmem.store.user_folders import data_folder

pytest.importorskip("fastapi", reason="the extra `web` is not installed")
playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
expect = playwright.expect
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
if not CHROMIUM:
    pytest.skip("chromium is not on PATH", allow_module_level=True)

OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
FILES = {
    "episodes/2026/01/ep-lock.yaml": """
        episode:
          id: ep-lock
          type: failure
          timestamp: "2026-01-05T09:00:00Z"
          event: {description: The migration locked the users table}
          learning: {rootCause: A plain build blocks writes}
          tags: [postgres]
    """,
    "episodes/2026/01/ep-pool.yaml": """
        episode:
          id: ep-pool
          timestamp: "2026-01-04T09:00:00Z"
          event: {description: 🔥🔥 发布时数据库连接被耗尽}
          related: [ep-lock]
    """,
    "signals/2026/01/again.yaml": 'signal: {record: ep-lock, kind: seen, timestamp: "2026-01-09T09:00:00Z"}',
    "semantic/constraints/kn-index.yaml": """
        knowledge:
          id: kn-index
          category: constraint
          concept: Build indexes concurrently
          definition: A plain build **blocks** every migration.
          evidence: [{episode: ep-lock, relevance: 0.9}]
          lastValidated: "2020-01-01T00:00:00Z"
          tags: [postgres]
    """,
    "procedural/db/pr-cancel.yaml": """
        procedure:
          id: pr-cancel
          name: Cancel a stuck query  # agreed with on-call
          owner: platform
          prerequisites: ["Two\\nlines"]
          steps:
            - {step: 1, action: Find it, ticket: DB-7}
            - {step: 2, action: Cancel it, run: echo cancel}
          related: [kn-index]
    """,
}


class Site(Project):
    """One served project for all tests, since a server takes longer to start than a test to run."""

    def __init__(self, root, stack):
        super().__init__(root)
        self.git("init", "-q")
        Memory.open(root, create=True).close()
        self.data_dir = os.environ["ORGMEM_DATA_DIR"]
        self.undo_copies = data_folder(root, create=True) / "versions"
        self.reset()
        self.commit("Write down what we know")
        self.server = stack.enter_context(serving(root))
        self.api = self.server.client()

    def clear(self):
        for file in self.store.rglob("*.yaml"):
            file.unlink()

    def reset(self):
        self.clear()
        shutil.rmtree(self.undo_copies, ignore_errors=True)
        for path, text in FILES.items():
            self.write(path, text.rstrip(" "))

    def record(self, id):
        return self.api.get(f"/memories/{id}").json()

    def change(self, id, changes):
        version = self.api.get(f"/memories/{id}").headers["ETag"]
        self.api.patch(f"/memories/{id}", json=changes, headers={"If-Match": version}).raise_for_status()

    def waiting(self):
        return self.api.get("/inbox").json()["items"]


def titles(page):
    return page.locator(".hit h2")


def box(page, label):
    return page.get_by_label(label, exact=True)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).last.click()


def click_twice(page, target, pause):
    """Two clicks at one place, as slowly as a person's hand makes them."""
    area = target.bounding_box()
    for _ in range(2):
        page.mouse.click(area["x"] + area["width"] / 2, area["y"] + area["height"] / 2)
        page.wait_for_timeout(pause)


def visit(page, route):
    page.evaluate("async (route) => (await import('./static/router.js')).go(route)", f"#/{route}")
    expect(page.locator(".loading")).to_have_count(0)
