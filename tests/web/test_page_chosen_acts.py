"""The page acts only on what a person has seen and chosen."""

from contextlib import ExitStack

import pytest
from browsing import box, click_twice, expect, press, visit
from serving import serving

LESSON = {
    "type": "episode",
    "episodeType": "failure",
    "event": {"description": "The export ran out of memory"},
    "learning": {"rootCause": "It loads every row", "prevention": "Stream the rows"},
    "tags": ["export"],
    "paths": ["src/export.py"],
}


def promote_button(page):
    button = page.get_by_role("button", name="Promote")
    expect(button).to_be_enabled()
    return button


def added(site, page):
    return site.record(page.locator(".toast a").last.get_attribute("href").split("/")[-1])


@pytest.mark.parametrize("pause", [250, 450])
def test_a_double_click_promotes_one_item_and_that_can_be_undone(page, site, served, pause):
    first, second = (served.inbox.add(text).id for text in ("Lunch is at noon", "Tea is at four"))
    before = site.files().keys()
    visit(page, "inbox")
    click_twice(page, promote_button(page), pause)
    assert [item["id"] for item in site.waiting()] == [second]
    press(page, "Undo")
    expect(page.locator(".proposal")).to_contain_text("Lunch")
    assert [item["id"] for item in site.waiting()] == [first, second]
    assert {path for path in site.files().keys() - before if path.endswith(".yaml")} == set()


def test_a_key_pressed_twice_promotes_one_item(page, site, served):
    for text in ("Lunch is at noon", "Tea is at four"):
        served.inbox.add(text)
    visit(page, "inbox")
    promote_button(page)
    for _ in range(2):
        page.keyboard.press("p")
        page.wait_for_timeout(300)
    expect(page.locator(".toast")).to_contain_text("Added")
    assert len(site.waiting()) == 1


def test_a_double_click_confirms_one_record(page, site):
    site.write("semantic/patterns/kn-old.yaml", "knowledge: {concept: Old rule, lastValidated: 2020-01-02}")
    visit(page, "dashboard")
    confirm = page.get_by_role("button", name="Confirm")
    confirm.first.scroll_into_view_if_needed()
    click_twice(page, confirm.first, 350)
    expect(confirm).to_have_count(1)


def test_choices_outlast_a_correction(tab, project, memory):
    memory.inbox.add("Lunch is at non")
    with ExitStack() as stack:
        server = stack.enter_context(serving(project.root, "--private"))
        page = stack.enter_context(tab[0].context.browser.new_page())
        page.goto(server.link)
        page.get_by_role("link", name="Inbox").click()
        box(page, "Keep it private").check()
        box(page, "Add tags").fill("food")
        box(page, "Promote as").select_option("knowledge")
        press(page, "Correct the note")
        box(page, "The note").fill("Lunch is at noon")
        press(page, "Save the note")
        expect(page.locator(".proposal h3")).to_have_text("Lunch is at noon")
        promote_button(page).click()
        expect(page.get_by_text("Nothing waits for review")).to_be_visible()
        [record] = (hit.data for hit in memory.query(type="all").hits)
        assert (record["type"], record["tags"], record["private"]) == ("semantic", ["food"], True)

        memory.link(record["id"], memory.add_words("knowledge", "Tea is at four"))
        visit(page, "graph")
        expect(page.locator(".node.private")).to_contain_text("private")


def test_p_in_the_menu_chooses_and_a_tag_typed_just_now_counts(page, site, served):
    served.inbox.add("Water the plants")
    visit(page, "inbox")
    promote_button(page)
    box(page, "Promote as").press("p")
    expect(box(page, "Promote as")).to_have_value("procedure")
    assert len(site.waiting()) == 1
    expect(page.locator(".proposal .marks")).to_contain_text("procedure")
    area = promote_button(page).bounding_box()
    box(page, "Add tags").press_sequentially("office")
    page.mouse.click(area["x"] + 10, area["y"] + 10)
    assert added(site, page)["tags"] == ["office"]


def test_an_agents_proposal_is_corrected_and_keeps_everything_as_another_kind(page, site, served):
    served.inbox.propose("The export ran out of memory", {"action": "add", "record": LESSON})
    visit(page, "inbox")
    press(page, "Correct the proposal")
    draft = box(page, "The proposal")
    text = draft.input_value()
    draft.fill("episode: [")
    press(page, "Save the proposal")
    expect(page.get_by_role("alert")).to_be_visible()
    draft.fill(text.replace("The export", "The CSV export"))
    press(page, "Save the proposal")
    expect(page.locator(".proposal h3")).to_contain_text("The CSV export")
    box(page, "Promote as").select_option("knowledge")
    promote_button(page).click()
    record = added(site, page)
    assert (record["concept"], record["tags"]) == ("The CSV export ran out of memory", ["export"])
    assert record["definition"] == "Root cause: It loads every row\n\nPrevention: Stream the rows"
    assert record["paths"] == ["src/export.py"]


def test_the_preview_of_wrong_feedback_shows_its_episode(page, served):
    feedback = {"action": "feedback", "id": "kn-index", "verdict": "wrong", "reason": "It took a day", "run": "r"}
    served.inbox.propose("Wrong", feedback)
    visit(page, "inbox")
    expect(page.locator(".proposal")).to_contain_text("It also adds this episode")
    expect(page.locator(".proposal h3")).to_have_text("It took a day")


def test_an_item_that_is_gone_leaves_the_list(page, served):
    ids = [served.inbox.add(text).id for text in ("Lunch is at noon", "Tea is at four", "Supper is late")]
    visit(page, "inbox")
    promote_button(page)
    served.inbox.reject(ids[0])
    press(page, "Promote")
    expect(page.locator(".queue li")).to_have_count(2)
    served.inbox.reject(ids[2])
    page.locator(".queue button").last.click()
    expect(page.locator(".queue li")).to_have_count(1)


def test_an_outdated_link_leaves_the_good_token(page, site):
    page.goto("about:blank")
    page.goto(site.server.page().partition("#")[0] + "#token=from-last-week")
    expect(page.locator(".hit")).to_have_count(4)
    page.reload()
    expect(page.locator(".hit")).to_have_count(4)
