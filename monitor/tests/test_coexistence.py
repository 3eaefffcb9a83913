"""The function object beside other tools, threads and a changing controlDict."""

import re

import pytest

import checks
from harness.cases import IS_V1912, MONITOR, with_switches
from harness.programs import built, report, run


@pytest.mark.parametrize("ranks", [1, 2])
def test_object_removed_mid_run(short_case, action, tmp_path, ranks):
    case = short_case("cavity", ranks)
    before = checks.files_of(case)
    plain = case.copy(tmp_path / "plain")
    plain.solve()
    checks.edit_at_step(case, action, 4, [MONITOR], [])
    log = case.solve().stdout
    found = report(case.path)
    checks.assert_same_files(case, plain, before)
    checks.assert_matches_log(found, log.split("\nTime = 0.03\n")[0])
    assert found["run"]["steps"] == 5 and found["run"]["complete"]
    assert "recording stopped before the end time" in found["problems"][0]


def test_object_added_mid_run(short_case, action):
    case = short_case("cavity", 2)
    checks.edit_at_step(case, action, 4, [], [MONITOR])
    log = case.solve().stdout
    found = report(case.path)
    checks.assert_matches_log(found, log[log.index("\nTime = 0.03\n"):])
    assert found["run"]["startup_s"] is None
    assert found["problems"] == ["recording began mid-run, after step 5"]


@pytest.mark.parametrize("edited", [
    "foamScope { type foamScope; libs (foamScope); flushInterval 1; }",
    "renamed { type foamScope; libs (foamScope); }",
])
def test_an_edit_does_not_split_the_capture(short_case, action, edited):
    case = short_case("cavity", 2)
    checks.edit_at_step(case, action, 4, [MONITOR], [edited])
    log = case.solve().stdout
    assert "Re-reading object controlDict" in log
    checks.assert_matches_log(report(case.path), log)


def test_object_made_anew_mid_run_starts_a_second_capture(short_case, action):
    case = short_case("cavity", 2)
    checks.edit_at_step(case, action, 4, [MONITOR],
                        [MONITOR.replace("}", "writeControl writeTime; }")])
    case.solve()
    steps = [report(folder)["run"]["steps"] for folder in case.captures.iterdir()]
    # v1912 makes the new object before it ends the old one, so the recording goes on.
    assert steps == ([10] if IS_V1912 else [5, 5])


@pytest.mark.parametrize("entries",
                         ["executeInterval 4; executeControl timeStep;", "timeEnd 0.01;"])
def test_time_controls_and_a_second_object_change_nothing(short_case, entries):
    case = short_case("cavity", 2)
    case.add_functions(*(f"{name} {{ type foamScope; libs (foamScope); {entries} }}"
                         for name in ("one", "two")))
    log = case.solve().stdout
    checks.assert_matches_log(report(case.path), log)
    assert log.count("foamScope: ") == 5


def test_mpi_calls_of_a_library_loaded_later(short_case, action):
    case = short_case("cavity", 2)
    case.add_functions(MONITOR, action("late", "step 1; action scan;"))
    case.solve()
    assert checks.calls_of(report(case.path))["MPI_Scan"] == (2, 8)


def test_beside_openfoams_profiling(short_case, tmp_path):
    case = short_case("cavity", 2)
    case.control("profiling { active true; }")
    case.add_functions("par { type parProfiling; libs (utilityFunctionObjects); }")
    plain = case.copy(tmp_path / "plain" / "case")
    plain.solve()
    case.add_functions(MONITOR)
    log = case.solve().stdout
    checks.assert_matches_log(report(case.path), log)

    def calls(solved):
        text = (solved.path / "processor0/0.05/uniform/profiling").read_text()
        found = re.findall(r'description\s+"(.*)";\s+calls\s+(\d+);', text)
        return sorted(entry for entry in found if "foamScope" not in entry[0])

    assert ("lduMatrix::solver.p", "20") in calls(plain)
    assert calls(case) == calls(plain)


def test_counts_equal_those_of_another_pmpi_tool(short_case):
    """The tool also sees start-up, so the two are compared on what five more steps add."""
    tool = ["env", f"LD_PRELOAD={built('testing/libother_tool.so')}"]
    ours, theirs = [], []
    for end in ("0.02", "0.045"):
        case = short_case("cavity", 2, folder=end)
        case.control(f"endTime {end};")
        case.add_functions(MONITOR)
        case.solve(wrapper=tool)
        ours.append(checks.calls_of(report(case.path)))
        theirs.append(checks.read_counts(case.path.glob("other_tool.*"), "call"))
    for call in ("MPI_Allreduce", "MPI_Isend"):
        for column in (0, 1):
            added = theirs[1][call][column] - theirs[0][call][column]
            assert ours[1][call][column] - ours[0][call][column] == added > 0


def test_under_foamscope_run_both_record(short_case):
    case = short_case("cavity", 2)
    case.add_functions(MONITOR)
    log = case.solve(wrapper=["foamscope", "run", "-o", "outer", "--"]).stdout
    inner, outer = report(case.path), report(case.path / "outer")
    checks.assert_matches_log(inner, log)
    assert checks.calls_of(outer)["MPI_Isend"] > checks.calls_of(inner)["MPI_Isend"] > (0, 0)


@pytest.mark.parametrize("buffer, interval", [(10**9, 1), (8000, 10)])
def test_threaded_collated_writer(short_case, tmp_path, buffer, interval):
    """The small buffer holds one rank's part of U but not both, so the thread itself calls MPI.
    OpenFOAM sleeps for 5 s whenever the buffer is full, so that run writes only once."""
    case = short_case("cavity").decomposed(2, "-fileHandler", "collated")
    case.control(f"writeInterval {interval}; writeFormat binary;")
    flags = ("-fileHandler", "collated")
    wrapper = with_switches(f"maxMasterFileBufferSize 0; maxThreadFileBufferSize {buffer};")
    before = checks.files_of(case)
    plain = case.copy(tmp_path / "plain" / "case")
    plain.solve(*flags, wrapper=wrapper)
    case.add_functions(MONITOR)
    log = case.solve(*flags, wrapper=wrapper).stdout
    found = report(case.path, "--per-step")
    assert checks.writes_in_a_thread(log)
    # OpenFOAM's two threads share the switch for the comment banner, so a file may lose it.
    checks.assert_same_files(case, plain, before, checks.without_banners)
    checks.assert_matches_log(found, log)
    checks.assert_time_adds_up(found)
    early = sum(file.stat().st_size for file in case.path.glob("processors2/0.0[12]*/[Up]"))
    assert found["ranks"][0]["written_bytes"] >= early
    sent_by_thread = checks.calls_of(found).get("MPI_Send", (0, 0))[1]
    assert (early > 0) == (buffer > 8000)
    # v1912's main thread sends as much, for its reductions.
    assert (sent_by_thread > 200 * 24) == (buffer == 8000 or IS_V1912)


def test_post_processing_or_a_dry_run_records_nothing(short_case):
    case = short_case("pitzDaily")
    case.add_functions(MONITOR)
    for command in (["simpleFoam", "-postProcess"], ["postProcess", "-func", "foamScope"],
                    ["simpleFoam", "-dry-run"]):
        result = run(command, case.path)
        assert "End" in result.stdout and checks.warnings(result) == []
    assert not case.captures.exists()


def test_the_library_exports_nothing_that_could_shadow_the_solvers(tmp_path):
    def exports(name):
        table = run(["nm", "-D", "--defined-only", *built("lib").glob(name)], tmp_path).stdout
        return [line.split()[-1] for line in table.splitlines()]

    own = ["foamscope_enter_scope", "foamscope_leave_scope"]
    assert exports("libfoamScope.so") == []
    assert exports("foamscope/*/libfoamScope.so") == own
    assert [name for name in exports("libfoamscope-preload.so") if name[:4] != "MPI_"] == [
        *own, "foamscope_trees"]
