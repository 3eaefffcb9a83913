"""Builds that no package has, played by a stand-in with OpenFOAM's symbols."""

import pytest

import checks
from harness.programs import built, report, run


def record(name, folder):
    """The program's output, which must be as it is unrecorded, and the report."""
    program = built(f"testing/stand_in_{name}")
    result = run(["foamscope", "run", "--", program], folder)
    assert (result.stdout, result.stderr) == (run([program], folder).stdout, "")
    assert result.stdout.count("caught negative") == 3
    return result.stdout, report(folder, "--per-step")


@pytest.mark.parametrize("name, cells",
                         [("wide_labels", 5_000_000_000), ("single_old_strings", 5_000)])
def test_other_labels_scalars_and_strings(tmp_path, name, cells):
    log, found = record(name, tmp_path)
    checks.assert_matches_log(found, log)
    checks.assert_steps_match_log(found, log)
    assert found["run"]["cells"] == cells and found["problems"] == []
    assert found["run"]["versions"]["openfoam"] == "stand-in"
    assert checks.scope_paths(found).keys() == {
        "run", "run/p", "run/aFieldOfMoreThan15Letters", "run/snap"}


def test_results_of_another_layout_are_refused(tmp_path):
    _, found = record("other_results", tmp_path)
    assert (found["run"]["steps"], found["equations"]) == (3, [])
    assert found["problems"] == [
        "some solves were not recorded: their results are not laid out as in any known OpenFOAM"]


def test_a_library_that_binds_its_own_calls_is_recorded_in_slices(tmp_path):
    _, found = record("bound_inside", tmp_path)
    assert (found["run"]["steps"], found["run"]["cells"], found["equations"]) == (None, None, [])
    (problem,) = found["problems"]
    assert "time steps were not found" in problem and "solves were not found" in problem
