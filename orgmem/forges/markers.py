"""Whether this process runs in CI, by the variables that each system sets."""

import os

# Most systems set `CI`. The others are Azure Pipelines, TeamCity, Jenkins, CodeBuild, Bamboo, GoCD and Cloud Build.
_JOB_MARKERS = (
    *("CI", "GITHUB_ACTIONS", "GITLAB_CI", "BUILDKITE", "CIRCLECI", "TRAVIS", "BITBUCKET_BUILD_NUMBER"),
    *("TF_BUILD", "TEAMCITY_VERSION", "JENKINS_SERVER_COOKIE", "CODEBUILD_BUILD_ID"),
    *("bamboo_buildKey", "GO_PIPELINE_NAME", "BUILDER_OUTPUT"),
)
# Developers set the first two as well, for Jenkins' own command line, so they count only in a build.
_JENKINS_SERVER = ("JENKINS_URL", "JENKINS_HOME")
_JENKINS_BUILD = ("BUILD_ID", "BUILD_NUMBER", "BUILD_TAG", "BUILD_URL", "JOB_NAME")


def in_ci() -> bool:
    """Return whether this process is part of a job of any CI system, and so not on a developer's machine."""
    in_jenkins = any(map(is_on, _JENKINS_SERVER)) and any(map(is_on, _JENKINS_BUILD))
    return in_jenkins or any(map(is_on, _JOB_MARKERS))


def is_on(variable: str) -> bool:
    return os.environ.get(variable, "").lower() not in ("", "0", "false", "no", "off")
