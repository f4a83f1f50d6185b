"""An event named before_X passes only if every check that is set for it ran and passed."""

import sys

import pytest

from orgmem import Guide, Memory

CHECK = "procedural/general/pr-backup.yaml"
PASSES = "[{action: Look, run: echo ran >> log}]"
GATE = ("event", "before_deploy", "--allow-commands")


def write_check(project, *, steps=PASSES, trigger="automatic", more="", id="pr-backup"):
    text = f"id: {id}\ntype: procedural\nname: Check {id}\ntags: [safety]\ntrigger: {{type: {trigger}}}\n"
    project.write(f"procedural/general/{id}.yaml", f"{text}steps: {steps}\n{more}\n")


def bind(project, name="pr-backup", event="before_deploy", more=""):
    project.write("../instinct-config.yaml", f"memory:\n  procedures: [{{name: {name}, trigger: {event}}}]\n{more}\n")


@pytest.fixture(autouse=True)
def gate(project):
    write_check(project)
    bind(project)
    project.commit()


def reasons(project):
    report = project.json(*GATE, code=1)
    assert report["failedChecks"]
    return " ".join(report["whyFailed"])


def test_a_gate_passes_once_its_check_is_approved_and_has_run(project):
    assert "not approved" in project.run("event", "before_deploy", code=1).stderr
    assert not (project.root / "log").exists()
    project.run("run", "pr-backup", "--approve")
    project.run("event", "before_deploy")
    assert (project.root / "log").read_text().split() == ["ran"]


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"trigger": "manual"}, "not automatic"),
        ({"trigger": "hybrid"}, "not automatic"),
        ({"more": "confidence: 0.5"}, "confidence is below"),
        ({"more": "status: archived"}, "No active procedure"),
        ({"more": "prerequisites: [A quiet hour]"}, "needs a person"),
        ({"steps": "[{action: Look, run: exit 0}, {action: Ask the team}]"}, "step 2"),
        ({"steps": "[]"}, "has no steps"),
        ({"steps": "[{action: Look"}, "pr-backup"),
    ],
)
def test_a_check_that_does_not_run_in_full_fails_the_gate(project, fields, reason):
    write_check(project, **fields)
    assert reason in reasons(project)


@pytest.mark.parametrize(
    ("settings", "reason"),
    [
        ({"name": "pr-bakcup"}, "'pr-bakcup'"),
        ({"event": "before_deployment"}, "not for before_deploy"),
        ({"event": "befor_deploy"}, "not for before_deploy"),
        ({"more": "  enabled: false"}, "turns events off"),
        ({"more": "<<<<<<< HEAD"}, "instinct-config.yaml"),
        ({"more": "  procedurs: [{name: other, trigger: before_deploy}]"}, "did you mean"),
        ({"more": "procedures: [{name: other, trigger: before_deploy}]"}, "belongs under"),
    ],
)
def test_faulty_settings_fail_the_gate(project, settings, reason):
    bind(project, **settings)
    assert reason in reasons(project)


@pytest.mark.parametrize(("event", "code"), [("befor_deploy", 1), ("beofreDeploy", 1), ("after_deploy", 0)])
def test_a_misspelt_gate_does_not_pass(project, event, code):
    project.run("event", event, "--allow-commands", code=code)


def test_an_event_without_checks_passes_and_says_so(project):
    assert "sets no check" in project.run("event", "before_merge").stdout


def test_a_broken_procedure_counts_only_where_it_could_be_a_check(project):
    write_check(project, id="pr-other", steps="[{")
    project.run(*GATE)
    bind(project, "safety")
    assert "pr-other.yaml" in reasons(project)


@pytest.mark.parametrize("left_out", ["instinct-config.yaml", "pr-other.yaml", "procedural/"])
def test_a_sparse_checkout_hides_no_check(project, left_out):
    write_check(project, id="pr-other")
    bind(project, "safety")
    project.commit()
    project.git("sparse-checkout", "set", "--no-cone", "/*", f"!{left_out}")
    assert "not in this checkout" in reasons(project)


def test_python_gets_the_same_verdict(project, memory):
    class Skipping(Guide):
        def ask(self, task):
            return "skipped"

    for options in ({"dry_run": True}, {"start_procedures": False}):
        assert memory.event("before_deploy", allow_commands=True, **options).failed_checks == ["pr-backup"]
    write_check(project, steps="[{action: Look, run: exit 0}, {action: Ask the team}]")
    assert "skipped step 2" in memory.event("before_deploy", allow_commands=True, guide=Skipping()).why_failed[0]
    project.git("sparse-checkout", "set", "src")
    with Memory.open(project.root, optional=True) as without_store:
        assert without_store.event("before_deploy").failed_checks


def test_a_check_runs_when_a_procedure_raises_its_event(project):
    project.run(*GATE, env={"ORGMEM_RUN": "pr-release"})
    assert (project.root / "log").exists()


@pytest.mark.process
def test_capture_does_not_pass_a_gate_that_failed(project):
    project.run("capture", "--event", "before_deploy", "--", sys.executable, "-c", "", code=1)
    project.run("capture", "--event", "before_deploy", "--allow-commands", "--", sys.executable, "-c", "")
