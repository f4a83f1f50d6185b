"""Understanding a failure: what its log and test reports say, and a fingerprint that knows it when it returns."""

from orgmem.instinct.failures.identity import fingerprint
from orgmem.instinct.failures.junit import Counts, FailedTest, JUnitReport, read_junit
from orgmem.instinct.failures.reader import LogReader, LogSummary, read_log

__all__ = [
    "Counts",
    "FailedTest",
    "JUnitReport",
    "LogReader",
    "LogSummary",
    "fingerprint",
    "read_junit",
    "read_log",
]
