import functools

import pytest

from harness.cases import MONITOR, Case
from harness.programs import report
from harness.viewer import run_script, virtual_display


@pytest.fixture(scope="session")
def display():
    with virtual_display() as name:
        yield name


@pytest.fixture(scope="session")
def paraview(display):
    """harness.viewer.run_script, with a display."""
    return functools.partial(run_script, display=display)


@pytest.fixture(scope="session")
def recorded_case(tmp_path_factory):
    """pitzDaily on 4 ranks, still decomposed: 12 steps, written at 6 and 12. Copy it to edit it."""
    case = Case.meshed("pitzDaily", tmp_path_factory.mktemp("recorded") / "pitzDaily")
    case.control(case.tutorial.short_run)
    case.control("#remove functions")
    case.add_functions(MONITOR)
    case = case.decomposed(4)
    case.solve()
    return case


@pytest.fixture(scope="session")
def recorded_report(recorded_case):
    return report(recorded_case.path)
