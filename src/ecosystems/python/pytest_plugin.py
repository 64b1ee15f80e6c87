"""A pytest plugin that writes each result to a file, as a line of JSON.

pytest finds it by its entry point. Unlike `-p`, that is no error where a command drops PYTHONPATH.
"""
import os
import sys
import time
from json import dumps
from typing import IO, Any

HERE = os.path.dirname(os.path.abspath(__file__))


class Reporter:
    def __init__(self, config: Any, file: IO[str]) -> None:
        self.config = config
        self.file = file

    def write(self, event: Any) -> None:
        self.file.write(dumps(event) + "\n")
        self.file.flush()

    def record(self, report: Any, status: str) -> None:
        name = self.config.cwd_relative_nodeid(report.nodeid)
        message = explain(report) if report.failed else ""
        self.write({"result": {"name": name, "status": status, "message": message}})

    def pytest_collectreport(self, report: Any) -> None:
        if not report.passed:
            self.record(report, report.outcome)

    def pytest_runtest_logreport(self, report: Any) -> None:
        is_subtest = hasattr(report, "context")
        if report.failed:
            self.record(report, "failed")
        elif report.skipped and not is_subtest:
            self.record(report, "skipped")
        elif report.passed and report.when == "call" and not is_subtest:
            self.record(report, "passed")

    def pytest_sessionfinish(self) -> None:
        self.write("finished")


def explain(report: Any) -> str:
    """The failing lines and the exception, whatever `--tb` says."""
    lines = report.longreprtext.splitlines()
    marked = "\n".join(line for line in lines if line.startswith(("E ", "> ")))
    crash = getattr(getattr(report.longrepr, "reprcrash", None), "message", "")
    if not marked:
        return crash or "\n".join(lines[-20:])
    headline = crash.partition("\n")[0]
    # Only the start of a long message is kept.
    return marked if headline in marked[:1000] else headline + "\n" + marked


def hide_from_inner_runs(config: Any) -> None:
    """A pytest that a test starts is no part of the check."""
    ours = [entry for entry in sys.path if os.path.abspath(entry) == HERE]
    for entry in ours:
        sys.path.remove(entry)
    # A script may call `pytest.main` again.
    config.add_cleanup(lambda: sys.path.extend(ours))
    others = [entry for entry in os.environ.pop("PYTHONPATH", "").split(os.pathsep) if os.path.abspath(entry) != HERE]
    if any(others):
        os.environ["PYTHONPATH"] = os.pathsep.join(others)


def pytest_sessionstart(session: Any) -> None:
    config = session.config
    hide_from_inner_runs(config)
    # xdist's workers send their results to the main process.
    if hasattr(config, "workerinput"):
        return
    name = "{:.6f}-{}.pytest".format(time.time(), os.getpid())
    try:
        file = open(os.path.join(os.path.dirname(HERE), name), "w", encoding="utf-8")
    except OSError:
        # What pytest prints is still read.
        return
    config.add_cleanup(file.close)
    config.pluginmanager.register(Reporter(config, file))
