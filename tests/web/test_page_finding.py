"""The page finds and counts as the terminal does."""

import pytest
from browsing import box, expect, press, titles, visit


def failure(site, id, title, *times, more=""):
    text = f"episode: {{type: failure, timestamp: '{times[0]}', event: {{description: {title}}}, {more}}}"
    site.write(f"episodes/2026/01/{id}.yaml", text)
    for number, time in enumerate(times[1:]):
        site.write(f"signals/2026/01/{id}-{number}.yaml", f"signal: {{record: {id}, kind: seen, timestamp: '{time}'}}")


@pytest.fixture
def far_west(tab, site):
    with tab[0].context.browser.new_page(timezone_id="America/Los_Angeles") as page:
        page.goto(site.server.page())
        expect(titles(page)).to_have_count(4)
        yield page


def test_two_failures_become_one_everywhere(page, site):
    failure(site, "ep-again", "The users table was locked again", *(f"2026-02-0{day}T09:00:00Z" for day in (1, 2, 3)))
    failure(site, "ep-disk", "The disk is full", "2026-03-01T09:00:00Z")
    visit(page, "record/ep-again")
    press(page, "Same failure as…")
    offered = page.locator("dialog .clamped")
    expect(offered).to_have_text(["The migration locked the users table", "The disk is full"])
    offered.first.click()
    expect(page.locator(".heading .marks")).to_contain_text("seen 5 times")
    expect(page.locator("article")).to_contain_text("A plain build blocks writes")
    assert [(row["id"], row["seen"]) for row in site.json("stats")["recurring"]] == [("ep-lock", 5)]
    assert site.json("show", "ep-lock")["seen"] == 5
    press(page, "Undo")
    expect(page.locator(".heading .marks")).to_contain_text("seen 3 times")


def test_a_failure_is_deleted_and_restored_with_its_twin(page, site):
    for id in ("ep-one", "ep-two"):
        failure(site, id, "The cache is stale", "2026-02-01T09:00:00Z", more="fingerprint: 0123456789abcdef")
    visit(page, "edit/ep-one")
    press(page, "Delete")
    expect(page.locator("dialog")).to_contain_text("2 files will be deleted")
    page.locator("dialog").get_by_role("button", name="Delete").click()
    expect(page.locator(".toast")).to_contain_text("Deleted")
    expect(titles(page)).to_have_count(4)
    press(page, "Undo")
    expect(page.locator(".heading .marks")).to_contain_text("seen 2 times")
    visit(page, "edit/ep-one")
    expect(box(page, "Log")).to_be_visible()


def test_dates_are_the_readers_own_and_count_every_sighting(far_west, site):
    failure(site, "ep-late", "Seen on the evening of the 9th", "2025-06-01T09:00:00Z", "2026-01-10T05:00:00Z")
    failure(site, "ep-day", "Dated the 9th", "2026-01-09")
    failure(site, "ep-next", "Dated the 10th", "2026-01-10")
    visit(far_west, "search?since=2026-01-09&until=2026-01-09")
    expect(titles(far_west)).to_have_count(3)
    found = {"Dated the 9th", "Seen on the evening of the 9th", "The migration locked the users table"}
    assert set(titles(far_west).all_inner_texts()) == found
    expect(far_west.locator(".results .notice")).to_contain_text("leave out 1 record with no date")
    assert "leave out 1 record with no date" in site.run("list", "--since", "2026-01-09").stderr
    visit(far_west, "record/ep-late")
    expect(far_west.locator(".facts")).to_contain_text("2026-01-09 21:00")
    expect(far_west.locator("main")).not_to_contain_text("UTC")


def test_a_commit_is_found_and_has_a_page(page, site):
    (site.root / "upload.py").write_text("BATCH = 50\n")
    site.git("add", "upload.py")
    site.git("commit", "-qm", "Send uploads in batches\n\nOne at a time took an hour.")
    box(page, "Search").fill("uploads in batches")
    expect(page.locator(".summary")).to_have_text("1 commit")
    page.locator(".hit.commit h2 a").click()
    expect(page.locator("h1")).to_have_text("Send uploads in batches")
    expect(page.locator(".card").first).to_contain_text("One at a time took an hour.")


@pytest.mark.parametrize("linked_to", [lambda n: n ^ 1, lambda n: max(0, n - 1)], ids=["pairs", "chain"])
def test_a_large_graph_fits_legibly_and_a_found_record_keeps_its_neighbours(page, site, linked_to):
    for number in range(170):
        text = f"knowledge: {{concept: Rule {number}, related: [kn-{linked_to(number)}]}}"
        site.write(f"semantic/patterns/kn-{number}.yaml", text)
    visit(page, "graph")
    press(page, "Fit")
    frame, picture = (page.locator(name).bounding_box() for name in (".graph-frame", ".graph-frame > svg"))
    assert min(picture[side] / frame[side] for side in ("width", "height")) > 0.6
    assert page.locator(".node .large").first.bounding_box()["height"] >= 7
    box(page, "Find a record").fill("rule 169")
    expect(page.locator(".node:not(.passed-over)")).to_have_count(2)


def test_the_dashboard_counts_as_stats_does(page, site):
    site.change("ep-pool", {"tags": ["ops, on-call"]})
    site.change("ep-lock", {"tags": ["ops"]})
    when = "timestamp: '2026-01-11T09:00:00Z'"
    site.write("signals/2026/01/back.yaml", f"signal: {{record: ep-lock, kind: seen, afterLesson: true, {when}}}")
    site.write("signals/2026/01/flake.yaml", f"signal: {{record: ep-lock, kind: flaky, tests: [test_lock], {when}}}")
    visit(page, "dashboard")
    expect(page.locator(".card", has_text="Came back after their lesson").locator("strong")).to_have_text("1×")
    expect(page.locator(".card", has_text="Flaky tests")).to_contain_text("test_lock")
    page.get_by_role("link", name="ops, on-call").click()
    expect(titles(page)).to_have_text(["🔥🔥 发布时数据库连接被耗尽"])
