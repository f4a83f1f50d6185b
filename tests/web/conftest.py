"""Fixtures for the page. They import `browsing` late, since the API's tests need no browser."""

from contextlib import ExitStack

import pytest


@pytest.fixture(scope="module")
def started():
    with ExitStack() as stack:
        yield stack, []


@pytest.fixture
def site(isolated, started, tmp_path_factory):
    from browsing import Site

    stack, sites = started
    if not sites:  # started here, so that it inherits a test's isolated folders
        sites.append(Site(tmp_path_factory.mktemp("shop").resolve(), stack))
    [site] = sites
    site.reset()
    for item in site.waiting():
        site.api.delete(f"/inbox/{item['id']}")
    return site


@pytest.fixture
def served(site, monkeypatch):
    """The server's memory, whose inbox lies in the data folder of the test that started it."""
    from orgmem import Memory

    monkeypatch.setenv("ORGMEM_DATA_DIR", site.data_dir)
    with Memory.open(site.root) as memory:
        yield memory


@pytest.fixture(scope="module")
def tab():
    """One tab for all tests, with its faults: script errors, breaches of the policy and calls to other hosts."""
    from browsing import CHROMIUM, OFFLINE, expect, playwright

    expect.set_options(timeout=20_000)
    with playwright.sync_playwright() as driver:
        page, faults = driver.chromium.launch(executable_path=CHROMIUM, args=OFFLINE).new_page(), []
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or faults.append(request.url))
        page.on("dialog", lambda dialog: dialog.accept())
        yield page, faults


@pytest.fixture
def page(tab, site):
    """Signed in, on the search page. Loading is slow, so it is repeated only if a test left the tab otherwise."""
    from browsing import expect, titles, visit

    page, faults = tab
    faults.clear()
    page.set_viewport_size({"width": 1280, "height": 720})
    if page.locator("#new").is_visible() and not page.locator("dialog, form.editor, .toast").count():
        visit(page, "search")
    else:
        page.goto("about:blank")
        page.goto(site.server.page())
    expect(titles(page)).to_have_count(4)
    yield page
    page.unroute_all()
    assert not faults
