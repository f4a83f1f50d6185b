"""Editing and deleting while someone else changes the same file."""

from browsing import box, expect, press, visit

PROCEDURE = "procedural/db/pr-cancel.yaml"


def change_on_disk(site, old, new):
    file = site.store / PROCEDURE
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def actions(site):
    return [step["action"] for step in site.record("pr-cancel")["steps"]]


def saved(page):
    expect(page.locator(".toast")).to_contain_text("Saved")


def test_a_moved_step_gets_the_words_that_it_was_given_meanwhile(page, site):
    visit(page, "edit/pr-cancel")
    press(page, "Move step up")
    change_on_disk(site, "Cancel it,", "Cancel it gently,")
    press(page, "Save")
    saved(page)
    assert actions(site) == ["Cancel it gently", "Find it"]
    page.get_by_text("fields").or_(page.get_by_text("1 field")).first.click()
    expect(page.locator(".changes").first).not_to_contain_text("{")


def test_two_edits_of_one_prerequisite_are_a_question(page, site):
    visit(page, "edit/pr-cancel")
    box(page, "Prerequisites").fill("Two long lines")
    change_on_disk(site, "Two\\nlines", "Two short lines")
    press(page, "Save")
    page.get_by_label("Keep theirs").check()
    press(page, "Save with these choices")
    saved(page)
    assert site.record("pr-cancel")["prerequisites"] == ["Two short lines"]


def test_a_new_comment_on_a_removed_step_is_a_question(page, site):
    visit(page, "edit/pr-cancel")
    box(page, "Action").first.fill("Find it quickly")
    press(page, "Remove step")
    change_on_disk(site, "echo cancel}", "echo cancel}  # on-call needs this")
    press(page, "Save")
    expect(page.locator(".conflict")).to_contain_text("# on-call needs this")
    page.get_by_label("Keep theirs").check()
    press(page, "Save with these choices")
    saved(page)
    assert actions(site) == ["Find it quickly", "Cancel it"]
    assert "# on-call needs this" in (site.store / PROCEDURE).read_text()


def test_the_form_holds_a_successor_to_the_terminals_rules(page, site):
    site.change("ep-pool", {"supersededBy": "kn-index"})
    visit(page, "edit/kn-index")
    page.get_by_text("More fields").click()
    for id, fault in (("kn-index", "itself"), ("ep-pool", "both would be hidden"), ("kn-none", "no record has")):
        box(page, "Superseded by").fill(id)
        press(page, "Save")
        expect(page.locator("[data-field=supersededBy] .problem")).to_contain_text(fault)
    box(page, "Superseded by").fill("pr-cancel")
    press(page, "Save")
    saved(page)
    assert site.record("kn-index")["status"] == "superseded"


def test_a_record_that_changed_is_deleted_after_a_second_look(page, site):
    visit(page, "edit/pr-cancel")
    change_on_disk(site, "Find it", "Find the query")
    press(page, "Delete")
    page.locator("dialog").get_by_role("button", name="Delete").click()
    expect(page.locator("dialog")).to_contain_text("Find the query")
    page.wait_for_timeout(600)
    press(page, "Delete anyway")
    expect(page.locator(".toast")).to_contain_text("Deleted")
    assert not (site.store / PROCEDURE).exists()


def test_a_broken_record_is_deleted_and_brought_back(page, site):
    site.write(PROCEDURE, "procedure: [")
    visit(page, "record/pr-cancel")
    press(page, "Delete")
    page.locator("dialog").get_by_role("button", name="Delete").click()
    expect(page.locator(".toast").last).to_contain_text("Deleted")
    assert not (site.store / PROCEDURE).exists()
    press(page, "Undo")
    expect(page.get_by_text("This record's file is broken")).to_be_visible()
    assert (site.store / PROCEDURE).read_text() == "procedure: ["


def test_a_record_that_was_deleted_can_still_be_saved(page, site):
    site.write("semantic/patterns/kn-new.yaml", "knowledge: {concept: Never committed, category: pattern}")
    for id, label, file in (("pr-cancel", "Name", PROCEDURE), ("kn-new", "Concept", "semantic/patterns/kn-new.yaml")):
        visit(page, f"edit/{id}")
        box(page, label).fill(f"Typed into {id}")
        (site.store / file).unlink()
        press(page, "Save")
        press(page, "Restore it and save")
        expect(page.locator("h1")).to_have_text(f"Typed into {id}")


def test_deleted_records_are_found_and_restored_later(page, site, served):
    served.delete("pr-cancel")
    (site.store / "semantic/constraints/kn-index.yaml").unlink()
    page.get_by_role("link", name="Deleted records").click()
    expect(page.locator(".rows li")).to_have_count(2)
    box(page, "Find a deleted record").fill("stuck")
    press(page, "Restore")
    expect(page.locator("h1")).to_have_text("Cancel a stuck query")
