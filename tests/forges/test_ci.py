"""Telling CI from a person's machine."""

import pytest

from orgmem.forges.ci import ci_system
from orgmem.forges.markers import in_ci


@pytest.mark.parametrize(
    ("variable", "value", "expected"),
    [
        ("GITHUB_ACTIONS", "true", ("github-actions", True)),
        ("GITLAB_CI", "true", ("gitlab-ci", True)),
        ("CI", "1", ("", True)),
        ("CI", "0", ("", False)),
        ("GITHUB_ACTIONS", "false", ("", False)),
    ],
)
def test_both_questions_read_the_variables_alike(monkeypatch, variable, value, expected):
    monkeypatch.setenv(variable, value)
    assert (ci_system(), in_ci()) == expected
