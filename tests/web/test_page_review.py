"""The inbox writes what it previews, the settings admit their faults, and Back keeps your place."""

import pytest
from browsing import box, expect, press, visit

TOKEN = "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6"
TWO = "knowledge: {concept: Pin the base image}\n---\nknowledge: {concept: Rotate keys monthly}\n"


def offer(site, text):
    return site.api.post("/inbox", json={"text": text}).json()["id"]


def promoted(site, page):
    expect(page.get_by_text("Nothing waits for review")).to_be_visible()
    return site.record(page.locator(".toast a").last.get_attribute("href").split("/")[-1])


@pytest.fixture
def inbox(served):
    return served.inbox


@pytest.fixture
def config(site):
    yield site.store / "config.yaml"
    (site.store / "config.yaml").unlink(missing_ok=True)


def test_a_corrected_note_is_written_as_previewed(page, site):
    offer(site, "Lunch is at non")
    visit(page, "inbox")
    press(page, "Correct the note")
    box(page, "The note").fill(f"Lunch is ordered with {TOKEN}")
    press(page, "Save the note")
    expect(page.locator(".proposal")).to_contain_text("Lunch is ordered")
    box(page, "Add tags").fill("food")
    box(page, "Promote as").select_option("knowledge")
    expect(page.locator(".proposal .marks")).to_contain_text("food")
    expect(page.get_by_role("button", name="Promote")).to_be_enabled()
    title = page.locator(".proposal h3").inner_text()
    page.keyboard.press("Escape")
    page.keyboard.press("p")
    record = promoted(site, page)
    assert (record["concept"], record["tags"]) == (title, ["food"])
    assert TOKEN not in title


def test_a_proposal_is_dropped_and_a_change_from_outside_is_shown_first(page, site, inbox):
    inbox.revise(offer(site, "Two rules"), TWO)
    visit(page, "inbox")
    box(page, "Add tags").fill("images")
    page.keyboard.press("Escape")
    page.keyboard.press("j")
    expect(page.locator(".proposal").first).to_contain_text("images")
    press(page, "Drop")
    expect(page.locator(".proposal h3")).to_have_text(["Pin the base image"])
    site.write("semantic/patterns/kn-pin.yaml", "knowledge: {concept: Pin the base image}")
    before = sorted(site.store.rglob("*.yaml"))
    press(page, "Promote")
    expect(page.locator(".proposal")).to_contain_text("No new record")
    assert sorted(site.store.rglob("*.yaml")) == before
    press(page, "Promote")
    record = promoted(site, page)
    assert (record["id"], record["tags"]) == ("kn-pin", ["images"])
    assert site.api.get("/memories", params={"q": "rotate"}).json()["totalFound"] == 0


def test_an_outdated_change_is_refused_in_the_preview(site, inbox):
    id = inbox.propose("Rename", {"action": "update", "id": "kn-index", "changes": {"concept": TOKEN}}).id
    [write] = site.api.post(f"/inbox/{id}/preview").json()["writes"]
    assert TOKEN not in write["changes"]["concept"]
    assert site.api.patch(f"/inbox/{id}", json={"text": "Other"}).status_code == 422
    assert site.api.post(f"/inbox/{id}/promote", json={"without": [0]}).status_code == 422
    site.change("kn-index", {"concept": "Build indexes at night"})
    assert site.api.post(f"/inbox/{id}/preview").status_code == 409


def test_a_correction_makes_no_twin(site):
    _, second = offer(site, "One"), offer(site, "Two")
    assert site.api.patch(f"/inbox/{second}", json={"text": "One"}).status_code == 409
    site.api.patch(f"/inbox/{second}", json={"text": "Three"}).raise_for_status()
    assert offer(site, "Three") == second != offer(site, "Two")


def test_the_settings_name_their_faults(page, site, config):
    config.write_text("ids: [random\n")
    visit(page, "settings")
    expect(page.get_by_role("alert")).to_contain_text("config.yaml, line")
    config.write_text("staleAfterDays: soon\n")
    visit(page, "settings")
    expect(page.get_by_role("alert")).to_contain_text("found 'soon'")
    press(page, "Use the default for staleAfterDays")
    expect(page.get_by_text("Saved.")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)
    box(page, "Embedding model").fill("not a model!!")
    press(page, "Save")
    expect(page.locator("[data-field=model] .problem")).to_contain_text("Hugging Face name")
    assert "model" not in config.read_text()
    box(page, "Embedding model").fill("./models/our own")
    press(page, "Save")
    expect(page.locator("[data-field=model] .problem")).to_be_empty()


def test_a_setting_keeps_a_comment_after_a_tab_and_a_model_needs_its_owner(site, config):
    config.write_text("staleAfterDays: 90\t# agreed in March\n")
    site.api.patch("/settings", json={"staleAfterDays": 60}).raise_for_status()
    assert config.read_text() == "staleAfterDays: 60\t# agreed in March\n"
    assert site.api.patch("/settings", json={"model": "banana"}).status_code == 422


def test_back_keeps_the_place_in_search_and_graph(page, site):
    for number in range(30):
        site.write(f"semantic/patterns/kn-{number}.yaml", f"knowledge: {{concept: Rule {number}, related: [ep-pool]}}")
    visit(page, "search?q=rule")
    press(page, "Show more")
    link = page.locator(".hit h2 a").nth(27)
    link.click()
    expect(page.locator("h1")).to_contain_text("Rule")
    page.go_back()
    expect(link).to_be_in_viewport()

    visit(page, "graph")
    for _ in range(3):
        press(page, "Zoom in")
    box(page, "Find a record").fill("rule 17")
    found = page.locator(".node.found")
    expect(found).to_be_in_viewport()
    start = found.bounding_box()
    x, y = start["x"] + 40, start["y"] + 20
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + 15, y + 15)
    page.mouse.move(x + 30, y - 10, steps=3)
    page.mouse.up()
    dragged = found.bounding_box()
    assert page.url.endswith("#/graph")
    assert dragged != start
    found.click()
    expect(page.locator("h1")).to_have_text("Rule 17")
    page.go_back()
    expect(found).to_be_visible()
    assert found.bounding_box() == pytest.approx(dragged, abs=2)

    visit(page, "graph/pr-cancel?depth=1")
    box(page, "Find a record").fill("rule 17")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Around “Rule 17”")).to_be_visible()
