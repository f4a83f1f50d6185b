"""The command without its start-up, for tests that are not about the process."""

import io
import os
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from subprocess import CompletedProcess
from unittest import mock

from conftest import Project

from orgmem.cli.main import main


class InProcess(Project):
    """Its `run` and `json` call `main`, so only one thread may use them at a time."""

    def run(self, *arguments, input="", code=0, env=None):
        stdin, stdout, stderr = (io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8") for text in (input, "", ""))
        with (
            chdir(self.root),
            mock.patch.dict(os.environ, env or {}),
            mock.patch.object(sys, "stdin", stdin),
            redirect_stdout(stdout),
            redirect_stderr(stderr),
        ):
            status = main([str(argument) for argument in arguments])
        done = CompletedProcess(arguments, status, *(out.detach().getvalue().decode() for out in (stdout, stderr)))
        assert code is None or status == code, done.stdout + done.stderr
        return done
