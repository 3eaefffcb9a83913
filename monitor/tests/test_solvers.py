"""The report against the solver's own log and files, on OpenFOAM's tutorials."""

import os
import re
import socket
import time
import xml.etree.ElementTree as ElementTree

import pytest
from pytest import approx

import checks
from harness.cases import MONITOR
from harness.programs import report, run

RANKS = [1, 2, pytest.param(8, marks=pytest.mark.many_ranks)]


def cells_in(folder):
    owners = folder.glob("constant/*/polyMesh/owner" if (folder / "constant/heater").exists()
                         else "constant/polyMesh/owner")
    return sum(int(re.search(r"nCells:(\d+)", o.read_text(errors="replace"))[1]) for o in owners)


def processor_faces_in(folder):
    text = "".join(file.read_text() for file in folder.glob("constant/**/polyMesh/boundary"))
    return sum(map(int, re.findall(r"type\s+processor;[^}]*?nFaces\s+(\d+);", text)))


@pytest.mark.parametrize("ranks", RANKS)
@pytest.mark.parametrize("name", ["pitzDaily", "damBreak", "multiRegionHeater"])
def test_report_is_true_and_results_are_unchanged(short_case, tmp_path, name, ranks):
    case = short_case(name, ranks)
    case.control("writeFormat binary;")
    before = checks.files_of(case)
    plain = case.copy(tmp_path / "plain" / "case")
    plain.solve()
    case.add_functions(MONITOR)
    begin = time.monotonic()
    result = case.solve()
    elapsed_s = time.monotonic() - begin
    found = report(case.path, "--per-step")

    checks.assert_same_files(case, plain, before)
    checks.assert_matches_log(found, result.stdout)
    checks.assert_steps_match_log(found, result.stdout)
    checks.assert_time_adds_up(found)
    assert checks.warnings(result) == []
    assert found["run"]["complete"] and found["problems"] == []
    assert 0 < found["run"]["wall_s"] < elapsed_s
    assert 0 < found["run"]["startup_s"] < elapsed_s
    cpu_s = [float(s) for s in re.findall(r"ExecutionTime = (\S+) s", result.stdout)]
    assert found["run"]["wall_s"] > 0.9 * (cpu_s[-1] - cpu_s[0]) - 0.02
    assert found["run"]["cells"] == cells_in(case.path)
    assert [rank["rank"] for rank in found["ranks"]] == list(range(ranks))
    for rank in found["ranks"]:
        folder = case.path / f"processor{rank['rank']}" if ranks > 1 else case.path
        assert rank["cells"] == cells_in(folder)
        assert rank["processor_faces"] == processor_faces_in(folder)
        assert rank["io_s"] > 0
        assert (rank["mpi_s"] > 0) == (ranks > 1)
    sent = sum(peer["bytes"] for rank in found["ranks"] for peer in rank["peers"])
    calls = checks.calls_of(found)
    assert sent == sum(size for call, (_, size) in calls.items() if "recv" in call.lower())
    assert len(list(case.captures.glob("*/*"))) == 1


def test_summary_ends_the_log_and_agrees_with_the_report(short_case):
    case = short_case("pitzDaily", 2)
    case.add_functions("#includeFunc foamScope")
    log = case.solve().stdout
    found = report(case.path)
    summary = log.split("\nEnd\n")[0].splitlines()[-5:]
    assert summary == [line for line in log.splitlines() if line.startswith("foamScope: ")]
    total = checks.parts(found["time"])
    expected = [found["time"][part] / total for part in ("compute_s", "mpi_s", "io_s")]
    expected += [found["efficiency"][key] for key in ("parallel", "load_balance", "communication")]
    shown = [float(number) / 100 for number in re.findall(r"([\d.]+)%", "".join(summary[1:3]))]
    assert shown == approx(expected, abs=6e-4)
    assert summary[0].startswith("foamScope: 12 steps on 2 ranks")
    assert "12 steps" in run(summary[4].split("full report: ")[1].split(), case.path).stdout


def test_run_is_described(short_case):
    case = short_case("pitzDaily", 2)
    case.add_functions(MONITOR)
    log = case.solve().stdout
    found = report(case.path, "--full")
    versions = found["run"]["versions"]
    release = re.search(r"^Build .*OPENFOAM=(\d+)", log, re.M)[1]
    assert (found["run"]["program"], versions["openfoam"]) == ("simpleFoam", f"v{release}")
    assert re.search(r"\d+\.\d+\.\d+", versions["mpi"])[0] in run(
        ["mpirun", "--version"], case.path).stdout
    assert found["run"]["decomposition"] == "hierarchical"
    assert {rank["host"] for rank in found["ranks"]} == {socket.gethostname()}
    (host,) = found["hosts"]
    topology = ElementTree.fromstring(host["topology_xml"])
    online = int(run(["getconf", "_NPROCESSORS_ONLN"], case.path).stdout)
    assert len(topology.findall(".//object[@type='PU']")) == host["threads"] == online
    settings = {solver["fields"]: solver["settings"] for solver in found["solvers"]}
    for keyword in ("solver", "smoother", "relTol"):
        assert settings["p"][keyword] == run(
            ["foamDictionary", "-value", "-entry", f"solvers/p/{keyword}", "system/fvSolution"],
            case.path).stdout.strip()


def test_each_host_gets_one_file(short_case):
    """The hosts are emulated: each rank has a host name of its own."""
    case = short_case("cavity", 2)
    case.add_functions(MONITOR)
    rename = 'hostname "node$OMPI_COMM_WORLD_RANK$PMI_RANK" && exec "$@"'
    wrapper = ["unshare", "--map-root-user", "--uts", "sh", "-c", rename, "sh"]
    log = case.solve(wrapper=wrapper).stdout
    found = report(case.path)
    checks.assert_matches_log(found, log)
    assert [rank["host"] for rank in found["ranks"]] == ["node0", "node1"]
    assert [host["name"] for host in found["hosts"]] == ["node0", "node1"]
    assert report(case.captures / "0/node1.fscope")["problems"] == ["rank 0: missing altogether"]


def test_binding_memory_and_bytes_written(short_case):
    case = short_case("pitzDaily")
    case.add_functions(MONITOR)
    before = checks.files_of(case)
    cpu = max(os.sched_getaffinity(0))
    result = case.solve(wrapper=["/usr/bin/time", "-f", "%M", "taskset", "-c", str(cpu)])
    (rank,) = report(case.path)["ranks"]
    assert rank["cpus"] == str(cpu)
    assert 0.7 < rank["resident_bytes"] / (1024 * int(result.stderr.split()[-1])) < 1.05
    after = checks.files_of(case)
    assert rank["written_bytes"] == approx(
        sum(len(after[name]) for name in after.keys() - before.keys()), rel=1e-3)


def test_a_delay_lands_on_its_rank_step_and_scope(short_case, action):
    case = short_case("cavity", 2)
    case.add_functions(MONITOR, action("slow", "step 4; rank 1; action none; seconds 1;"))
    case.solve()
    found = report(case.path, "--per-step")
    assert found["steps"][3]["ranks"][1]["compute_s"] >= 1
    assert found["ranks"][0]["mpi_s"] > 0.9 > found["ranks"][0]["compute_s"]
    assert checks.scope_paths(found)["run/function objects/slow"]["compute_s"] >= 1 / 2
    assert found["efficiency"]["load_balance"] < 0.75


def test_scopes_of_equations_hold_their_mpi_time(short_case):
    case = short_case("pitzDaily", 2)
    case.add_functions(MONITOR)
    case.solve()
    found = report(case.path)
    scopes = checks.scope_paths(found)
    assert scopes["run/U"]["entries"] == 12
    assert scopes["run/write"]["entries"] == 2
    assert scopes["run/function objects/streamlines"]["time_s"] > 0
    assert 0 < scopes["run/U/Ux"]["mpi_s"] < scopes["run/U"]["mpi_s"]
    pressure = next(e for e in found["equations"] if e["field"] == "p")
    assert pressure["mpi_s"] == approx(scopes["run/p/p"]["mpi_s"], rel=1e-3)
    assert scopes["run"]["mpi_calls"] * 2 == sum(call["calls"] for call in found["mpi"])


def test_moving_mesh_with_ami(short_case):
    case = short_case("mixerVesselAMI2D", 2)
    case.add_functions(MONITOR)
    log = case.solve().stdout
    found = report(case.path)
    checks.assert_matches_log(found, log)
    checks.assert_time_adds_up(found)
    assert checks.scope_paths(found)["run/mesh update"]["entries"] == found["run"]["steps"]
    assert {"mesh_update", "ami"} <= {phase["phase"] for phase in found["phases"]}


def test_parcels(short_case):
    case = short_case("parcelInBox")
    case.add_functions(MONITOR)
    log = case.solve().stdout
    found = report(case.path, "--per-step")
    checks.assert_matches_log(found, log)
    logged = [int(n) for n in re.findall(r"Current number of parcels\s+= (\d+)", log)]
    assert [step["ranks"][0]["parcels"] for step in found["steps"]] == logged
    assert found["run"]["parcels"] == logged[-1] > 0
    assert "clouds" in {phase["phase"] for phase in found["phases"]}


def test_sub_cycles_stay_inside_their_step(short_case):
    case = short_case("damBreak", 2)
    case.append("system/fvSolution", 'solvers { "alpha.water.*" { nAlphaSubCycles 3; } }')
    case.add_functions(MONITOR)
    log = case.solve().stdout
    found = report(case.path, "--per-step")
    checks.assert_steps_match_log(found, log)
    alpha = next(e for e in found["equations"] if e["field"] == "alpha.water")
    assert alpha["solves"] == 3 * found["run"]["steps"]


def test_coupled_solver(short_case, tmp_path):
    case = short_case("cavity", 2)
    case.append("system/fvSolution", """solvers { U { type coupled; solver PBiCCCG;
        preconditioner DILU; tolerance (1e-7 1e-7 1e-7); relTol (0 0 0); } }""")
    before = checks.files_of(case)
    plain = case.copy(tmp_path / "plain")
    plain.solve()
    case.add_functions(MONITOR)
    log = case.solve().stdout
    checks.assert_same_files(case, plain, before)
    equations = {e["field"]: e for e in report(case.path)["equations"]}
    logged = re.findall(r"PBiCCCG:  Solving for Uy,.* No Iterations \(\d+ (\d+) \d+\)", log)
    assert equations["Uy"]["solves"] == len(logged) == 10
    assert equations["Uy"]["iterations"] == sum(map(int, logged))


def test_a_solver_that_resumes_after_its_time_loop_has_ended(short_case):
    case = short_case("sbend", 2)
    settings = case.path / "system/optimisationDict"
    settings.write_text(re.sub(r"nIters\s+\d+", "nIters 3", settings.read_text()))
    case.add_functions(MONITOR)
    log = case.solve().stdout
    found = report(case.path)
    checks.assert_matches_log(found, log)
    assert {"p", "pa"} <= {equation["field"] for equation in found["equations"]}
    assert found["run"]["complete"]


def test_restart_and_rerun_keep_earlier_captures(short_case):
    case = short_case("cavity", 2)
    case.add_functions(MONITOR)
    case.solve()
    first = {file: file.read_bytes() for file in case.captures.glob("0/*")}
    case.control("startFrom latestTime; endTime 0.07;")
    log = case.solve().stdout
    restarted = report(case.path, "--per-step")
    checks.assert_matches_log(restarted, log)
    assert [step["index"] for step in restarted["steps"]] == [11, 12, 13, 14]
    case.control("startFrom startTime; endTime 0.015;")
    case.solve()
    assert sorted(folder.name for folder in case.captures.iterdir()) == ["0", "0.05", "0_1"]
    assert report(case.path)["run"]["steps"] == 3
    assert first and first == {file: file.read_bytes() for file in first}
