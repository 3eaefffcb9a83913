"""Compares a report with the solver's log and files."""

import re
from collections import Counter

from pytest import approx

SOLVE = re.compile(
    r"^(\w+):  Solving for (\S+), Initial residual = (\S+), Final residual = (\S+), "
    r"No Iterations (\d+)$", re.M)


def logged_steps(log):
    """The text of each step. What is solved before the first is start-up."""
    return re.split(r"^Time = ", log, flags=re.M)[1:]


def assert_matches_log(report, log):
    steps = logged_steps(log)
    solves, iterations, solvers = Counter(), Counter(), {}
    for solver, field, _, _, count in SOLVE.findall("".join(steps)):
        solves[field] += 1
        iterations[field] += int(count)
        solvers.setdefault(field, set()).add(solver)
    assert len(steps) > 1 and solves
    assert report["run"]["steps"] == len(steps)
    assert {e["field"]: e["solves"] for e in report["equations"]} == solves
    assert {e["field"]: e["iterations"] for e in report["equations"]} == iterations
    assert {e["field"]: set(e["solver"].split(", ")) for e in report["equations"]} == solvers


def assert_steps_match_log(report, log):
    for step, text in zip(report["steps"], logged_steps(log), strict=True):
        assert step["time"] == approx(float(text.split()[0]), rel=1e-5)
        lines = SOLVE.findall(text)
        assert sum(e["solves"] for e in step["equations"]) == len(lines)
        assert sum(e["iterations"] for e in step["equations"]) == sum(int(s[4]) for s in lines)
        for equation in step["equations"]:
            own = [line for line in lines if line[1] == equation["field"]]
            if len(own) == equation["solves"]:  # Otherwise several regions share the field.
                assert equation["initial_residual"] == approx(float(own[0][2]), rel=2e-5, abs=0)
                assert equation["final_residual"] == approx(float(own[-1][3]), rel=2e-5, abs=0)


def parts(times):
    return times["compute_s"] + times["mpi_s"] + times["io_s"]


def assert_time_adds_up(report):
    """No tick is lost or counted twice between scopes, phases, calls and steps."""
    for rank in report["ranks"] + [r for step in report.get("steps", []) for r in step["ranks"]]:
        assert parts(rank) == approx(rank["wall_s"], rel=1e-5, abs=1e-6)
        assert rank["compute_s"] > 0
    assert report["run"]["wall_s"] == max(rank["wall_s"] for rank in report["ranks"])
    assert sum(phase["time_s"] for phase in report["phases"]) == approx(parts(report["time"]))
    assert sum(call["time_s"] for call in report["mpi"]) == approx(
        sum(rank["mpi_s"] for rank in report["ranks"]), rel=1e-3, abs=1e-5)


def files_of(case):
    return {
        str(file.relative_to(case.path)): file.read_bytes()
        for file in case.path.rglob("*")
        if file.is_file() and case.captures not in file.parents and file.name != "controlDict"
    }


def without_banners(content):
    """Also without the whole path, which v1912 writes into a collated file."""
    content = re.sub(rb'location +"/.*";', b"", content, count=1)
    return re.sub(rb"(?s)/\*-{32}\*- C\+\+ .*?-\*/\n|//( \*){37} //\n\n", b"", content)


def assert_same_files(monitored, plain, before, essence=bytes):
    ours, theirs = files_of(monitored), files_of(plain)
    assert len(theirs.keys() - before.keys()) >= 3, "the solver wrote no fields"
    assert ours.keys() == theirs.keys()
    assert [name for name in ours if essence(ours[name]) != essence(theirs[name])] == []


def writes_in_a_thread(log):
    return "[threaded]" in log or "Threading activated" in log


def warnings(result):
    lines = (result.stdout + result.stderr).splitlines()
    return [line for line in lines if re.search("Warning.*foamScope|foamscope: warning", line)]


def calls_of(report):
    return {call["call"]: (call["calls"], call["bytes"]) for call in report["mpi"]}


def read_counts(files, kind):
    """Sums the lines "KIND NAME COUNT BYTES" that the test programs write."""
    totals = {}
    for file in files:
        for line_kind, name, count, size in map(str.split, file.read_text().splitlines()):
            if line_kind == kind:
                before = totals.get(name, (0, 0))
                totals[name] = (before[0] + int(count), before[1] + int(size))
    return totals


def scope_paths(report):
    """The scopes by their path, such as "run/U/Ux"."""
    paths = []
    for scope in report["scopes"]:
        parent = "" if scope["parent"] is None else paths[scope["parent"]] + "/"
        paths.append(parent + scope["name"])
    return dict(zip(paths, report["scopes"]))


def edit_at_step(case, action, step, before, after):
    """Makes the solver find another controlDict at `step`, with the functions `after`."""
    editor = action("editor", f'step {step}; rank 0; action edit; from "edited";')
    control = case.path / "system/controlDict"
    original = control.read_text()
    case.add_functions(editor, *after)
    control.rename(case.path / "edited")
    control.write_text(original)
    case.add_functions(editor, *before)
