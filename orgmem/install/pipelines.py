"""The pipelines for GitHub Actions and GitLab CI, filled in from `templates/pipelines`."""

from __future__ import annotations

import json
import re
import shlex
from collections.abc import Mapping
from typing import TYPE_CHECKING

from orgmem.errors import InvalidQueryError
from orgmem.git.repository import Repository
from orgmem.git.work_tree import work_tree_of
from orgmem.install.edits.generated import GeneratedFile
from orgmem.install.gitlab_config import leaves_requests_to_us
from orgmem.install.targets import Installed
from orgmem.install.toolchains import guess_toolchain, own_source
from orgmem.store.templates import read_template
from orgmem.text.secrets.redaction import redact

if TYPE_CHECKING:
    from orgmem.services import Services

_PLACEHOLDER = re.compile(r"(?:^( *))?@([A-Z_]+)@", re.MULTILINE)
_PLAIN_COMMAND = re.compile(r"[\w./-]+( +[\w./:=,@%+-]+)*")


class _Site:
    """Pipelines live at the top of the repository; a project in a subfolder gets a name of its own there."""

    def __init__(self, services: Services) -> None:
        self.project = services.store.project
        self.top = work_tree_of(self.project) or self.project
        self.folder = self.project.relative_to(self.top).as_posix()
        self.name = re.sub(r"\W+", "-", f"orgmem-{self.folder}").strip("-")
        self.toolchain = guess_toolchain(self.project)
        _check("The project's folder", self.folder, forbidden="$")

    def options(self, file: GeneratedFile, given: Mapping[str, str]) -> dict[str, str]:
        """Return what was given, else what the last install used, else a guess."""
        toolchain = self.toolchain
        guessed = {"command": toolchain.command, "setup": toolchain.setup, "junit": toolchain.junit, "source": ""}
        earlier = file.options
        options = {name: given.get(name, earlier.get(name, guess)).strip() for name, guess in guessed.items()}
        options["source"] = options["source"] or own_source()
        if not options["command"]:
            raise InvalidQueryError('The test command cannot be guessed. Give it, as in --command "make test".')
        for name, value in options.items():
            _check(f"--{name}", value, forbidden="$" if name == "source" else "${{")
            if redact(value) != value or (name == "source" and re.search(r"https?://[^/]*@", value)):
                variable = "the CI secret ORGMEM_SOURCE" if name == "source" else "a CI secret"
                raise InvalidQueryError(f"--{name} holds credentials, which would be committed. Use {variable}.")
        return options

    def values(self, options: Mapping[str, str], bash: str = "bash") -> dict[str, str]:
        command, junit = options["command"], f"--junit {shlex.quote(options['junit'])} " if options["junit"] else ""
        # With `&&` or a pipe in the command, `capture` would otherwise see only its first part.
        if not _PLAIN_COMMAND.fullmatch(command):
            command = f"{bash} -eo pipefail -c {shlex.quote(command)}"
        return {
            "NAME": self.name,
            "FOLDER": _quoted(self.folder),
            "SETUP": options["setup"] or "true",
            "COMMAND": command,
            "CAPTURE": f"orgmem capture {junit}-- {command}",
            "COLLECT": read_template("pipelines/collect.sh").rstrip(),
            "RECEIVE": read_template("pipelines/receive.sh").rstrip(),
            "SOURCE": _quoted(options["source"]),
        }


def install_github(services: Services, *, remove: bool, force: bool, **given: str) -> Installed:
    site = _Site(services)
    file = GeneratedFile(site.top, f".github/workflows/{site.name}.yml")
    if remove:
        return Installed("github", file.remove(force=force), [])
    options = site.options(file, given)
    repository = Repository(site.top)
    default, current = repository.default_branch(), repository.head().branch
    # On Windows, the bare name `bash` may start WSL.
    values = site.values(options, bash='"$BASH"') | {
        "JOB": "test" if site.folder == "." else _quoted(f"{site.folder}/test"),
        "BRANCHES": json.dumps([default] if default else sorted({"main", "master", current} - {""})),
    }
    if not options["source"]:
        values["SOURCE"] = "${{ secrets.ORGMEM_SOURCE || vars.ORGMEM_SOURCE }}"
    values["GITHUB_SETUP"] = _filled("github-setup.yml", values).rstrip()
    action = file.write(_filled("github.yml", values), options, force=force)
    notes = [
        *_notes(options, "Actions variable or secret"),
        "For the review request's checks to start by themselves, set the secret ORGMEM_PUSH_TOKEN to a token that "
        "may write this repository's contents.",
    ]
    return Installed("github", {file.path: action}, notes)


def install_gitlab(services: Services, *, remove: bool, force: bool, **given: str) -> Installed:
    site = _Site(services)
    file = GeneratedFile(site.top, f".gitlab/{site.name}.gitlab-ci.yml")
    main, include = GeneratedFile(site.top, ".gitlab-ci.yml"), f"include:\n  - local: {file.path}\n"
    # The project's own pipeline is never rewritten or removed, even by force.
    main_is_ours = not main.exists or (not main.edited and file.path in main.text)
    if remove:
        files = file.remove(force=force) | (main.remove() if main_is_ours else {})
        left = not main_is_ours and file.path in main.text
        return Installed("gitlab", files, [f"Take the include of {file.path} out of {main.path}."] if left else [])
    options = site.options(file, given)
    # Beside jobs of the project's, a merge request pipeline of ours alone would decide whether a change can merge.
    alone = main_is_ours or leaves_requests_to_us(site.top)
    values = site.values(options) | {
        "IMAGE": site.toolchain.image,
        "REQUEST_STAGE": "stage: test" if alone else "stage: .post\nneeds: []",
    }
    files = {file.path: file.write(_filled("gitlab.yml", values), options, force=force)}
    notes = _notes(options, "CI/CD variable")
    if main_is_ours:
        files[main.path] = main.write(read_template("pipelines/gitlab-main.yml") + include)
    elif file.path not in main.text:
        notes.append(f"Add this to {main.path}, whose stages must include `test`:\n{include.rstrip()}")
    notes += [
        "To push failures for review, set the masked variable ORGMEM_PUSH_TOKEN to a token with write_repository.",
        "For comments on merge requests, set the masked variable ORGMEM_COMMENT_TOKEN to a token with the scope api.",
        "Give both variables the environment scope `orgmem`, and do not protect them: other branches would lack them.",
        "For the report, add a weekly pipeline schedule.",
    ]
    return Installed("gitlab", files, notes)


def _notes(options: Mapping[str, str], variable: str) -> list[str]:
    notes = [f"The pipeline tests with `{options['command']}`; --command changes that."]
    if not options["source"]:
        notes.append(f"Set the {variable} ORGMEM_SOURCE to where pip gets orgmem, or repeat this with --source.")
    return notes


def _check(name: str, value: str, *, forbidden: str) -> None:
    if not value.isprintable():
        raise InvalidQueryError(f"{name} must be one line of plain text. Put longer commands in a script.")
    if forbidden in value:
        raise InvalidQueryError(f"{name} holds `{forbidden}`, which the CI system would expand before the job starts.")


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _filled(template: str, values: Mapping[str, str]) -> str:
    def value(match: re.Match[str]) -> str:
        indent = match[1] or ""
        return indent + values[match[2]].replace("\n", f"\n{indent}")

    return _PLACEHOLDER.sub(value, read_template(f"pipelines/{template}"))
