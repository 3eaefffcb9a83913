"""--steps, --time and --ranks, against the sums of --per-step."""

import pytest
from pytest import approx

from harness.programs import report
from reporting import CAPTURE, ROLES, foamscope, text, words


@pytest.mark.parametrize("flags, steps, ranks", [
    (["--steps", "5:9"], range(5, 10), [0, 1]),
    (["--steps", "5-9"], range(5, 10), [0, 1]),
    (["--steps", "18:"], range(18, 21), [0, 1]),
    (["--steps", "18-"], range(18, 21), [0, 1]),
    (["--steps", ":2"], [1, 2], [0, 1]),
    (["--steps", "7", "--ranks", "1"], [7], [1]),
    (["--time", "2.5:1e1"], range(3, 11), [0, 1]),
    (["--time", "25e-1-40e-1"], [3, 4], [0, 1]),
    (["--time", "-180:3", "--ranks", ":0"], [1, 2, 3], [0]),
    (["--time", "4:", "--steps", "2:6", "--ranks", "0-99"], [4, 5, 6], [0, 1]),
], ids=lambda value: " ".join(value) if isinstance(value[0], str) else "")
def test_a_selection_sums_its_steps_and_ranks(flags, steps, ranks):
    picked = [step for step in report(CAPTURE, "--per-step")["steps"] if step["index"] in steps]
    found = report(CAPTURE, *flags)
    assert found["run"]["steps"] == len(steps)
    assert [rank["rank"] for rank in found["ranks"]] == ranks
    for rank in found["ranks"]:
        for key in ("wall_s", "compute_s", "mpi_s", "io_s"):
            assert rank[key] == approx(sum(step["ranks"][rank["rank"]][key] for step in picked))
    assert sum(row["iterations"] for row in found["equations"]) == sum(
        row["iterations"] for step in picked for row in step["equations"])
    assert found["core_hours"]["used"] * 3600 == approx(len(ranks) * found["run"]["wall_s"])


def test_the_selection_is_stated():
    flags = ["--steps", "5:9", "--time", "6:", "--ranks", "1"]
    assert report(CAPTURE, *flags)["selection"] == {
        "steps": {"first": 5, "last": 9}, "time": {"first": 6, "last": None},
        "ranks": {"first": 1, "last": 1}}
    assert set(report(CAPTURE)["selection"].values()) == {None}
    for role in ROLES:
        assert "only steps 5 to 9, times from 6 and " in words("--role", role, *flags, CAPTURE)
        assert "cover only" not in words("--role", role, CAPTURE)


@pytest.mark.parametrize("role", ROLES)
def test_per_step_lists_the_selected_steps(role):
    table = text("--role", role, "--per-step", "--steps", "3:5", CAPTURE).split("\nBy step")[1]
    rows = [line.split() for line in table.splitlines()[2:]]
    assert [(int(row[0]), int(row[-1])) for row in rows] == [
        (step["index"], sum(row["iterations"] for row in step["equations"]))
        for step in report(CAPTURE, "--per-step")["steps"][2:5]]


@pytest.mark.parametrize("flag, value, says", [
    ("--steps", "9:5", "ends before it begins"),
    ("--steps", "1.5", "whole numbers"),
    ("--steps", "-5", "A:B"),
    ("--steps", "1:2:3", "A:B"),
    ("--steps", "", "A:B"),
    ("--steps", "9" * 30, "A:B"),
    ("--ranks", "0,1", "A:B"),
    ("--time", "nan", "numbers"),
    ("--time", "1:inf", "numbers"),
    ("--steps", "21:", "steps 1 to 20"),
    ("--ranks", "2", "ranks 0 to 1"),
])
def test_a_bad_range_is_an_error(flag, value, says):
    result = foamscope("report", CAPTURE, flag, value)
    assert (result.returncode, result.stdout) == (2, "") and says in result.stderr
