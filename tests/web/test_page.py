"""The web page, in a real browser against the real server."""

import re
from itertools import combinations

from browsing import box, expect, press, titles, visit


def test_the_token_leaves_the_address_and_is_asked_for_when_missing(page, site):
    assert site.server.token not in page.url
    visit(page, "settings")
    press(page, "Forget the token")
    box(page, "Token").fill("wrong")
    press(page, "Continue")
    expect(page.get_by_role("alert")).to_have_text("That token was not accepted.")
    box(page, "Token").fill(site.server.page())
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Team settings")


def test_a_read_only_token_is_offered_nothing_that_writes(page, site):
    page.goto(site.server.page(site.server.read_token))
    expect(page.get_by_text("read-only")).to_be_visible()
    expect(titles(page)).to_have_count(4)
    for route in ("record/kn-index", "dashboard", "settings", "edit/kn-index", "new", "inbox"):
        visit(page, route)
        expect(page.get_by_role("alert")).to_have_count(0)
        for role in ("button", "link"):
            expect(page.get_by_role(role, name=re.compile("^(New|Edit|Confirm|Save|Delete|Inbox)"))).to_have_count(0)


def test_search_follows_typing_and_filters_and_survives_a_reload(page):
    page.keyboard.type("migration")
    expect(titles(page)).to_have_count(2)
    expect(page.locator(".hit h2 mark")).to_have_text("migration")
    page.get_by_role("radiogroup").get_by_text("Knowledge").click()
    press(page, "Filters")
    box(page, "Tags").fill("postgres, other")
    expect(page).to_have_url(re.compile(r"#/search\?q=migration&type=knowledge&tag=postgres"))
    page.reload()
    expect(titles(page)).to_have_text(["Build indexes concurrently"])
    expect(page.locator(".passage")).to_contain_text("plain build blocks every migration.")
    box(page, "Status").select_option("archived")
    page.get_by_role("link", name="Clear the filters").click()
    expect(titles(page)).to_have_count(2)


def test_a_late_answer_never_replaces_a_newer_one(page):
    held = []
    page.route(re.compile("q=migration"), lambda route: held.append(route))
    with page.expect_request(re.compile("q=migration")):
        page.get_by_role("searchbox").fill("migration")
    page.get_by_role("searchbox").fill("cancel")
    expect(titles(page)).to_have_text(["Cancel a stuck query"])
    held[0].fulfill(response=held[0].fetch())
    page.wait_for_timeout(200)
    assert titles(page).all_inner_texts() == ["Cancel a stuck query"]


def test_chinese_is_searched_once_composed_and_highlighted_past_emoji(page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.imeSetComposition", {"text": "shujuku", "selectionStart": 7, "selectionEnd": 7})
    page.wait_for_timeout(300)
    keyboard.send("Input.insertText", {"text": "数据库"})
    expect(page.locator(".hit h2[lang=zh] mark")).to_have_text("数据库")
    assert not [url for url in asked if "shujuku" in url]


def test_a_long_list_comes_in_parts(page, site):
    for number in range(21):
        site.write(f"semantic/patterns/kn-{number}.yaml", f"knowledge: {{concept: Rule {number}}}")
    visit(page, "search")
    expect(titles(page)).to_have_count(20)
    press(page, "Show more")
    expect(titles(page)).to_have_count(25)
    assert len(set(titles(page).all_inner_texts())) == 25
    expect(page.get_by_role("button", name="Show more")).to_be_hidden()


def test_the_keyboard_reaches_records_and_pages(page):
    second = titles(page).nth(1).inner_text()
    for key in ("Escape", "j", "j", "j", "k", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("h1")).to_have_text(second)
    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Keyboard shortcuts")).to_be_visible()
    page.keyboard.press("Escape")
    page.keyboard.type("gd")
    expect(page.locator("h1")).to_have_text("Dashboard")
    page.keyboard.press("/")
    expect(page.get_by_role("searchbox")).to_be_focused()


def test_a_record_shows_its_evidence_history_and_curve_and_can_be_confirmed(page, site):
    visit(page, "record/kn-index")
    expect(page.locator(".prose strong")).to_have_text("blocks")
    expect(page.locator("section", has_text="relevance 90%")).to_contain_text("The migration locked the users table")
    expect(page.locator("section", has_text="Related")).to_contain_text("Cancel a stuck query")
    expect(page.locator(".timeline")).to_contain_text("Write down what we know")
    expect(page.get_by_role("img", name=re.compile(r"Confidence.*%, today"))).to_be_visible()
    assert site.record("kn-index")["stale"]
    press(page, "Confirm")
    expect(page.locator(".timeline > li")).to_have_count(2)
    expect(page.get_by_text("stale", exact=True)).to_have_count(0)
    assert not site.record("kn-index")["stale"]


def test_what_a_record_says_stays_text_on_every_page(page, site):
    markup = '</textarea><img class="planted" src=x onerror="window.ran=1"><script>window.ran=1</script>'
    body = f"{markup}\n\n[bad](javascript:window.ran=1) ![picture](/picture.png) [good](https://example.com/)"
    source = {"by": markup, "url": "javascript:window.ran=1"}
    record = {"id": "pr-markup", "type": "procedural", "name": markup, "body": body, "source": source}
    record |= {"steps": [{"action": markup, markup: {"class": "planted"}}], "tags": ["<i class=planted>"]}
    site.api.post("/memories", json=record | {"related": ["ep-lock"], "lastValidated": "2020-01-01"}).raise_for_status()
    site.api.post("/inbox", json={"text": markup, "by": markup}).raise_for_status()
    for route in ("search?q=onerror", "graph", "dashboard", "inbox", "edit/pr-markup", "record/pr-markup"):
        visit(page, route)
        assert markup in page.locator("main").text_content(), route
        assert page.locator(".planted, main img, main script").count() == 0, route
    outside = page.locator("main a:not([href^='#/'])")
    assert outside.evaluate_all("links => links.map(link => link.href)") == ["https://example.com/"]
    assert page.evaluate("window.ran") is None


def test_a_new_record_is_written_after_its_problem_is_shown_beside_the_field(page, site):
    page.get_by_role("link", name="New").click()
    box(page, "What happened").fill("缓存预热失败")
    box(page, "Root cause").fill("内存不足")
    box(page, "Tags").fill("redis，缓存")
    page.get_by_text("More fields").click()
    box(page, "When").fill("some day")
    press(page, "Save")
    expect(box(page, "When")).to_have_accessible_description(re.compile("is not a date"))
    expect(box(page, "When")).to_be_focused()
    box(page, "When").fill("2026-02-03")
    page.keyboard.press("Control+Enter")
    expect(page.locator("h1")).to_have_text("缓存预热失败")
    record = site.record(page.url.rpartition("/")[2])
    assert (record["learning"], record["tags"]) == ({"rootCause": "内存不足"}, ["redis", "缓存"])


def test_the_form_changes_only_what_was_edited(page, site):
    before = site.record("pr-cancel")
    visit(page, "edit/pr-cancel")
    box(page, "Prerequisites").fill(box(page, "Prerequisites").input_value() + "\nA login")
    press(page, "Move step up")
    press(page, "Add a step")
    page.keyboard.type("Tell the team")
    press(page, "Save")
    expect(page.locator("h1")).to_have_text("Cancel a stuck query")
    find, cancel = before["steps"]
    steps = [cancel | {"step": 1}, find | {"step": 2}, {"step": 3, "action": "Tell the team", "agent": ""}]
    assert site.record("pr-cancel") == before | {"steps": steps, "prerequisites": ["Two\nlines", "A login"]}
    assert b"# agreed with on-call" in site.files()["procedural/db/pr-cancel.yaml"]
    expect(page.locator("main")).to_contain_text(re.compile("DB-7.*platform", re.DOTALL))


def test_yaml_is_checked_saved_and_deleted(page, site):
    visit(page, "edit/kn-index?as=yaml")
    file = box(page, "The record's file")
    text = file.input_value()
    file.fill(text + "  confidence: plenty\n")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("Line 9")
    file.fill(text + "  confidence: 0.6  # a guess\n")
    press(page, "Save")
    expect(page.locator(".figure")).to_have_text("60%")
    assert site.files()["semantic/constraints/kn-index.yaml"].endswith(b"# a guess\n")
    page.keyboard.press("e")
    press(page, "Delete")
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(titles(page)).to_have_count(3)
    assert "semantic/constraints/kn-index.yaml" not in site.files()


def test_unsaved_work_outlasts_leaving_a_dead_server_and_a_refused_token(page, site):
    visit(page, "edit/kn-index")
    box(page, "Concept").fill("Half a thought")
    for leave in (page.get_by_role("link", name="Graph").click, page.go_back):
        leave()
        press(page, "Keep editing")
        expect(page).to_have_url(re.compile("#/edit/kn-index$"))
    assert page.evaluate("!dispatchEvent(new Event('beforeunload', {cancelable: true}))")
    page.route("**/api/**", lambda route: route.abort(), times=1)
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("The server does not answer")
    page.evaluate("localStorage.setItem('orgmem.token', 'from an earlier run')")
    press(page, "Save")
    box(page, "Token").fill(site.server.token)
    press(page, "Continue")
    expect(page.locator("h1")).to_have_text("Half a thought")


def test_the_inbox_is_reviewed_by_keyboard(page, site):
    for text in ("Lunch is at noon", "The deploy failed because the region was not set"):
        site.api.post("/inbox", json={"text": text})
    visit(page, "inbox")
    page.keyboard.press("j")
    expect(page.locator(".proposal")).to_contain_text("Root cause")
    page.keyboard.press("p")
    expect(page.locator(".proposal")).to_contain_text("Lunch")
    page.keyboard.press("r")
    expect(page.get_by_role("dialog")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing waits for review")).to_be_visible()
    assert [site.api.get("/memories", params={"q": word}).json()["totalFound"] for word in ("region", "lunch")] == [
        1,
        0,
    ]
    box(page, "New note").fill("Ask about backups")
    press(page, "Add")
    expect(page.locator("#inbox-count")).to_have_text("1")


def test_a_redaction_is_told_beside_the_result(page, site):
    visit(page, "inbox")
    box(page, "New note").fill("The deploy failed for ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0iL3oR6")
    press(page, "Add")
    expect(page.locator(".toast").first).to_contain_text("Redacted")


def test_the_graph_draws_boxes_apart_and_opens_records(page, site):
    for number in range(30):
        site.write(f"semantic/patterns/kn-{number}.yaml", f"knowledge: {{concept: Rule {number}, related: [ep-pool]}}")
    visit(page, "graph")
    boxes = page.locator(".node rect").evaluate_all("all => all.map(one => one.getBoundingClientRect().toJSON())")
    assert len(boxes) == 34
    for one, other in combinations(boxes, 2):
        assert abs(one["x"] - other["x"]) > one["width"] or abs(one["y"] - other["y"]) > one["height"]
    visit(page, "graph/kn-index?depth=1")
    expect(page.locator(".node")).to_have_count(3)
    expect(page.locator(".graph-frame .edge.supports")).to_have_count(1)
    page.get_by_role("link", name="Cancel a stuck query").click()
    expect(page.locator("h1")).to_have_text("Cancel a stuck query")


def test_the_dashboard_follows_the_settings(page, site):
    visit(page, "dashboard")
    expect(page.locator("section", has_text="Recurring")).to_contain_text("users table2×")
    expect(page.locator("section", has_text="Stale or")).to_contain_text("Build indexes concurrently")
    visit(page, "settings")
    box(page, "Stale after (days)").fill("30000")
    box(page, "Review branch").fill("main")
    press(page, "Save")
    expect(box(page, "Review branch")).to_have_accessible_description(re.compile("expected a branch under"))
    box(page, "Review branch").fill("")
    press(page, "Save")
    expect(page.locator(".toast")).to_contain_text("Commit the file")
    assert b"staleAfterDays: 30000" in site.files()["config.yaml"]
    page.get_by_role("link", name="Dashboard").click()
    expect(page.get_by_text("Nothing is stale or disputed.")).to_be_visible()


def test_pages_say_when_there_is_nothing_to_show(page, site):
    site.clear()
    for route, words in {
        "search": "Nothing is remembered yet",
        "search?q=anything": "Nothing found",
        "graph": "No links to draw",
        "dashboard": "No failure has been seen twice",
        "record/ep-gone": "No such record",
        "nowhere": "There is no such page",
    }.items():
        visit(page, route)
        expect(page.locator("main")).to_contain_text(words)


def test_every_page_fits_a_phone_and_labels_its_controls(page, site):
    site.change("kn-index", {"concept": "W" * 200, "tags": ["t" * 80], "body": f"```\n{'wide ' * 90}\n```"})
    site.api.post("/inbox", json={"text": "W" * 200})
    page.set_viewport_size({"width": 360, "height": 700})
    unlabelled = "all => all.filter(one => !one.labels.length && !one.ariaLabel).map(one => one.outerHTML)"
    pages = ("search?status=all", "record/kn-index", "edit/kn-index", "edit/pr-cancel", "inbox", "graph/kn-index")
    for route in (*pages, "dashboard", "settings"):
        visit(page, route)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, route
        assert page.locator("input, select, textarea").evaluate_all(unlabelled) == [], route


def test_the_theme_follows_the_system_until_it_is_switched(page):
    def is_dark():
        return int(re.findall(r"\d+", page.evaluate("getComputedStyle(document.body).backgroundColor"))[0]) < 128

    page.emulate_media(color_scheme="light")
    assert not is_dark()
    page.emulate_media(color_scheme="dark")
    assert is_dark()
    press(page, "Switch between light and dark")
    page.reload()
    expect(titles(page)).to_have_count(4)
    assert not is_dark()
