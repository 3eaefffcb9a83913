"""scripts/sweep on one tiny tutorial: it passes the monitor, and notices what it is there for."""

import json

import pytest

from harness.cases import MONITOR
from harness.programs import ROOT, run

pytestmark = pytest.mark.open_mpi
CASE = "incompressible/icoFoam/cavity/cavity"
SLOWING = ("slow { type limitFields; libs (fieldFunctionObjects); fields (U); limit max; "
           "max 0.1; writeControl none; }")


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    work = tmp_path_factory.mktemp("sweep")

    def with_functions(functions, only=CASE):
        return run([ROOT / "scripts/sweep", "--json", "--work", work, "--only", only,
                    "--cpu-limit", "60", "--monitor", functions], work, check=False, timeout_s=600)

    return with_functions


def test_the_monitor_changes_nothing(sweep):
    result = sweep(MONITOR)
    found = json.loads(result.stdout)
    assert [(each["case"], each["ranks"], each["verdict"]) for each in found["runs"]] == [
        (CASE, 1, "same"), (CASE, 2, "same")]
    assert result.returncode == 0 and found["compared_in_parallel"] == 1


def test_a_changed_result_and_a_missing_capture_are_faults(sweep):
    result = sweep(SLOWING)
    found = json.loads(result.stdout)
    assert result.returncode == 1 and [each["verdict"] for each in found["runs"]] == ["fault"] * 2
    for changed, unreported in (each["causes"] for each in found["runs"]):
        assert changed.startswith("changes results: ") and "0.025/U" in changed
        assert "no capture is here" in unreported


def test_a_selection_of_nothing_is_refused(sweep):
    result = sweep(MONITOR, "noSuchFoam")
    assert result.returncode == 2 and "no tutorial matches noSuchFoam" in result.stderr
