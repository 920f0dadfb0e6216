"""Every suite ends with the same line of counts, which .ci/run adds up."""


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter and not hasattr(config, "workerinput"):
        passed, failed, errors, skipped = (
            len(reporter.stats.get(outcome, ()))
            for outcome in ("passed", "failed", "error", "skipped")
        )
        rest = f", {skipped} skipped" if skipped else ""
        reporter.write_line(f"{passed} passed, {failed + errors} failed{rest}")
