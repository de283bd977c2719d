"""A pytest plug-in that records each test's outcome, and any sign that some were left out."""

import json
import os

ROOT, SCRATCH = os.environ["TENON_ROOT"], os.environ["TENON_SCRATCH"]


def record(**fields):
    with open(os.path.join(SCRATCH, "%d.jsonl" % os.getpid()), "a") as out:
        out.write(json.dumps(fields) + "\n")


class Recorder:
    def __init__(self, config):
        self.root = str(config.rootdir)
        self.collected = 0

    def note(self, report, outcome, name):
        path = report.nodeid.split("::")[0]
        record(test=report.nodeid, name=name, file=os.path.join(self.root, path), outcome=outcome)

    def pytest_itemcollected(self):
        self.collected += 1

    def pytest_collection_finish(self, session):
        if len(session.items) < self.collected:
            record(narrowed="%d tests were deselected" % (self.collected - len(session.items)))
        if any("[" in argument and "::" in argument for argument in session.config.args):
            record(narrowed="the command names single cases of a test")

    def pytest_collectreport(self, report):
        if not report.passed:
            self.note(report, report.outcome, "*")

    def pytest_runtest_logreport(self, report):
        if report.when == "call" or not report.passed:
            self.note(report, report.outcome, report.nodeid.split("[")[0].split("::")[-1])


def pytest_configure(config):
    # A test may run pytest on files of its own.
    if (os.getcwd() + os.sep).startswith(ROOT + os.sep):
        config.pluginmanager.register(Recorder(config))
