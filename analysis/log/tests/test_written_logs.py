"""Times, findings, formats and limits, on logs that are written with known answers."""

import gzip
import lzma
import random
from pathlib import Path

import pytest
from pytest import approx

from harness.programs import report, run
from harness.written_logs import HEADER, Step, log_of, solve
from reporting import foamscope, words

SAMPLES = Path(__file__).parent / "samples"
MIB = 1 << 20


def finding(found, name):
    (only,) = found["findings"]
    assert only["id"] == name
    return only


@pytest.mark.parametrize("seed", range(8))
def test_the_two_clocks_give_the_true_time(read, seed):
    chance = random.Random(seed)
    cpu_s, stretch = 10 ** chance.uniform(-2, 1.5), chance.choice([0, 0.02, 0.6])
    steps = [Step(one := cpu_s * chance.uniform(0.9, 1.1), off_cpu_s=one * stretch)
             for _ in range(400)]
    found = read(log_of(steps, startup_s=40), "--per-step")
    true = [step.cpu_s + step.off_cpu_s for step in steps]
    assert found["run"]["wall_s"] + found["run"]["startup_s"] == approx(sum(true) + 40, abs=2)
    assert found["run"]["startup_s"] == approx(40, abs=1 + 0.3 * true[0])
    assert [step["ranks"][0]["cpu_s"] for step in found["steps"][1:]] == approx(
        [step.cpu_s for step in steps[1:]], abs=0.11 if cpu_s > 20 else 0.011)
    assert sum(step["ranks"][0]["wall_s"] for step in found["steps"][100:300]) == approx(
        sum(true[100:300]), abs=2)
    assert not {f["id"] for f in found["findings"]} & {"write-cost", "slowdown-over-time"}


def test_it_says_which_clock_it_used(read):
    steps = [Step(0.5)] * 100
    assert read(log_of(steps))["log"]["clock"] == "execution_time"
    assert read(log_of([Step(0.5, off_cpu_s=0.2)] * 100))["log"]["clock"] == "scaled"
    fine = read(log_of([Step(0.5, off_cpu_s=0.0625)] * 8, clock_digits=3))
    assert (fine["log"]["clock"], fine["run"]["wall_s"]) == ("clock_time", approx(4.5, abs=0.01))


def test_a_healthy_run_has_no_finding(read):
    chance = random.Random(1)
    found = read(log_of([Step(chance.uniform(0.4, 0.6), solve(chance.randint(5, 10)))
                         for _ in range(500)]))
    assert found["findings"] == [] and "nothing worth changing" in found["verdict"]
    assert found["log"]["solvers"][0]["estimated_cpu_s"] is None
    assert found["core_hours"]["used"] == approx(4 * 250 / 3600, rel=0.02)


def test_a_poor_solver_is_judged_by_the_time_that_follows_its_iterations(read):
    chance = random.Random(2)
    counts = [(chance.randint(400, 700), chance.randint(2, 9)) for _ in range(200)]
    lines = [solve(p, solver="DICPCG") + solve(u, "Ux", "smoothSolver") +
             solve(u, "Uy", "smoothSolver") for p, u in counts]
    found = read(log_of([Step(0.2 + p / 1000 + u / 50, text)
                         for (p, u), text in zip(counts, lines)]))
    assert [(s["fields"], s["estimated_cpu_s"]) for s in found["log"]["solvers"]] == [
        (["p"], approx(sum(p for p, _ in counts) / 1000, rel=0.03)),
        (["Ux", "Uy"], approx(sum(u for _, u in counts) / 50, rel=0.05))]
    slow = finding(found, "linear-solver-cost")
    assert slow["severity"] == "high" and "an estimated" in slow["evidence"]
    assert "solver GAMG;" in slow["change"]["text"]

    # The same counts, where they cost nothing that can be seen.
    doubt = finding(read(log_of([Step(0.8, text) for text in lines])), "linear-solver-cost")
    assert doubt["gain_s"] is None and "engineer" not in doubt["roles"]


@pytest.mark.parametrize("line, cause", [
    (solve(1000, final=0.05), "stalled"),
    (solve(1001, solver="nonePCG"), "method"),
    (solve(1000, final=3e-16), "unreachable-tolerance"),
    (solve(50), "low-limit"),
    (solve(3, final=0.06), "low-limit"),
    (solve(3), None),
    (solve(0, "rho", "diagonal", 0, 0), None)])
def test_solves_that_pile_up_at_one_count(read, line, cause):
    found = read(log_of([Step(1, line)] * 50))
    assert found["equations"][0]["limit_hits"] == (50 if cause else None)
    assert [(f["id"], f["details"]["cause"], f["gain_s"]) for f in found["findings"]] == (
        [("max-iterations-hit", cause, 0 if cause == "low-limit" else None)] if cause else [])


@pytest.mark.parametrize("cause, lines", [
    ("iterations", lambda n: solve(7 + n // 10)), ("other", lambda n: solve(7))])
def test_a_slowdown_and_whether_iterations_explain_it(read, cause, lines):
    steps = [Step(0.5 + n / 200, lines(n)) for n in range(200)]
    slow = finding(read(log_of(steps)), "slowdown-over-time")
    assert slow["details"]["cause"] == cause
    assert slow["gain_s"] == approx(sum(step.cpu_s - steps[25].cpu_s for step in steps), rel=0.05)


def test_refinement_and_a_restart_on_fewer_ranks_are_no_slowdown(read):
    refined = read(log_of([Step(0.5 + n / 200, f"Refined from 9 to {100 + n} cells.\n")
                           for n in range(200)]))
    assert (refined["findings"], refined["run"]["cells"]) == ([], 299)
    restarted = read(log_of([Step(0.5)] * 100) +
                     log_of([Step(1)] * 100).replace("nProcs : 4", "nProcs : 2"))
    assert restarted["findings"] == []
    assert restarted["core_hours"]["used"] == approx(400 / 3600, rel=0.01)


def test_writes_show_as_slow_steps_at_even_intervals(read):
    by_step = [Step(0.5, off_cpu_s=5 * (n % 10 == 0)) for n in range(1, 201)]
    writes = finding(read(log_of(by_step)), "write-cost")
    assert "every 10 steps" in writes["evidence"] and 80 < writes["gain_s"] < 100

    chance = random.Random(3)
    by_time = [Step(0.3 + 3 * (n == count - 1), length=0.25 / count)
               for count in chance.choices(range(8, 30), k=20) for n in range(count)]
    assert "every 0.25 of simulated" in finding(read(log_of(by_time)), "write-cost")["evidence"]
    assert read(log_of([Step(0.3 + 3 * (chance.random() < 0.05)) for _ in range(400)]))[
        "findings"] == []


def test_time_off_the_cpu(read):
    shared = finding(read(log_of([Step(0.3, off_cpu_s=0.3)] * 200)), "oversubscribed")
    assert (shared["details"], shared["gain_s"]) == ({"cause": "off-cpu"}, approx(60, abs=2))
    paused = read(log_of([Step(0.3, off_cpu_s=900 * (n == 70)) for n in range(200)]))
    assert finding(paused, "oversubscribed")["details"]["cause"] == "pause"
    assert paused["gain_s"] == 0


def test_a_long_start(read):
    start = finding(read(log_of([Step(0.5)] * 200, startup_s=90)), "startup-cost")
    assert "an estimated 90.0 s" in start["evidence"]


def test_the_tail_of_a_log_has_no_start_up_and_no_ranks(read):
    log = log_of([Step(2)] * 100)
    for start in "Time = 91s", "Time = 90s\n\nGAMG":
        found = read(log[log.index(start) + (20 if "GAMG" in start else 0):])
        assert [found["run"][key] for key in ("ranks", "steps", "wall_s", "startup_s")] == [
            None, 10, approx(20), None]
        assert found["core_hours"] is None and not found["run"]["complete"]


def test_a_log_without_clocks_has_counts_alone(read):
    found = read(HEADER + "".join(f"Time = {n}\n{solve(1000)}" for n in range(9)) + "End\n")
    assert (found["run"]["steps"], found["run"]["wall_s"]) == (9, None)
    assert finding(found, "max-iterations-hit")["gain_s"] is None


def parts(found):
    return {(part["region"], part["field"]): part["iterations"]
            for equation in found["equations"] for part in equation["parts"]}


def test_the_prefixes_and_hosts_of_openfoam_org():
    found = report(SAMPLES / "org_multi_run")
    assert parts(found) == {("air", "rho"): 0, ("air", "h"): 7, ("plate", "h"): 23}
    assert found["log"]["runs"][0]["hosts"] == {"left": 2, "right.example": 1}
    assert [found["run"][key] for key in ("ranks", "steps", "wall_s", "startup_s", "complete")] == [
        3, 2, 1, approx(2.25, abs=1e-3), True]
    assert found["run"]["versions"]["openfoam"] == "12"


def test_days_divergence_and_sizes():
    found = report(SAMPLES / "com_restart", "--per-step")
    assert parts(found) == {(None, "Ux"): 3, (None, "Uy"): 4, (None, "p"): 1000, ("wall", "h"): 0}
    master = found["steps"][1]["ranks"][0]
    assert (master["cpu_s"], master["wall_s"]) == (2 * 3600, 4 * 3600)
    assert [run["end"] for run in found["log"]["runs"]] == [
        "stopped by a floating-point exception", "ended"]
    assert "diverged: at time 0.3" in found["problems"][0]
    assert (found["run"]["cells"], found["run"]["parcels"]) == (1700, 42)


def test_names_stay_text(tmp_path):
    file, page = tmp_path / "log", tmp_path / "page.html"
    file.write_text(log_of([Step(1, solve(1000, "</script><b>\x1b[31m"))] * 20))
    assert "\x1b" not in words("--role", "developer", file)
    assert foamscope("report", "--html", page, file).returncode == 0
    assert "</script><b>" not in page.read_text() and "&#60;/script" in page.read_text()


def test_a_page_replaces_a_page_and_never_a_log(tmp_path):
    file, other, page = tmp_path / "log", tmp_path / "other", tmp_path / "page.html"
    text = log_of([Step(1, solve(10))] * 20)
    for log in file, other:
        log.write_text(text)
        assert foamscope("report", "--html", page, log).returncode == 0
        assert "overwrite the log" in foamscope("report", "--html", log, file).stderr
        assert log.read_text() == text


def test_openfoam_org_is_not_told_to_add_the_function_object(tmp_path):
    text = log_of([Step(1, solve(10))] * 20)
    (tmp_path / "org").write_text(text)
    (tmp_path / "com").write_text(text.replace("12-0123456789ab", "_0123 OPENFOAM=2412"))
    assert "foamscope run" in words(tmp_path / "org") and "libs" not in words(tmp_path / "org")
    assert "libs (foamScope)" in words(tmp_path / "com")


def packed(filler, mib):
    return lambda: gzip.compress(HEADER.encode()) + gzip.compress(
        filler * (MIB // len(filler))) * mib


@pytest.mark.parametrize("content, cause", [
    (packed(b"\0", 4000), "a line is over 64 MiB|500 times"),
    (packed(b" " * 2000 + b"\n", 4000), "500 times its size"),
    (lambda: HEADER + "x" * (66 * MIB), "a line is over 64 MiB"),
    (lambda: log_of([Step(1, "".join(solve(1, f"Y{n}") for n in range(4097)))]), "4,096 equations"),
    (lambda: log_of([Step(1)]) * 10001, "10,000 runs"),
    (lambda: "Exec   : blockMesh\nEnd\n", "log of blockMesh has no time steps"),
    (lambda: lzma.compress(b"log"), "xzcat FILE")])
def test_refusals_name_the_file_and_the_cause(tmp_path, content, cause):
    data = content()
    (tmp_path / "input").write_bytes(data.encode() if isinstance(data, str) else data)
    result = run(["prlimit", f"--as={384 * MIB}", "foamscope", "report", "input"], tmp_path, False)
    (tmp_path / "input").unlink()
    assert result.returncode == 2 and result.stderr.startswith("foamscope: input: ")
    assert any(part in result.stderr for part in cause.split("|"))


def test_an_endless_pipe_of_other_text_is_refused(tmp_path):
    result = run(["bash", "-c", "yes | foamscope report -"], tmp_path, False)
    assert result.returncode == 2 and "not a log of OpenFOAM" in result.stderr
