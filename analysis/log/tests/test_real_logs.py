"""Logs of real solvers, against the capture of the same run and against a count of their lines."""

import gzip
import random
import re
import subprocess

import pytest
from pytest import approx

import checks
from harness.cases import MONITOR, Case
from harness.programs import report
from reporting import ROLES, foamscope, words


def short_run(name, folder, ranks=1):
    case = Case.meshed(name, folder).decomposed(ranks)
    case.control(case.tutorial.short_run)
    case.add_functions(MONITOR)
    return case


def logged(case, check=True):
    result = case.solve(check=check)
    file = case.path / f"log.{case.tutorial.solver}"
    file.write_text(result.stdout + result.stderr)
    return file


@pytest.fixture(scope="module")
def pitz_daily(tmp_path_factory):
    case = short_run("pitzDaily", tmp_path_factory.mktemp("logs") / "pitzDaily", 2)
    case.append("system/fvSolution",
                "solvers { p { solver PCG; preconditioner DIC; maxIter 20; } }")
    return logged(case)


@pytest.fixture
def cavity(tmp_path):
    return short_run("cavity", tmp_path / "cavity")


def parts_of(found):
    return {(part["region"], part["field"], part["solver"]): (part["solves"], part["iterations"])
            for equation in found["equations"] for part in equation["parts"]}


def assert_like_capture(file):
    ours, captured = report(file, "--per-step"), report(file.parent)
    checks.assert_matches_log(ours, file.read_text())
    checks.assert_steps_match_log(ours, file.read_text())
    assert parts_of(ours) == parts_of(captured)
    for key in "ranks", "steps", "complete", "program", "case":
        assert ours["run"][key] == captured["run"][key]
    assert ours["problems"] == []
    return ours, captured


def test_a_parallel_run_has_the_counts_and_the_keys_of_its_capture(pitz_daily):
    ours, captured = assert_like_capture(pitz_daily)
    assert ours.keys() - captured.keys() == {"log", "steps"} and captured.keys() <= ours.keys()
    for key in "run", "time", "efficiency", "core_hours":
        assert ours[key].keys() == captured[key].keys()
    for key in "equations", "ranks", "findings", "hosts":
        assert ours[key][0].keys() == captured[key][0].keys()
    assert ours["log"]["runs"][0]["hosts"] == {captured["hosts"][0]["name"]: 2}

    last_clock = float(re.findall(r"ClockTime = (\S+) s", pitz_daily.read_text())[-1])
    assert ours["run"]["wall_s"] + (ours["run"]["startup_s"] or 0) == approx(last_clock, abs=2)


def test_what_a_log_does_not_hold_is_null(pitz_daily):
    found = report(pitz_daily, "--per-step")
    unknown = [*found["time"].values(), found["run"]["cells"], found["run"]["started"],
               found["core_hours"]["mpi"], found["transport"], found["waits"],
               *(value for key, value in found["efficiency"].items() if key != "estimated")]
    for rank in found["ranks"] + found["steps"][3]["ranks"]:
        unknown += [rank[key] for key in ("compute_s", "mpi_s", "io_s", "written_bytes")]
    for equation in found["equations"] + found["steps"][3]["equations"]:
        unknown += [equation["time_s"], equation["mpi_s"]]
    assert set(unknown) == {None}
    assert found["mpi"] == found["phases"] == found["scopes"] == []


def test_a_low_limit_is_seen_as_the_monitor_saw_it(pitz_daily):
    def limits(found):
        return ({e["field"]: e["limit_hits"] for e in found["equations"] if e["limit_hits"]},
                [f["details"] for f in found["findings"] if f["id"] == "max-iterations-hit"])
    hits, details = limits(report(pitz_daily))
    assert (hits, details) == limits(report(pitz_daily.parent))
    assert list(hits) == ["p"] and details[0]["cause"] == "low-limit"


@pytest.mark.parametrize("role", ROLES)
def test_each_role_is_told_what_is_missing(pitz_daily, role):
    for form in [], ["--markdown", "--full", "--per-step"]:
        said = words("--role", role, *form, pitz_daily)
        assert "simpleFoam on pitzDaily" in said and "ExecutionTime" in said
        assert "What a log cannot tell" in said and "libs (foamScope)" in said


def test_selections_agree_with_the_capture(pitz_daily):
    for flags in ["--steps", "3:7"], ["--time", "9:"], ["--steps", "1"]:
        ours = report(pitz_daily, *flags)
        assert parts_of(ours) == parts_of(report(pitz_daily.parent, *flags))
        assert ours["run"]["startup_s"] is None
    assert "steps 1 to 12" in foamscope("report", "--steps", "40:", pitz_daily).stderr
    assert "--ranks needs a capture" in foamscope("report", "--ranks", "0", pitz_daily).stderr


def test_a_cut_anywhere_leaves_the_finished_steps(pitz_daily, read):
    log = pitz_daily.read_text()
    ends = [match.end() for match in re.finditer(r"ClockTime = \d+ s", log)]
    chance = random.Random(9)
    cuts = [chance.randrange(log.index("Date"), ends[-1]) for _ in range(30)]
    for cut in cuts + [ends[4] + shift for shift in range(-4, 3)]:
        found = read(log[:cut])
        whole = [end for end in ends if end <= cut]
        solves = checks.SOLVE.findall(log[:max(whole, default=0)])
        assert (found["run"]["steps"], found["run"]["complete"]) == (len(whole), False)
        assert sum(e["iterations"] for e in found["equations"]) == sum(int(s[4]) for s in solves)


def tagged(tag):
    return lambda log: "".join(tag + line for line in log.splitlines(True)).encode()


FORMS = {
    "crlf": lambda log: log.replace("\n", "\r\n").encode(),
    "cr": lambda log: log.replace("\n", "\r").encode(),
    "bom": lambda log: log[log.index("Build"):].encode("utf-8-sig"),
    "utf-16": lambda log: log.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda log: ("\ufeff" + log).encode("utf-16-be"),
    "gzip": lambda log: gzip.compress(log.encode()),
    "gzips": lambda log: gzip.compress(log[:3001].encode()) + gzip.compress(log[3001:].encode()),
    "long-line": lambda log: log.replace("Time = 3\n", "Time = 3\n" + "x" * 300000 + "\n").encode(),
    "colour": lambda log: re.sub(r"(.*)\n", "\x1b[1m\x1b[32m\\1\x1b[0m\x1b[m\r\n", log).encode(),
    "open-mpi": tagged("[1,0]<stdout>:"),
    "mpich": tagged("[0] "),
    "slurm": tagged("  0: "),
    "job": lambda log: ("Exec   : checkMesh\nTime = 0\nEnd\n" + log +
                        "Exec   : reconstructPar\nTime = 6\nTime = 12\nEnd\n").encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_the_form_of_the_file_changes_nothing(pitz_daily, read, form):
    assert {**read(FORMS[form](pitz_daily.read_text())), "capture": 0} == {
        **report(pitz_daily), "capture": 0}


def test_a_cut_gzip_file_gives_what_it_has(pitz_daily, read):
    packed = gzip.compress(pitz_daily.read_bytes())
    found = read(packed[:-400])
    assert 0 < found["run"]["steps"] < 12 and not found["run"]["complete"]
    assert "the gzip data are cut short" in found["problems"]


@pytest.mark.parametrize("command", [
    'cat "$0" | foamscope report -', 'gzip < "$0" | foamscope report /dev/stdin',
    'foamscope report <(cat "$0")', 'cp "$0" a.fscope; foamscope report a.fscope'])
def test_it_is_known_by_its_content(pitz_daily, command, tmp_path):
    said = subprocess.check_output(["bash", "-c", command, pitz_daily], cwd=tmp_path, text=True)
    assert "a log of 2 cores, 12 steps" in said


def test_other_commands_ask_for_a_capture(pitz_daily, tmp_path):
    for command in (["export", "--csv", tmp_path / "out"], ["compare", pitz_daily], ["predict"],
                    ["watch"], ["map"]):
        result = foamscope(*command, pitz_daily)
        assert result.returncode == 2 and "needs a capture" in result.stderr, command


def test_a_case_without_a_capture_points_to_its_log(pitz_daily, tmp_path):
    (tmp_path / "log of mine.gz").write_bytes(gzip.compress(pitz_daily.read_bytes()))
    (tmp_path / "log.checkMesh").write_text("Exec   : checkMesh\nTime = 0\nEnd\n")
    result = foamscope("report", tmp_path)
    assert result.returncode == 2 and "log.checkMesh" not in result.stderr
    assert f"foamscope report '{tmp_path}/log of mine.gz'" in result.stderr


@pytest.mark.parametrize("correctors", [1, 2])
def test_regions(tmp_path, correctors):
    case = short_run("multiRegionHeater", tmp_path / "heater")
    case.append("system/fvSolution", f"PIMPLE {{ nOuterCorrectors {correctors}; }}")
    ours, _ = assert_like_capture(logged(case))
    assert len({region for region, _, _ in parts_of(ours)}) == 5


def test_sub_cycles_and_outer_correctors(tmp_path):
    case = short_run("damBreak", tmp_path / "damBreak")
    case.append("system/fvSolution",
                'PIMPLE { nOuterCorrectors 2; } solvers { "alpha.water.*" { nAlphaSubCycles 3; } }')
    ours, _ = assert_like_capture(logged(case))
    assert parts_of(ours)[None, "alpha.water", "smoothSolver"][0] == 6 * ours["run"]["steps"]


def test_a_coupled_solver_and_clocks_in_hours(cavity):
    cavity.append("system/fvSolution", """solvers { U { type coupled; solver PBiCCCG;
        preconditioner DILU; tolerance (1e-7 1e-7 1e-7); relTol (0 0 0); } }""")
    cavity.control("InfoSwitches { printExecutionFormat 1; }")
    file = logged(cavity)
    assert re.search(r"No Iterations \(.*ClockTime = \d\d:\d\d\n", file.read_text(), re.S)
    assert parts_of(report(file)) == parts_of(report(cavity.path))
    assert report(file)["problems"] == []


def test_a_restart_on_more_ranks_that_repeats_steps(cavity, read):
    cavity.control("writeInterval 6;")
    first = cavity.solve().stdout
    cavity.control("startFrom latestTime; endTime 0.07;")
    second = cavity.decomposed(2, "-latestTime").solve().stdout
    found = read(first[:first.index("Time = 0.045") + 80] + second)
    assert [(run["ranks"], run["steps"], run["end"]) for run in found["log"]["runs"]] == [
        (1, 8, "no end"), (2, 8, "ended")]
    assert [found["run"][key] for key in ("ranks", "steps", "complete")] == [2, 16, True]
    assert any("time 0.035, behind 2 steps" in problem for problem in found["problems"])


def test_a_crash(cavity):
    cavity.append("0/U", "boundaryField { movingWall { type uniformFixedValue; uniformValue "
                  "table ((0 (1 0 0)) (0.02 (1 0 0)) (0.025 (1e300 0 0))); } }")
    file = logged(cavity, check=False)
    found = report(file)
    assert found["run"]["steps"] == file.read_text().count("ExecutionTime") > 0
    assert not found["run"]["complete"]
    assert found["log"]["runs"][0]["end"] == "stopped by a floating-point exception"
