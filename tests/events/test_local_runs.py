"""What a developer's machine printed stays there until someone shares it."""

import sys

import pytest

from orgmem import Memory, ProjectEvent, capture
from orgmem.config.events import load_settings
from orgmem.config.user import UserConfigFile
from orgmem.forges.markers import in_ci

BRANCH = "deal/acme-takeover"
JOB = """
import os, sys
if not os.path.exists("mended"):
    sys.exit(f"ERROR: duplicate key (email)=(buyer@customer.example) in {os.path.expanduser('~')}/Downloads/all.csv")
"""


@pytest.fixture
def home(tmp_path, monkeypatch):
    folder = tmp_path / "home-of-someone"
    folder.mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder))
    return folder


@pytest.fixture
def run_job(project, memory, clock, home, monkeypatch):
    (home / "job.py").write_text(JOB)
    project.git("switch", "-qc", BRANCH)
    monkeypatch.chdir(project.root)

    def run():
        clock.advance(minutes=1)
        return memory.event(capture([sys.executable, str(home / "job.py")]))

    return run


def mend(project):
    (project.root / "mended").touch()
    return project.commit("Skip duplicates")


def assert_no_traces(project):
    stored = b"".join(project.files().values()).decode()
    assert [trace for trace in ("home-of-someone", "customer.example", "acme-takeover") if trace in stored] == []


def test_a_failure_its_repeat_and_its_fix_stay_out_of_git(run_job, project):
    before = project.files()
    assert run_job().private
    assert run_job().seen == 2
    mend(project)
    assert run_job().resolved
    assert project.files() == before


@pytest.mark.parametrize("how", ["learn", "share", "update"])
def test_a_shared_failure_loses_its_traces_and_is_still_known(run_job, project, memory, how):
    id = run_job().episode
    run_job()
    arguments = {"learn": ["Rows repeat"], "share": [id], "update": [id, "--set", "learning.rootCause=Rows repeat"]}
    project.run(how, *arguments[how])
    assert (memory.get(id).private, memory.get(id).seen) == (None, 2)
    assert "~/Downloads/all.csv" in memory.get(id).body
    again = run_job()
    assert (again.failures[0].verdict, again.episode) == ("known", id)
    assert_no_traces(project)


def test_the_team_gets_the_fix_of_an_explained_failure(run_job, project, memory):
    id = run_job().episode
    memory.failures.learn("Rows repeat")
    fix = mend(project)
    assert [resolved.id for resolved in run_job().resolved] == [id]
    assert run_job().resolved == []
    with Memory.open(project.root, private=False) as team:
        assert team.get(id).to_dict()["fixedBy"] == [fix]
    assert_no_traces(project)


def test_a_local_run_adds_nothing_to_an_unexplained_failure_from_ci(run_job, project, monkeypatch):
    monkeypatch.setenv("CI", "true")
    assert not run_job().private
    monkeypatch.delenv("CI")
    run_job()
    mend(project)
    assert run_job().resolved
    assert not list(project.store.glob("signals/**/*.yaml"))


def test_a_memory_without_private_records_keeps_no_local_run(project):
    with Memory.open(project.root, private=False) as team:
        report = team.event(ProjectEvent("failure", "The disk is full", automatic=True))
    assert (report.written, "private=False" in report.note) == ([], True)


@pytest.mark.parametrize(
    ("settings", "capture_is_private", "report_is_private"),
    [("", True, False), ("localFailures: shared", False, False), ("localFailures: private", True, True)],
)
def test_the_setting_decides(project, memory, settings, capture_is_private, report_is_private):
    project.write("config.yaml", settings)
    assert memory.event(ProjectEvent("failure", "The disk is full", automatic=True)).private == capture_is_private
    assert memory.event(ProjectEvent("failure", "No route to the mirror")).private == report_is_private


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"JENKINS_URL": "https://ci.example/", "BUILD_NUMBER": "7"}, True),
        ({"JENKINS_URL": "https://ci.example/"}, False),
        ({"TF_BUILD": "True"}, True),
        ({"TEAMCITY_VERSION": "2024.1"}, True),
        ({"CODEBUILD_BUILD_ID": "shop:7"}, True),
        ({"CI": "no"}, False),
    ],
)
def test_which_machines_are_ci(monkeypatch, variables, expected):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert in_ci() == expected


@pytest.mark.parametrize(
    "text",
    [
        'localFailures: shared\nreviewBranch: "orgmem/review',
        "<<<<<<< HEAD\nagentWrites: store\n=======\nagentWrites: inbox\n>>>>>>> other",
        "localFailures: privat\nagentWrites: inbx",
        "localFailure: private\nagentWrite: inbox",
        "failures: private\nagents: inbox",
        "memory:\n  localFailures: private\n  agentWrites: inbox",
        "localFailures: shared\nlocal_failures: private\nagentWrites: store\nagent-writes: inbox",
        "- localFailures: private",
        b"\0\xff\xfe\0",
    ],
)
def test_a_team_setting_that_cannot_be_read_is_safe(project, memory, text):
    project.write("config.yaml", text)
    values = memory.settings().values
    assert (values["localFailures"], values["agentWrites"]) == ("private", "inbox")


def test_a_fault_in_another_setting_changes_no_protection(project, memory):
    project.write("config.yaml", "localFailures: shared\nhookBudget: plenty\ncolour: blue")
    values = memory.settings().values
    assert (values["localFailures"], values["agentWrites"]) == ("shared", "store")


def test_settings_that_a_sparse_checkout_leaves_out_are_safe(project, memory):
    project.write("../instinct-config.yaml", "autoRecord: false")
    project.write("semantic/README.md", "Knowledge")
    project.commit()
    project.git("sparse-checkout", "set", "--no-cone", "/*", "!*config.yaml")
    assert memory.settings().values["agentWrites"] == "inbox"
    assert not load_settings(project.root).auto_record


@pytest.mark.parametrize(
    "text",
    [
        "autoRecrod: false",
        "autoRecord: flase",
        "memroy:\n  autoRecord: false",
        "memory:\nautoRecord: false",
        "autoRecord: false\nauto_record: true",
        "autoRecord false",
    ],
)
def test_an_event_switch_that_cannot_be_read_is_off(project, memory, text):
    project.write("../instinct-config.yaml", text)
    assert memory.event(ProjectEvent("failure", "The disk is full")).written == []


@pytest.mark.parametrize(
    "text",
    ['queryHistory: "no', "queryHistory: nope\nmaxSessions: all", "queryHistroy: false\nmaxSession: 0"],
)
def test_a_user_setting_that_cannot_be_read_is_safe(notices, text):
    file = UserConfigFile(notices)
    file.path.parent.mkdir(parents=True, exist_ok=True)
    file.path.write_text(text)
    assert (file.read().query_history, file.read().max_sessions) == (False, 0)
