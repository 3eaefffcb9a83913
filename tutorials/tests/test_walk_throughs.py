"""The three walk-throughs, shortened. Nothing here depends on how long they take."""

import re

import pytest

from harness.programs import ROOT, report, run


def write_interval(found):
    return found["facts"]["control"][0]["writeInterval"]


def pressure_solver(found):
    return next(row["solver"] for row in found["equations"] if row["field"] == "p")


def cpu_sets(found):
    return len({rank["cpus"] for rank in found["ranks"]})


@pytest.mark.parametrize("role, heading, setting, slow, fixed", [
    ("engineer", "core-hours", write_interval, "1", "10"),
    ("developer", "By equation", pressure_solver, "nonePCG", "GAMG"),
    pytest.param("hpc", "By host", cpu_sets, 1, 2, marks=pytest.mark.many_ranks),
], ids=["engineer", "developer", "hpc"])
def test_a_walk_through_makes_its_fix_and_measures_it(
        tmp_path, role, heading, setting, slow, fixed):
    runs = tmp_path / "runs"
    env = {"FOAMSCOPE_RUN": str(runs)}
    out = run([ROOT / "tutorials" / role / "Allrun", "3"], tmp_path, env=env).stdout
    before, after = map(report, sorted((runs / role / "postProcessing/foamScope").iterdir()))
    assert (before["run"]["steps"], after["run"]["steps"]) == (3, 3)
    assert (setting(before), setting(after)) == (slow, fixed)
    assert out.count(heading) >= 2
    assert re.findall(r"([\d.]+) s (?:before|after)\b", out.splitlines()[-1]) == [
        f"{found['run']['wall_s']:.2f}" for found in (before, after)]

    run([ROOT / "tutorials" / role / "Allclean"], tmp_path, env=env)
    assert list(runs.iterdir()) == []


def test_a_bad_number_of_steps_is_refused(tmp_path):
    result = run([ROOT / "tutorials/engineer/Allrun", "many"], tmp_path, check=False,
                 env={"FOAMSCOPE_RUN": str(tmp_path)})
    assert result.returncode == 2 and "usage" in result.stderr and not list(tmp_path.iterdir())


def test_the_tuning_walk_through_compares_the_runs_before_and_after(tmp_path):
    env = {"FOAMSCOPE_RUN": str(tmp_path)}
    out = run([ROOT / "tutorials/tune/Allrun", "3", "6s"], tmp_path, env=env).stdout
    before, after = map(report, sorted((tmp_path / "tune/postProcessing/foamScope").iterdir()))
    assert pressure_solver(before) == "nonePCG" and after["run"]["steps"] == 3
    assert "simpleFoam on tune: 2 ranks, tuned from time 0" in out
    assert "0_1" in out.split("tuned from time 0")[1]
    run([ROOT / "tutorials/tune/Allclean"], tmp_path, env=env)
    assert list(tmp_path.iterdir()) == []
