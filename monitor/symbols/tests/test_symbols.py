"""foamscope run on real OpenFOAM programs, with no edit to their cases."""

import re
import shutil
from pathlib import Path

import pytest

import checks
from harness.cases import MONITOR
from harness.programs import mpirun, report, run

RECORD = ["foamscope", "run", "--"]


@pytest.mark.parametrize("ranks", [1, 2])
def test_steps_and_solves_are_the_logs_and_results_stay(short_case, tmp_path, ranks):
    case = short_case("pitzDaily", ranks)
    case.control("endTime 4; writeInterval 2; writeFormat binary;")
    case.append("system/fvSolution", "solvers { p { maxIter 2; relTol 1e-4; } }")
    before = checks.files_of(case)
    plain = case.copy(tmp_path / "plain" / "case")
    plain.solve()
    result = case.solve(wrapper=RECORD)
    found = report(case.path, "--per-step")

    checks.assert_same_files(case, plain, before)
    checks.assert_matches_log(found, result.stdout)
    checks.assert_steps_match_log(found, result.stdout)
    checks.assert_time_adds_up(found)
    assert checks.warnings(result) == [] and found["problems"] == []
    assert len(list(case.captures.glob("*/*"))) == 1
    assert found["run"]["cells"] == 12225 and found["run"]["startup_s"] > 0
    for equation in found["equations"]:
        assert 0 < equation["time_s"] < found["run"]["wall_s"]
        assert (equation["mpi_s"] > 0) == (ranks > 1)
        assert equation["limit_hits"] == (4 if equation["field"] == "p" else 0)
    scopes = checks.scope_paths(found)
    assert {"run/U/Ux", "run/p/p/coarsest level", "run/function objects"} <= scopes.keys()
    assert scopes["run/write"]["io_s"] > 0


def test_sub_cycles_stay_inside_their_step(short_case):
    case = short_case("damBreak", 2)
    case.control("endTime 0.01; writeInterval 0.01;")
    case.append("system/fvSolution", 'solvers { "alpha.water.*" { nAlphaSubCycles 3; } }')
    log = case.solve(wrapper=RECORD).stdout
    found = report(case.path, "--per-step")
    checks.assert_matches_log(found, log)
    checks.assert_steps_match_log(found, log)
    assert log.count("Solving for alpha.water") == 3 * found["run"]["steps"]


def test_a_coupled_solve_counts_for_each_component(short_case):
    case = short_case("cavity")
    case.append("system/fvSolution", """solvers { U { type coupled; solver PBiCCCG;
        preconditioner DILU; tolerance (1e-7 1e-7 1e-7); relTol (0 0 0); } }""")
    log = case.solve(wrapper=RECORD).stdout
    logged = re.findall(r"Solving for Ux.*No Iterations \((\d+) (\d+) (\d+)\)", log)
    found = {equation["field"]: equation for equation in report(case.path)["equations"]}
    for field, counts in zip(("Ux", "Uy", "Uz"), zip(*logged), strict=True):
        assert (found[field]["solves"], found[field]["iterations"]) == (10, sum(map(int, counts)))


def test_the_advice_knows_the_cases_settings(short_case):
    case = short_case("cavity")
    case.control("endTime 0.2; writeInterval 100;")
    case.append("system/fvSolution", "most 7; solvers { p { maxIter $most; } pFinal { $p; } }")
    case.solve(wrapper=RECORD)
    findings = {finding["id"]: finding for finding in report(case.path)["findings"]}
    assert "stopped at maxIter 7" in findings["max-iterations-hit"]["evidence"]


@pytest.mark.parametrize("ranks, enabled", [(1, True), (2, True), (1, False)])
def test_beside_the_function_object_one_capture_has_the_steps(short_case, ranks, enabled):
    case = short_case("cavity", ranks)
    case.control("libs (foamScope);")
    case.add_functions(MONITOR.replace("}", f"enabled {str(enabled).lower()}; }}"))
    result = case.solve(wrapper=RECORD)
    *older, newest = (report(folder) for folder in sorted(case.captures.iterdir()))
    checks.assert_matches_log(newest, result.stdout)
    assert newest["run"]["monitor"] == ("function object" if enabled else "preload")
    assert [(found["run"]["steps"], found["equations"]) for found in older] == (
        [(None, [])] * (ranks - 1))
    assert checks.warnings(result) == []


def test_a_script_leaves_only_its_solvers_capture(short_case):
    case = short_case("cavity")
    log = run([*RECORD, "sh", "-ec", "icoFoam; foamListTimes >/dev/null"], case.path).stdout
    assert [folder.name for folder in case.captures.iterdir()] == ["0"]
    checks.assert_matches_log(report(case.path), log)


def test_a_fatal_error_reaches_the_user_and_the_capture(short_case):
    case = short_case("cavity")
    case.add_functions("bad { type noSuchObject; }")  # OpenFOAM throws, and catches.
    case.append("system/fvSolution", "solvers { pFinal { solver noSuchSolver; } }")
    result = case.solve(wrapper=RECORD, check=False)
    found = report(case.path)
    assert result.returncode == 1 and "noSuchSolver" in result.stderr
    assert found["problems"] == ["rank 0: the program exited in the middle of the run"]
    assert found["equations"] == []


def test_the_solver_keeps_its_own_zlib(tmp_path):
    def zlib(*wrapper):
        listing = run([*wrapper, "ldd", shutil.which("icoFoam")], tmp_path).stdout
        return Path(re.search(r"libz\.so\S* => (\S+)", listing)[1]).resolve()

    assert zlib(*RECORD) == zlib()


def test_symbols_can_be_switched_off(short_case):
    case = short_case("cavity", 2)
    case.solve(wrapper=["foamscope", "run", "--symbols", "off", "--"])
    found = report(case.path)
    assert (found["run"]["steps"], found["equations"]) == (None, [])
    assert [scope["name"] for scope in found["scopes"]] == ["run"] and found["mpi"]
    result = run(["foamscope", "run", "--symbols", "maybe", "--", "true"], case.path, check=False)
    assert result.returncode == 2 and "--symbols must be on or off" in result.stderr


def test_utilities_are_recorded_in_slices(short_case):
    case = short_case("cavity").decomposed(2)
    for command in (["blockMesh"], ["checkMesh"], ["decomposePar", "-force"]):
        result = run([*RECORD, *command], case.path)
        found = report(case.path)
        checks.assert_time_adds_up(found)
        assert checks.warnings(result) == [] and found["problems"] == []
        assert (found["run"]["program"], found["run"]["steps"]) == (command[0], None)
        assert ("run/write" in checks.scope_paths(found)) == (command[0] != "checkMesh")


@pytest.mark.parametrize("ranks", [1, 2])
def test_the_phases_of_snappy_hex_mesh(short_case, tmp_path, ranks):
    case = short_case("cavity")
    shutil.copy(Path(__file__).with_name("snappyHexMeshDict"), case.path / "system")
    shutil.rmtree(case.path / "0")
    blocks = case.path / "system/blockMeshDict"
    blocks.write_text(blocks.read_text().replace("(20 20 1)", "(6 6 6)").replace(" 0.1)", " 1)")
                      .replace("type empty", "type wall"))
    run(["blockMesh"], case.path)
    case = case.decomposed(ranks)
    plain = case.copy(tmp_path / "plain" / "case")
    before = checks.files_of(case)
    launcher, flags = (mpirun(ranks), ["-parallel"]) if ranks > 1 else ([], [])
    run([*launcher, "snappyHexMesh", *flags], plain.path)
    log = run([*launcher, *RECORD, "snappyHexMesh", *flags], case.path).stdout
    found = report(case.path)
    scopes = checks.scope_paths(found)

    checks.assert_same_files(case, plain, before)
    checks.assert_time_adds_up(found)
    assert "Layers added in" in log and found["problems"] == [] and found["run"]["steps"] is None
    for phase in ("castellate", "snap", "layers"):
        assert scopes[f"run/{phase}"]["entries"] == 1
    assert "Adding layers" in run(["foamscope", "report", "--full"], case.path).stdout
