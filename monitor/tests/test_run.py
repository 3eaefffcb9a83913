"""foamscope run, on MPI programs whose traffic and delays are known."""

import os
import re
from pathlib import Path

import pytest

import checks
from harness.programs import ROOT, built, mpirun, report, run

RECORD = ["foamscope", "run", "--"]


def scenario(name, folder, ranks=2, check=True, record=RECORD):
    return run([*mpirun(ranks), *record, built("testing/scenario"), name], folder, check)


def table_of_calls():
    table = (ROOT / "comm/intercept/calls.h").read_text()
    return {"MPI_" + name for name in re.findall(r"X\((\w+), \d+,", table)}


@pytest.mark.parametrize("ranks", [2, pytest.param(8, marks=pytest.mark.many_ranks)])
def test_calls_bytes_and_peers_of_every_wrapped_call(tmp_path, ranks):
    result = run([*mpirun(ranks), *RECORD, built("testing/known_traffic")], tmp_path)
    found = report(tmp_path)
    assert checks.warnings(result) == []
    assert checks.calls_of(found) == checks.read_counts(tmp_path.glob("expected.*"), "call")
    assert checks.calls_of(found).keys() == table_of_calls() | {"MPI_Finalize"}
    for rank in found["ranks"]:
        peers = {str(peer["rank"]): (peer["messages"], peer["bytes"]) for peer in rank["peers"]}
        assert peers == checks.read_counts([tmp_path / f"expected.{rank['rank']}"], "peer")
    sizes = next(call["sizes"] for call in found["mpi"] if call["call"] == "MPI_Bsend")
    assert [(size["min_bytes"], size["max_bytes"], size["count"] / ranks) for size in sizes] == [
        (0, 0, 1), (8, 15, 1), (32, 63, 3)]
    checks.assert_time_adds_up(found)
    assert found["run"]["complete"]
    assert (found["run"]["steps"], found["run"]["cells"], found["equations"]) == (None, None, [])


def test_every_communicating_call_that_openfoam_imports_is_wrapped(tmp_path):
    installation = Path(os.environ["WM_PROJECT_DIR"])
    library = max(file for folder in ("lib", "platforms/*/lib")
                  for file in installation.glob(f"{folder}/*mpi*/libPstream.so"))
    imports = re.findall(r"U (MPI_\w+)", run(["nm", "-D", library], tmp_path).stdout)
    local = re.compile("Init|Finalize|Abort|Group_|Type_|Get_|Query_|Buffer_attach|Op_"
                       "|Comm_(rank|size|group|get_attr)|Wtime")
    assert "MPI_Isend" in imports
    assert [name for name in set(imports) - table_of_calls() if not local.search(name)] == []


def test_a_forked_child_ends_in_order_and_adds_nothing(tmp_path):
    scenario("fork", tmp_path, record=["foamscope", "run", "--trace", "all", "--"])
    found = report(tmp_path)
    assert [scope["name"] for scope in found["scopes"]] == ["run", "parent"]
    assert found["run"]["complete"] and found["problems"] == []


def test_a_late_rank_shows_as_imbalance(tmp_path):
    scenario("late-rank", tmp_path)
    found = report(tmp_path)
    early, late = found["ranks"]
    assert early["mpi_s"] > 0.9 and late["compute_s"] >= 1
    assert found["mpi"][0]["call"] == "MPI_Barrier"
    assert found["efficiency"]["load_balance"] < 0.75
    assert early["wait_s"] > 0.9 and late["caused_s"] > 0.9
    assert found["waits"]["states"][0]["call"] == "MPI_Barrier"


def test_bytes_written(tmp_path):
    scenario("write", tmp_path)
    for rank in report(tmp_path)["ranks"]:
        assert rank["written_bytes"] == 1_000_000 and rank["io_s"] > 0


def test_calls_from_several_threads_are_all_counted(tmp_path):
    scenario("threads", tmp_path)
    found = report(tmp_path)
    assert checks.calls_of(found)["MPI_Sendrecv_replace"] == (3000, 24000)
    assert found["ranks"][1]["peers"] == [{"rank": 1, "messages": 1500, "bytes": 12000}]
    checks.assert_time_adds_up(found)


def test_more_requests_than_the_table_holds(tmp_path):
    scenario("many", tmp_path, ranks=1)
    assert checks.calls_of(report(tmp_path))["MPI_Irecv"] == (20000, 80000)


def test_errors_and_the_exit_status_reach_the_program(tmp_path):
    assert scenario("bad-calls", tmp_path, ranks=1, check=False).returncode == 7
    assert checks.calls_of(report(tmp_path))["MPI_Send"] == (1, 0)


def test_abort_is_recorded(tmp_path):
    assert scenario("abort", tmp_path, ranks=1, check=False).returncode != 0
    found = report(tmp_path)
    assert found["problems"] == ["rank 0: the run ended in MPI_Abort"]
    assert checks.calls_of(found) == {"MPI_Barrier": (1, 0)}


def test_a_killed_program_leaves_its_earlier_calls(tmp_path):
    record = ["foamscope", "run", "--flush-interval", "0.5", "--"]
    assert scenario("killed", tmp_path, check=False, record=record).returncode != 0
    found = report(tmp_path)
    assert checks.calls_of(found)["MPI_Barrier"][0] >= 80 and not found["run"]["complete"]


def test_fortran(tmp_path):
    run(["mpifort", "-o", "sums", Path(__file__).parent / "programs/sums.f90"], tmp_path)
    run([*mpirun(2), *RECORD, "./sums"], tmp_path)
    assert checks.calls_of(report(tmp_path))["MPI_Allreduce"] == (6, 96)


def test_another_preloaded_tool_still_sees_the_calls(tmp_path):
    tool = f"LD_PRELOAD={built('testing/libother_tool.so')}"
    run([*mpirun(2), "env", tool, *RECORD, built("testing/known_traffic")], tmp_path)
    theirs = checks.read_counts(tmp_path.glob("other_tool.*"), "call")
    assert theirs["MPI_Isend"] == checks.calls_of(report(tmp_path))["MPI_Isend"] == (2, 40)


def test_a_rerun_does_not_overwrite(tmp_path):
    for name in ("late-rank", "nothing"):
        scenario(name, tmp_path, record=["foamscope", "run", "-o", "my captures", "--"])
    assert "MPI_Barrier" in checks.calls_of(report(tmp_path / "my captures/0"))
    assert "MPI_Barrier" not in checks.calls_of(report(tmp_path / "my captures"))


def test_an_unwritable_folder_gives_one_warning(tmp_path):
    (tmp_path / "postProcessing").write_text("in the way")
    (warning,) = checks.warnings(scenario("nothing", tmp_path))
    assert "postProcessing/foamScope" in warning and "Not a directory" in warning


@pytest.mark.many_ranks
def test_only_some_ranks_are_recorded(tmp_path):
    program = [built("testing/scenario"), "late-rank"]
    run([*mpirun(2), *RECORD, *program, ":", "-n", "1", *program], tmp_path, timeout_s=60)
    found = report(tmp_path)
    assert [rank["rank"] for rank in found["ranks"]] == [0, 1]
    assert found["problems"] == ["rank 2: missing altogether"]


@pytest.fixture
def other_mpi(tmp_path):
    """A stand-in library gives the other family's name, which is all that the monitor asks."""
    ours = run(["mpirun", "--version"], tmp_path).stdout
    other = "MPICH Version: 4" if "Open" in ours else "Open MPI v4"
    (tmp_path / "mpi.c").write_text(
        "#include <string.h>\nint MPI_Init(void* a, void* b) { return 42; }\n"
        f'int PMPI_Get_library_version(char* s, int* n) {{ strcpy(s, "{other}"); return 0; }}')
    run(["cc", "-shared", "-fPIC", "-o", "libmpiother.so", "mpi.c"], tmp_path)
    return tmp_path / "libmpiother.so"


def test_a_serial_solver_of_another_mpi_runs_unrecorded(short_case, other_mpi):
    case = short_case("cavity")
    result = case.solve(wrapper=["env", f"LD_PRELOAD={other_mpi}", *RECORD])
    (warning,) = checks.warnings(result)
    assert "built for another MPI" in warning and len(checks.logged_steps(result.stdout)) == 10
    assert not case.captures.exists()


@pytest.mark.parametrize("library", ["libmpiother.so", "libbetween.so"])
def test_a_program_of_another_mpi_runs_unrecorded(tmp_path, other_mpi, library):
    (tmp_path / "go.c").write_text("int MPI_Init(); int go(void) { return MPI_Init(0, 0); }")
    (tmp_path / "app.c").write_text("int go(void); int main(void) { return go(); }")
    run(["cc", "-shared", "-fPIC", "-o", "libbetween.so", "go.c", other_mpi], tmp_path)
    sources = ["app.c"] if library == "libbetween.so" else ["app.c", "go.c"]
    run(["cc", "-o", "app", *sources, tmp_path / library], tmp_path)
    result = run([*RECORD, "./app"], tmp_path, check=False)
    (warning,) = checks.warnings(result)
    assert result.returncode == 42 and "built for another MPI" in warning


def test_programs_that_cannot_be_recorded_say_so(tmp_path):
    (tmp_path / "app.c").write_text("int main(void) { return 0; }")
    for flags, says in (([], "never called MPI_Init"), (["-static"], "statically linked")):
        run(["cc", *flags, "-o", "app", "app.c"], tmp_path)
        (warning,) = checks.warnings(run([*RECORD, "./app"], tmp_path))
        assert says in warning


def test_arguments_reach_the_program_untouched(tmp_path):
    arguments = ["[a,b]", "", "--", "-o", "$HOME; x", "--help"]
    assert run([*RECORD, "printf", "%s|", *arguments], tmp_path).stdout == "|".join(arguments) + "|"
