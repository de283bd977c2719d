"""Starts coverage.py in every Python process of a test run, and records unittest's results.

Python imports it at start-up, so the interpreter that runs the tests is the one that is measured.
"""

import atexit
import json
import os
import sys

ROOT, ORIGINAL, SCRATCH = (os.environ.get("TENON_" + name, "") for name in ("ROOT", "ORIGINAL", "SCRATCH"))


def record(**fields):
    with open(os.path.join(SCRATCH, "%d.jsonl" % os.getpid()), "a") as out:
        out.write(json.dumps(fields) + "\n")


def is_under(root, path):
    return (os.path.abspath(path) + os.sep).startswith(root + os.sep) and "site-packages" not in path


def start_coverage():
    # The project may have a module called coverage of its own.
    path = sys.path[:]
    sys.path[:] = [entry for entry in path if not is_under(ROOT, entry)]
    try:
        import coverage
    except ImportError:
        record(fault="coverage.py is not installed for %s; install it with pip install coverage" % sys.executable)
        return
    finally:
        sys.path[:] = path
    # Without the project's settings, nothing is excluded from measurement.
    meter = coverage.Coverage(
        data_file=None, config_file=False, branch=True, include=[os.path.dirname(ROOT) + "/*"], omit=["*/site-packages/*"]
    )
    meter.set_option("run:disable_warnings", ["no-data-collected", "already-imported", "trace-changed"])
    meter.start()
    atexit.register(stop_coverage, meter)
    if any(os.path.exists(os.path.join(ROOT, name)) for name in ("coverage.py", "coverage/__init__.py")):
        del sys.modules["coverage"]


def stop_coverage(meter):
    meter.stop()
    data = meter.get_data()
    record(arcs={name: data.arcs(name) or [] for name in data.measured_files()})


def note_foreign_modules():
    for module in list(sys.modules.values()):
        name = getattr(module, "__dict__", {}).get("__file__")
        if isinstance(name, str) and name.endswith(".py") and is_under(ORIGINAL, name):
            record(fault="the tests loaded %s from the repository itself, not from the copy" % os.path.relpath(name, ORIGINAL))
            return


def watch_unittest():
    from unittest import TextTestResult

    def watch(method, outcome):
        original = getattr(TextTestResult, method)

        def recording(self, test, *more):
            module = sys.modules.get(type(test).__module__)
            if method != "addSubTest" or more[1] is not None:
                record(test=test.id(), name=test.id().rsplit(".", 1)[-1], file=getattr(module, "__file__", ""), outcome=outcome)
            return original(self, test, *more)

        setattr(TextTestResult, method, recording)

    watch("addSuccess", "passed")
    for method in ("addSkip", "addExpectedFailure"):
        watch(method, "skipped")
    for method in ("addFailure", "addError", "addUnexpectedSuccess", "addSubTest"):
        watch(method, "failed")


def run_the_hidden_customization():
    from importlib.machinery import PathFinder
    from importlib.util import module_from_spec

    here = os.path.dirname(os.path.abspath(__file__))
    spec = PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if os.path.abspath(entry) != here])
    if spec is not None:
        spec.loader.exec_module(module_from_spec(spec))


if SCRATCH:
    watch_unittest()
    atexit.register(note_foreign_modules)
    if os.environ.get("TENON_MEASURE"):
        start_coverage()
run_the_hidden_customization()
