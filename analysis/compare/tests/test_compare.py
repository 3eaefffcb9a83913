"""foamscope compare, on real runs, stored real captures and generated ones."""

import json
import re

import pytest
from pytest import approx

from captures import generated, rename
from harness.cases import MONITOR, Case
from harness.programs import ROOT, built, report
from reporting import foamscope

STORED = ROOT / "analysis/findings/tests/fixtures"
SLOW, CURED = STORED / "unpreconditioned.fscope", STORED / "unpreconditioned.cured.fscope"
STEPLESS = STORED / "blocks-by-turns.fscope", STORED / "blocks-by-turns.cured.fscope"
NAP_S = 0.4


def compare(*arguments, status=0):
    result = foamscope("compare", "--json", *arguments)
    assert result.returncode == status, result.stderr
    return json.loads(result.stdout)


def words(*arguments):
    return " ".join(foamscope("compare", *arguments).stdout.split())


def by(key, items):
    return {item[key]: item for item in items}


def changes(found):
    return {setting["name"]: setting["values"] for setting in found["setup"]}


@pytest.fixture(scope="module")
def cavities(tmp_path_factory):
    """Real runs up to time 0.1, by name: each one's case and log."""
    folder = tmp_path_factory.mktemp("compare")
    meshed = Case.meshed("cavity", folder / "meshed")
    meshed.control("endTime 0.1;")
    meshed.add_functions(MONITOR)
    cases = {name: meshed.copy(folder / name) for name in ["plain", "changed", "fine", "killed"]}
    action = f'{{ type testAction; libs ("{built("testing/libtestAction.so")}"); step'
    cases["changed"].add_functions(f"nap {action} 5; action sleep; seconds {NAP_S}; }}")
    cases["changed"].append("system/fvSolution", "solvers { p { preconditioner none; } }")
    cases["fine"].control("deltaT 0.002;")
    cases["killed"].add_functions(f"crash {action} 15; action fatal; }}")
    return {name: (case.path, case.solve(check=name != "killed").stdout)
            for name, case in cases.items()}


def logged_iterations(log):
    return sum(map(int, re.findall(r"Solving for p,.*No Iterations (\d+)", log)))


def test_finds_what_was_changed_and_what_it_cost(cavities):
    (plain, plain_log), (changed, changed_log) = cavities["plain"], cavities["changed"]
    found = compare(plain, changed)
    assert found["compared"] == {"basis": "step", "pieces": 20, "from": 1, "to": 20}
    assert changes(found)["fvSolution/solvers/p/preconditioner"] == ["DIC", "none"]
    assert changes(found)["functions/nap"] == [None, "testAction"]
    assert all(name.startswith(("fvSolution/solvers/p", "functions/")) for name in changes(found))

    (difference,) = found["differences"]
    pressure = by("field", difference["equations"])["p"]
    assert pressure["iterations_before"] == logged_iterations(plain_log)
    assert pressure["iterations_after"] == logged_iterations(changed_log)
    assert by("id", difference["phases"])["function_objects"]["after_s"] >= NAP_S
    before_s, after_s = (side["time_s"] for side in found["sides"])
    assert after_s == approx(report(changed, "--steps", "1:20")["run"]["wall_s"], rel=1e-4)
    for parts in ["phases", "activities"]:
        assert sum(part["change_s"] for part in difference[parts]) == approx(after_s - before_s)


def test_other_time_steps_are_compared_over_simulated_time(cavities):
    (plain, _), (fine, log) = cavities["plain"], cavities["fine"]
    found = compare(plain, fine)
    assert found["compared"] == {"basis": "time", "pieces": 20, "from": 0, "to": approx(0.1)}
    assert changes(found) == {"controlDict/deltaT": ["0.005", "0.002"]}
    pressure = by("field", found["differences"][0]["equations"])["p"]
    assert pressure["iterations_after"] == approx(logged_iterations(log))
    assert "the same simulated time" in words(plain, fine)
    assert compare(plain, fine, "--per", "step")["compared"]["basis"] == "step"
    # When the first selected step began is unknown, so the span starts at its end.
    assert compare(plain, fine, "--time", "0.051:")["compared"]["from"] == approx(0.055)


def test_a_crashed_run_is_compared_as_far_as_it_got_but_passes_no_check(cavities):
    plain, killed = cavities["plain"][0], cavities["killed"][0]
    found = compare(plain, killed)
    assert found["compared"]["to"] in (14, 15) and not found["sides"][1]["runs"][0]["complete"]
    assert any(warning.startswith(str(killed)) for warning in found["warnings"])
    refused = foamscope("compare", plain, killed, "--fail-if-slower", "5%")
    assert refused.returncode == 2 and f"{killed}: the capture is incomplete" in refused.stderr
    assert compare(plain, killed, "--fail-if-slower", "1e9%", "--steps", ":12")["check"]


def test_the_check_fails_for_a_slower_run_alone():
    assert compare(CURED, SLOW, "--fail-if-slower", "5%", status=1)["check"]["failed"]
    assert not compare(CURED, SLOW, "--fail-if-slower", "400%")["check"]["failed"]
    assert compare(SLOW, CURED, "--fail-if-slower", "5%")["differences"][0]["verdict"] == "faster"
    assert compare(CURED, SLOW)["check"] is None
    assert "noise could explain" in words(CURED, SLOW, "--fail-if-slower=5%", "--noise=300%")
    assert "A and B are the same capture" in words(SLOW, SLOW)


def test_the_text_names_the_cause_and_the_doubt():
    text = words(SLOW, CURED)
    speedup = report(SLOW)["run"]["wall_s"] / report(CURED)["run"]["wall_s"]
    assert f"B is {speedup:.2f} times as fast as A" in text
    assert '"Linear solvers"' in text and "Solving for p" in text
    assert "fvSolution/solvers/p/solver PCG GAMG" in text
    assert "One pair of runs cannot show the noise between runs" in text
    assert "An interval takes at least 10 steps" in words(SLOW, CURED, "--steps", "1:5")
    assert re.search(r"\| PCG +\| GAMG +\|", foamscope("compare", "--markdown", SLOW, CURED).stdout)


def test_programs_without_steps_are_compared_whole():
    found = compare(*STEPLESS)
    (difference,) = found["differences"]
    assert found["compared"]["basis"] == "run" and difference["interval"] is None
    before_s, after_s = (report(capture)["run"]["wall_s"] for capture in STEPLESS)
    assert difference["speedup"] == approx(before_s / after_s, rel=0.02)
    assert "transport" in changes(found)


def test_repeats_give_the_interval(tmp_path):
    def repeats(first_seed, cells):
        return [generated(tmp_path / str(seed), ranks=2, steps=200, cells=cells, seed=seed)
                for seed in range(first_seed, first_seed + 3)]

    before, after = repeats(1, 20_000), repeats(4, 22_000)
    found = compare(*before, "--vs", *after, "--fail-if-slower", "5%", status=1)
    (difference,) = found["differences"]
    assert difference["interval_from"] == "runs" and difference["noise"] == 0
    assert 0.05 < difference["interval"][0] < 0.1 < difference["interval"][1] < 0.15
    assert len(compare(*before)["differences"]) == 2
    assert "differ in cells" in words(before[0], after[0], "--vs", after[1])


def study(folder, cells_of, **options):
    return [generated(folder / str(ranks), ranks=ranks, ranks_per_host=4, steps=12,
                      cells=cells_of(ranks), **options) for ranks in (64, 4, 16)]


def test_strong_scaling_agrees_with_each_runs_report(tmp_path):
    captures = study(tmp_path, lambda ranks: 64_000 // ranks, latency=50)
    scaling = compare(*captures, "--steps", "1:")["scaling"]
    assert scaling["kind"] == "strong" and scaling["bottleneck"]["id"] == "linear_solvers"
    reports = sorted((report(capture, "--steps", "1:") for capture in captures),
                     key=lambda found: found["run"]["ranks"])
    useful = [sum(rank["compute_s"] + rank["io_s"] for rank in found["ranks"]) for found in reports]
    assert [point["ranks"] for point in scaling["points"]] == [4, 16, 64]
    for point, found, useful_s in zip(scaling["points"], reports, useful):
        metrics = point["efficiency"]
        assert point["speedup"] == approx(reports[0]["run"]["wall_s"] / found["run"]["wall_s"])
        assert metrics["computation_scalability"] == approx(useful[0] / useful_s)
        assert metrics["global"] == approx(useful[0] / point["ranks"] / found["run"]["wall_s"])
        for name in ["parallel", "load_balance", "communication", "serialisation", "transfer"]:
            assert metrics[name] == approx(found["efficiency"][name])
    assert '"Linear solvers" scales worst' in words(*captures)


def test_weak_scaling_is_told_from_the_cells(tmp_path):
    captures = study(tmp_path, lambda ranks: 50_000)
    scaling = compare(*captures)["scaling"]
    assert scaling["kind"] == "weak" and scaling["bottleneck"] is None
    assert scaling["points"][-1]["speedup"] == approx(16, rel=0.05)
    assert scaling["points"][-1]["efficiency"]["computation_scalability"] == approx(1, rel=0.02)
    forced = compare(*captures, "--scaling", "strong")["scaling"]
    assert forced["points"][-1]["speedup"] == approx(1, rel=0.05) and not forced["from_cells"]
    other = generated(tmp_path, ranks=8, steps=12, cells=10_000)
    assert compare(other, *captures)["scaling"]["kind"] == "mixed"


def test_a_captures_names_cannot_drive_the_terminal(tmp_path):
    first, second = (generated(tmp_path / name, ranks=2, steps=3) for name in "ab")
    rename(second, {b"GAMG": b"\x1b[2J\xff"})
    assert "GAMG ?[2J?" in words(first, second)
    assert "fvSolution/solvers/p/solver" in changes(compare(first, second))


@pytest.mark.parametrize("arguments, message", [
    ([SLOW], "two captures or more"),
    ([SLOW, "nowhere"], "nowhere: "),
    ([SLOW, ROOT / "README.md"], "README.md: "),
    ([SLOW, CURED, "--fail-if-slower", "0.05"], "expected a percentage"),
    ([SLOW, CURED, "--noise=-1%"], "expected a percentage"),
    ([SLOW, CURED, "--per", "cell"], "expected step, time or run"),
    ([SLOW, CURED, "--scaling", "weak"], "different numbers of ranks"),
    ([SLOW, CURED, "--steps", "900:"], "unpreconditioned.fscope: "),
    ([SLOW, STEPLESS[0]], "has no time steps"),
    ([SLOW, SLOW, "--vs", CURED], "are the same capture"),
    ([SLOW, STORED / "pitzDaily.fscope", "--vs", CURED], "not repeats of one set-up"),
])
def test_bad_input(arguments, message):
    result = foamscope("compare", *arguments)
    assert (result.returncode, result.stdout) == (2, "") and message in result.stderr
