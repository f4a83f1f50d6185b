"""Finding which runners wrote a log."""

from functools import reduce
from importlib import import_module
from operator import or_
from types import ModuleType

from orgmem.failures.model import Results

# A reader is imported only for a log that has one of its signs. Its `MARK` then decides.
_SIGNS = {
    "pytest": (
        *("= test session starts =", "= FAILURES =", "= ERRORS =", "= short test summary", ".py::", "[100%]\n"),
        *(f" {outcome} in " for outcome in ("passed", "failed", "skipped", "deselected", "xfailed", "xpassed")),
        *(f" {other} in " for other in ("warning", "warnings", "rerun")),
    ),
    "unittest": ("-\nRan ", "=\nFAIL: ", "=\nERROR: "),
    "jest": ("\nTest Suites: ", "\n  ● "),
    "vitest": ("\n Test Files  ", "⎯ Failed ", "ok 1 - "),
    "mocha": (" passing (", "\n# pass ", "\n Exception during run: "),
    "node": ("\nℹ suites ", "\n# suites ", "\n✖ failing tests:", "\nFailed tests:\n\n✖"),
    "go": ("--- FAIL: ", "--- PASS: ", "\nok  \t", "\nFAIL\t"),
    "cargo": ("\ntest result: ", " stdout ----\n", " ... FAILED\n"),
    "maven": ("Tests run: ", "<<< FAILURE!", "<<< ERROR!"),
    "gradle": ("> Task :", " completed, ", " FAILED\n    "),
    "nextest": (" Summary [", " across ", " FAIL [ "),
    "gotestsum": ("\nDONE ",),
    "playwright": (" worker", " › "),
    "rspec": (" example, ", " examples, ", "\nrspec "),
    "phpunit": ("\nPHPUnit ", ", Assertions: ", " assertion"),
    "ctest": (" Test ", "% tests passed"),
    "dotnet": (
        "! - Failed: ",
        "!  - Failed: ",
        "\nTotal tests: ",
        "  Error Message:",
        "\nTest run summary: ",
        " aborted. ",
    ),
}
# These show the output of another runner, which they drive.
_DRIVES = {"nextest": "cargo", "gotestsum": "go"}


def read_results(log: str) -> Results | None:
    """Read the tests' results from a log without colours or time stamps, which may lack its middle.

    None for any other tool's.
    """
    log = f"\n{log}\n"
    found: list[Results] = [runner.read(log) for runner in runners_of(log)]
    return reduce(or_, found) if found else None


def runners_of(log: str) -> list[ModuleType]:
    """Return the runners whose output a log holds. `log` starts and ends with a newline."""
    names = [name for name, signs in _SIGNS.items() if any(sign in log for sign in signs)]
    hopeful = {name: import_module(f"orgmem.failures.runners.{name}") for name in names}
    found = {name: runner for name, runner in hopeful.items() if runner.MARK.search(log)}
    driven = {_DRIVES.get(name) for name in found}
    return [runner for name, runner in found.items() if name not in driven]
