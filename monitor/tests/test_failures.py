"""When the solver dies, the capture survives; when the capture fails, the solver does."""

import pytest

import checks
from harness.cases import MONITOR
from harness.programs import report, run


def monitor_with(entries):
    return MONITOR.replace("}", entries + " }")


@pytest.mark.parametrize("how", ["kill", "divide"])
def test_a_crash_loses_no_step_older_than_five_seconds(short_case, action, how):
    case = short_case("cavity", 2)
    case.add_functions(MONITOR, action("crash", f"step 7; rank 0; seconds 5; action {how};"))
    assert case.solve(check=False).returncode != 0
    found = report(case.path, "--per-step")
    assert [len(step["ranks"]) for step in found["steps"][:6]] == [2] * 6
    assert not found["run"]["complete"] and found["efficiency"]["estimated"]
    assert "no end was recorded" in found["problems"][0]


def test_a_step_that_only_one_rank_recorded_is_not_taken_for_imbalance(short_case, action):
    case = short_case("cavity", 2)
    case.add_functions(MONITOR, action("slow", "step 2; action none; seconds 1;"),
                       action("long", "step 5; action none; seconds 5;"),
                       action("crash", "step 6; rank 1; action fatal; errors strict;"))
    assert case.solve(check=False).returncode != 0
    assert report(case.path)["efficiency"]["load_balance"] > 0.8


def test_with_no_flush_interval_a_kill_loses_nothing(short_case, action):
    case = short_case("cavity")
    case.add_functions(MONITOR, "second { type foamScope; libs (foamScope); flushInterval 0; }",
                       action("crash", "step 7; action kill;"))
    assert case.solve(check=False).returncode == -9
    assert report(case.path)["run"]["steps"] == 6


@pytest.mark.parametrize("ranks, says", [(1, "exited"), (2, "MPI_Abort")])
def test_a_fatal_error_loses_nothing_on_its_rank(short_case, action, ranks, says):
    case = short_case("cavity", ranks)
    case.add_functions(monitor_with("flushInterval 1000;"),
                       action("crash", "step 7; rank 0; action fatal; errors strict;"))
    assert case.solve(check=False).returncode != 0
    found = report(case.path)
    assert found["run"]["steps"] == 6 and not found["run"]["complete"]
    assert any(says in problem for problem in found["problems"])


def solve_with_mount(case, options):
    """Mounts a private tmpfs on the folder of captures, which even root cannot get round."""
    case.captures.mkdir(parents=True)
    script = 'mount -t tmpfs -o "$0" none postProcessing/foamScope && exec "$@"'
    return run(["unshare", "--map-root-user", "--mount", "sh", "-c", script, options,
                *case.command()], case.path,
               env={"OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1"})


@pytest.mark.parametrize("ranks", [1, 2])
@pytest.mark.parametrize("options, cause", [("ro", "Read-only"), ("size=4k", "No space left")])
def test_a_bad_disk_gives_one_warning(short_case, tmp_path, ranks, options, cause):
    case = short_case("cavity", ranks)
    before = checks.files_of(case)
    plain = case.copy(tmp_path / "plain")
    plain.solve()
    case.add_functions(monitor_with("flushInterval 0;"))
    result = solve_with_mount(case, options)
    (warning,) = checks.warnings(result)
    assert cause in warning and "postProcessing/foamScope" in warning
    assert "foamScope: 10 steps" in result.stdout and "full report" not in result.stdout
    checks.assert_same_files(case, plain, before)


def test_a_file_size_limit_does_not_kill_the_solver(short_case):
    case = short_case("cavity")
    case.control("writeInterval 1000;")
    case.add_functions(MONITOR)
    (warning,) = checks.warnings(case.solve(wrapper=["prlimit", "--fsize=500"]))
    assert "File too large" in warning


@pytest.mark.parametrize("value", ["soon", "-1", "1e30", "(1 2)", "1 2", '"5 s"', "", "{ a 1; }"])
def test_a_bad_option_gives_one_warning(short_case, value):
    case = short_case("cavity")
    case.add_functions(monitor_with(f"flushInterval {value}" + ("" if "{" in value else ";")))
    (warning,) = checks.warnings(case.solve())
    assert "controlDict" in warning and "flushInterval" in warning
    assert report(case.path)["run"]["complete"]


@pytest.mark.after_v1912
def test_a_missing_decomposition_is_reported_as_unknown(short_case):
    case = short_case("cavity", 2)
    case.add_functions(MONITOR)
    (case.path / "system/decomposeParDict").unlink()
    case.solve()
    assert report(case.path)["run"]["decomposition"] is None
