"""A pytest plug-in. With SHAPETOOLS_FORBID_SKIPS set, a skip fails unless it has a reason below."""

import os
from collections.abc import Generator

import pytest

NO_GPU = "there is no GPU"
NO_UPSTREAM_TESTS = "SHAPETOOLS_UPSTREAM_TESTS does not name a folder of upstream's test files"

Report = pytest.TestReport | pytest.CollectReport


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport() -> Generator[None, Report, Report]:
    return _failed_if_skipped((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report() -> Generator[None, Report, Report]:
    """For a module that skips itself as a whole."""
    return _failed_if_skipped((yield))


def _failed_if_skipped(report: Report) -> Report:
    is_skip = report.skipped and isinstance(report.longrepr, tuple)  # An xfail has a traceback.
    if is_skip and os.environ.get("SHAPETOOLS_FORBID_SKIPS"):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        if reason not in (NO_GPU, NO_UPSTREAM_TESTS):
            report.outcome = "failed"
            report.longrepr = f"CI does not allow this skip: {reason}"
    return report
