"""A failure becomes one episode, and is recognised when it returns."""

import io
import json

import pytest

from orgmem import InvalidQueryError, ProjectEvent

MISSING_YAML = """Collecting...
Traceback (most recent call last):
  File "/tmp/{noise}/app.py", line {line}, in <module>
ModuleNotFoundError: No module named 'yaml'
"""
DISK_FULL = "copying layers\nerror: write /var/lib/docker/tmp: no space left on device\n"


def fail(memory, log=None, **fields):
    log = log or MISSING_YAML.format(noise="tmpa81xk2", line=3)
    return memory.event(ProjectEvent("failure", log=io.BytesIO(log.encode()), **fields))


def succeed(memory, **fields):
    return memory.event(ProjectEvent("success", **fields))


def change_code(project, message="Change the code"):
    (project.root / "app.py").write_text(message)
    return project.commit(message)


def configure(project, text):
    project.write("../instinct-config.yaml", text)


def test_a_failure_is_one_episode_and_a_repeat_is_a_signal(memory, project):
    commit = change_code(project)
    first = fail(memory, job="test", tags=["python"])
    episode = memory.get(first.episode)
    assert (first.seen, episode.episode_type, episode.paths, episode.tags) == (1, "failure", ["app.py"], ["python"])
    assert "No module named 'yaml'" in episode.event.description
    assert {"commit": commit, "branch": "main", "job": "test"}.items() <= episode.to_dict()["source"].items()
    project.commit()
    again = fail(memory, MISSING_YAML.format(noise="tmpzz90q7", line=41))
    assert (again.episode, again.seen, memory.get(first.episode).seen) == (first.episode, 2, 2)
    assert project.git("status", "--porcelain", "-uall") == f"?? {again.written[0]}"
    assert fail(memory, DISK_FULL).episode != first.episode


def test_routine_success_and_a_dry_run_write_nothing(memory, project):
    assert succeed(memory).written == []
    dry_run = memory.event(ProjectEvent("failure", log=io.BytesIO(DISK_FULL.encode())), dry_run=True)
    assert (dry_run.episode, dry_run.seen) == (None, 1)
    assert "no space left" in dry_run.excerpt
    assert project.git("status", "--porcelain") == ""


def test_the_next_green_run_attaches_the_commits_that_fixed_it(memory, project):
    id = fail(memory, job="test").episode
    project.commit("Only the memory")
    fixes = [change_code(project, "Add PyYAML"), change_code(project, "Pin it")]
    assert succeed(memory, job="lint").resolved == succeed(memory, job="test", branch="other").resolved == []
    assert succeed(memory, job="test").resolved[0].commits == tuple(fixes)
    assert succeed(memory, job="test").written == []
    assert (memory.get(id).fixed_by, memory.get(id).flaky) == (fixes, False)
    assert list(fail(memory).failures[0].fixed_by.values()) == ["Add PyYAML", "Pin it"]


def test_green_on_the_same_commit_marks_it_flaky(memory):
    id = fail(memory, command="pytest").episode
    assert succeed(memory, command="ruff check").resolved == []
    assert succeed(memory, command="pytest").resolved[0].flaky
    assert (memory.get(id).flaky, memory.get(id).fixed_by) == (True, [])


def test_an_uncommitted_fix_is_not_flakiness_and_waits_for_its_commit(memory, project):
    change_code(project)
    id = fail(memory).episode
    (project.root / "app.py").write_text("mended")
    assert succeed(memory).resolved == []
    fix = project.commit("Mend")
    succeed(memory)
    assert (memory.get(id).flaky, memory.get(id).fixed_by) == (False, [fix])


def test_a_slow_green_run_of_an_older_commit_fixes_nothing(memory, project):
    older = change_code(project, "one")
    change_code(project, "two")
    fail(memory)
    assert succeed(memory, commit=older).resolved == []


def test_a_return_after_its_lesson_is_loud_counted_and_weighed(memory, project):
    id = fail(memory).episode
    assert not fail(memory).failures[0].after_lesson
    memory.update(id, {"learning.rootCause": "PyYAML was only a transitive dependency"})
    runbook = memory.add_words("procedure", "Audit the imports")
    practice = memory.add_words("knowledge", "Declare what you use", {"evidence": [id], "related": [runbook]})
    warning = memory.add_words("knowledge", "Leaning on others' needs", {"category": "anti-pattern", "related": [id]})
    assert fail(memory).weighed == []  # still red, so no return yet
    change_code(project)
    assert dict(succeed(memory).weighed) == {practice: True, warning: True}
    change_code(project, "Break it again")
    back = fail(memory)
    assert (back.failures[0].after_lesson, back.seen, set(back.advice)) == (True, 4, {practice, warning, runbook})
    assert dict(back.weighed) == {practice: False, warning: True}
    assert memory.get(practice).disputed
    assert fail(memory).weighed == []
    stats = memory.stats()
    assert [(one["id"], one["seen"], one["afterLesson"]) for one in stats["returnedAfterLesson"]] == [(id, 5, 3)]
    assert stats["recurring"][0]["id"] == id


def test_similar_records_are_linked_and_shown_but_never_weighed(memory, project):
    similar = memory.add_words("knowledge", "ModuleNotFoundError for yaml means the module PyYAML is missing")
    memory.add_words("knowledge", "Rotate certificates early")
    first = fail(memory)
    assert memory.get(first.episode).related == first.advice == [similar]
    change_code(project)
    succeed(memory)
    change_code(project, "Break it again")
    back = fail(memory)
    assert (back.advice, back.failures[0].after_lesson, memory.get(similar).pending_evidence) == ([similar], False, [])


def test_an_outcome_weighs_the_records_it_names(memory, project, notices):
    id = memory.add_words("knowledge", "Blue-green releases are safe")
    project.commit()
    succeed(memory, records=[id, "kn-nothing"])
    assert memory.get(id).confidence == 1
    episode = fail(memory, DISK_FULL, records=[id]).episode
    assert (memory.get(id).disputed, memory.get(id).pending_evidence[-1].episode) == (True, episode)
    assert project.git("diff", "--name-only") == ""
    assert sum("kn-nothing" in notice for notice in notices) == 1


def test_deployments_are_recorded_and_other_events_are_not(memory):
    fail(memory, command="pytest")
    report = memory.event(ProjectEvent("deployment", environment="production"))
    assert report.resolved == []
    deployed = memory.get(report.episode)
    assert (deployed.episode_type, deployed.context.environment) == ("success", "production")
    failed = memory.event(ProjectEvent("deployment", "Health check timed out", "failure"))
    assert memory.get(failed.episode).episode_type == "failure"
    other = memory.event("commit")
    assert (other.episode, "No trigger" in other.note) == (None, True)
    with pytest.raises(InvalidQueryError):
        memory.event(ProjectEvent("deployment", outcome="maybe"))


@pytest.mark.parametrize(
    ("settings", "episodes", "weighed"),
    [
        ("memory:\n  enabled: true\n", 1, 1),
        ("memory:\n  enabled: false\n", 0, 0),
        ("memory:\n  autoRecord: no\n", 0, 1),
        ("Memory:\n  update_confidence: Off\n", 1, 0),
        ("memory:\n  triggers:\n    - {event: deployment, action: record_episode}\n", 0, 1),
        ("memory:\n  triggers:\n    - {event: after_failure, action: record_episode}\n", 1, 1),
        ("memory: [", 0, 0),
    ],
)
def test_the_settings_decide_what_is_written(memory, project, settings, episodes, weighed):
    id = memory.add_words("knowledge", "A rule")
    configure(project, settings)
    fail(memory, records=[id])
    assert (memory.stats()["totalEpisodes"], len(memory.get(id).pending_evidence)) == (episodes, weighed)


def test_a_faulty_setting_is_named_and_the_rest_apply(memory, project, notices):
    configure(
        project,
        """
        memory:
          triggers:
            - event: merge
              action: recrod_episode
            - event: failure
              action: record_episode
              priority: high
        """,
    )
    assert memory.get(fail(memory).episode).tags == ["high-priority"]
    assert "instinct-config.yaml:4" in notices[0]
    assert "did you mean 'record_episode'" in notices[0]
    assert [problem.line for problem in memory.check()] == [4]


def test_events_start_trusted_automatic_procedures_and_propose_the_rest(memory, project):
    def procedure(id, type, **fields):
        step = {"action": "Note it", "run": f'echo "$ORGMEM_EVENT_DESCRIPTION" > {id}.txt'}
        trigger = {"type": type, "condition": fields.pop("condition", "")}
        memory.add({"type": "procedure", "id": id, "name": id, "trigger": trigger, "steps": [step], **fields})

    for id, type, confidence in [("auto", "automatic", 0.8), ("doubted", "automatic", 0.7), ("mixed", "hybrid", 1)]:
        procedure(id, type, tags=["post_failure"], confidence=confidence)
    procedure(
        "disputed", "automatic", tags=["post_failure"], confidence=1, evidence=[{"episode": "a", "relevance": 1}] * 9
    )
    memory.add_signal("disputed", "contradicted", run="r1")
    procedure("prose", "automatic", condition="when the build fails")
    procedure("unrelated", "automatic", condition="when a certificate is about to expire")
    procedure("off", "automatic")
    configure(
        project,
        """
        memory:
          procedures:
            - {name: post_failure, trigger: after_failure, enabled: true}
            - {name: "off", trigger: after_failure, enabled: false}
        """,
    )
    event = ProjectEvent("failure", "$(touch injected); `touch injected`")
    unapproved = memory.event(event)
    assert set(unapproved.to_dict()["proposed"]) == {"doubted", "mixed", "disputed", "prose"}
    assert list(project.root.glob("*.txt")) == []
    assert [run.id for run in memory.event(event, allow_commands=True).runs] == ["auto"]
    assert {file.name: file.read_text().strip() for file in project.root.glob("*.txt")} == {
        "auto.txt": event.description
    }
    assert not (project.root / "injected").exists()


def test_github_actions_names_the_tested_commit_and_not_the_trial_merge(memory, monkeypatch, tmp_path):
    (tmp_path / "event.json").write_text(json.dumps({"pull_request": {"head": {"sha": "b" * 40, "ref": "topic"}}}))
    variables = {"ACTIONS": "true", "WORKFLOW": "CI", "JOB": "test", "SHA": "a" * 40, "REF_NAME": "7/merge"}
    variables |= {"REPOSITORY": "acme/shop", "RUN_ID": "12", "EVENT_NAME": "pull_request"}
    for name, value in (variables | {"EVENT_PATH": tmp_path / "event.json"}).items():
        monkeypatch.setenv(f"GITHUB_{name}", str(value))
    source = memory.find(fail(memory).episode).data["source"]
    assert (source["commit"], source["branch"], source["job"]) == ("b" * 40, "topic", "CI / test")
    assert source["url"] == "https://github.com/acme/shop/actions/runs/12"
    monkeypatch.setenv("GITHUB_EVENT_NAME", "push")
    monkeypatch.setenv("GITHUB_REF_NAME", "topic")
    assert succeed(memory).resolved[0].commits == ()  # a clone without the red commit cannot know the fix


def test_gitlab_ci_fills_in_the_source(memory, monkeypatch):
    monkeypatch.setenv("GITLAB_CI", "true")
    for name, value in {"JOB_NAME": "unit", "COMMIT_SHA": "c" * 40, "COMMIT_REF_NAME": "dev", "JOB_URL": "u"}.items():
        monkeypatch.setenv(f"CI_{name}", value)
    source = memory.find(fail(memory).episode).data["source"]
    assert [source[key] for key in ("by", "job", "commit", "branch", "url")] == [
        "gitlab-ci",
        "unit",
        "c" * 40,
        "dev",
        "u",
    ]


@pytest.mark.parametrize(
    ("payload", "recorded"),
    [
        ({"workflow_run": {"name": "CI", "conclusion": "timed_out", "head_commit": None}}, "failure"),
        (
            {"workflow_job": {"conclusion": "failure", "steps": [{"name": "Lint", "conclusion": "failure"}, 7]}},
            "failure",
        ),
        ({"workflow_run": {"conclusion": "cancelled"}}, None),
        ({"workflow_run": {"conclusion": None, "status": "queued"}}, None),
        ({"workflow_run": {"conclusion": "success"}}, None),
        ({"deployment_status": {"state": "success"}, "deployment": None}, "success"),
        ({"deployment_status": {"state": "error"}, "deployment": {"sha": ["odd"]}}, "failure"),
        ({"deployment_status": {"state": "pending"}}, None),
        ({"outcome": "failed", "description": "备份失败", "tags": "a, b"}, "failure"),
        ({}, None),
    ],
)
def test_a_payload_says_how_it_ended_whatever_it_lacks(memory, payload, recorded):
    episode = memory.event(ProjectEvent("webhook", payload=payload)).episode
    assert (episode and memory.get(episode).episode_type) == recorded


def test_bad_inputs_are_each_named_and_the_failure_is_still_recorded(memory, notices, tmp_path):
    (tmp_path / "cut.json").write_text('{"a": ')
    event = ProjectEvent("failure", log=tmp_path / "no.log", junit=[tmp_path / "*.xml"], payload=tmp_path / "cut.json")
    assert memory.event(event).episode
    assert all(any(name in notice for notice in notices) for name in ("no.log", "*.xml", "cut.json:1"))


def test_failed_tests_name_the_episode(memory, tmp_path):
    (tmp_path / "r.xml").write_text(
        '<testsuite><testcase classname="cart" name="test_total"><failure message="3 != 4"/></testcase>'
        '<testcase classname="cart" name="test_retry"><flakyFailure/></testcase></testsuite>'
    )
    report = memory.event(ProjectEvent("failure", junit=[tmp_path]))
    assert memory.get(report.episode).failed_tests == report.failed_tests == ["cart.test_total"]
    assert "3 != 4" in report.failures[0].title


def test_secrets_in_a_log_reach_neither_file_nor_report(memory, project, monkeypatch):
    monkeypatch.setenv("DEPLOY_TOKEN", secret := "s3cr3t-" + "v4lu3-9x8y7z")
    report = fail(memory, f"error: cannot log in with {secret}\n", command=f"deploy {secret}")
    assert "cannot log in" in report.excerpt
    assert secret not in str(report.to_dict()) + str(project.files())


def test_a_read_only_checkout_still_says_what_it_knows(memory, project):
    id = fail(memory).episode
    project.store.chmod(0o555)
    report = fail(memory)
    project.store.chmod(0o755)
    assert (report.episode, report.seen, report.written, "read-only" in report.note) == (id, 2, [], True)


def test_a_failure_that_only_brings_up_a_procedure_says_why_it_was_not_recorded(project, memory):
    id = memory.add({"type": "procedure", "name": "Triage", "steps": ["Read the log"]})
    settings = "triggers: [{event: merge, action: record_episode}]\nprocedures: [{name: triage, trigger: failure}]"
    project.write("../instinct-config.yaml", settings)
    report = memory.event(ProjectEvent("failure", "The linker ran out of memory"))
    assert (report.episode, report.advice, "No trigger" in report.note) == (None, [id], True)
