"""Every suite ends with the same line of counts, which .ci/run adds up."""

import pytest


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="where a skip would hide a fault")


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        passed, failed, errors, skipped = (
            len(reporter.stats.get(outcome, ()))
            for outcome in ("passed", "failed", "error", "skipped")
        )
        rest = f", {skipped} skipped" if skipped else ""
        reporter.write_line(f"{passed} passed, {failed + errors} failed{rest}")
