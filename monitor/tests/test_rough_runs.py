"""Lost hosts, long runs, and several jobs in one case: the capture opens, and says what it lacks.

scripts/sweep --rough runs the wide and the long ones at full size.
"""

import html
import json
import os

import pytest

import checks
from harness.cluster import cluster
from harness.programs import report, run
from sweeper import rough_runs
from sweeper.rough_cases import cavity, lasting, lose_host, restart, two_at_once
from sweeper.rough_runs import views_of, with_file_lost

pytestmark = [pytest.mark.many_ranks, pytest.mark.open_mpi]
STEPS = 10


@pytest.fixture(scope="module")
def mesh(tmp_path_factory):
    return cavity(tmp_path_factory.mktemp("rough") / "mesh", 8)


@pytest.fixture(scope="module")
def parts(mesh):
    return mesh.copy(mesh.path.parent / "parts").decomposed(4)


@pytest.fixture(scope="module")
def hosts():
    with cluster("2,2", rate_mbit=0) as machines:
        yield machines


@pytest.fixture(scope="module")
def whole(parts, hosts):
    case = lasting(parts.copy(parts.path.parent / "whole"), STEPS)
    case.add_functions("foamScope { flushInterval 0; }")
    log = hosts.run(case.command(), case.path).stdout
    checks.assert_matches_log(report(case.path), log)
    return case


def assert_all_say(views, words, but=("watch",)):
    assert [name for name, text in views.items()
            if name not in but and words not in html.unescape(text)] == []


@pytest.mark.parametrize("how", ["killed", "unplugged"])
def test_a_host_is_lost_mid_run(parts, whole, hosts, tmp_path, how):
    case = parts.copy(tmp_path / "case")
    log = lose_host(case, hosts, how)
    assert_all_say(views_of(case.path, whole.path), "no end was recorded")
    found = report(case.path, "--per-step")
    assert not found["run"]["complete"] and found["efficiency"]["estimated"]
    assert [rank["host"] for rank in found["ranks"]] == ["node0", "node0", "node1", "node1"]
    # The job's last lines may not have reached the log.
    pairs = list(zip(found["steps"], checks.logged_steps(log)[:-1]))
    assert len(pairs) >= 2
    for step, text in pairs:
        assert sum(equation["iterations"] for equation in step["equations"]) == sum(
            int(solve[4]) for solve in checks.SOLVE.findall(text))


def test_a_cut_file_names_its_host_and_the_steps_that_are_lost(whole, tmp_path):
    capture = with_file_lost(whole, tmp_path / "cut", "node1", 0.6)
    steps = report(capture, "--per-step")["steps"]
    lost = sum(len(step["ranks"]) < 4 for step in steps)
    assert 1 < lost < len(steps) == STEPS
    views = views_of(capture, whole.path)
    assert_all_say(views, "2-3 on node1: the recording ends")
    assert_all_say(views, f" {lost} steps before that of the others")
    assert "node1.fscope" in views["watch"]


@pytest.mark.parametrize("host, ranks", [("node0", "0-1"), ("node1", "2-3")])
def test_a_missing_file_is_not_taken_for_a_smaller_job(whole, tmp_path, host, ranks):
    capture = with_file_lost(whole, tmp_path / "missing", host, 0)
    views = views_of(capture, whole.path)
    assert_all_say(views, f"{ranks}: missing altogether")
    assert "only 2 of 4 ranks have appeared" in views["watch"]
    assert "2 of 4 ranks on 1 host" in views["hpc"]
    assert "only 2 of 4 cores are in the figures and the cost" in views["engineer"]
    assert "Cores: these" not in views["engineer"]
    assert ("settings went with rank 0" in views["developer"]) == (host == "node0")
    assert "What changed in the set-up Nothing" in views["compare"]
    assert report(capture)["run"]["cells"] is None


def test_two_jobs_in_one_case_keep_their_captures_apart(mesh, tmp_path):
    case = lasting(mesh.copy(tmp_path / "case"), STEPS).decomposed(2)
    logs = two_at_once(case)
    reports = {name: report(case.captures / name) for name in os.listdir(case.captures)}
    assert sorted(reports) == ["0", "0_1"]
    for found in reports.values():
        checks.assert_matches_log(found, logs[found["run"]["ranks"] - 1])
        assert found["run"]["complete"] and found["problems"] == []
    assert {found["run"]["ranks"] for found in reports.values()} == {1, 2}
    shown = os.path.basename(report(case.path)["capture"]["path"])
    assert_all_say(views_of(case.path, case.captures / "0"),
                   f"holds 2 captures. This is the newest, {shown} (", but=["page"])


def test_a_restart_on_other_ranks_is_a_capture_of_its_own(whole, tmp_path):
    case = restart(whole.copy(tmp_path / "case"), 2, STEPS + 5)
    log = case.solve().stdout
    found = report(case.path, "--per-step")
    checks.assert_matches_log(found, log)
    assert found["run"]["ranks"] == 2 and found["problems"] == []
    assert [step["index"] for step in found["steps"]] == list(range(STEPS + 1, STEPS + 6))
    views = views_of(case.path, case.captures / "0")
    assert_all_say(views, "This is the newest, 0.01 (2 ranks, started ", but=["page"])
    assert_all_say(views, "The other: 0 (4 ranks, started ", but=["page"])
    assert "no step in common" in views["compare"]
    named = run(["foamscope", "report", "--json", case.captures / "0"], tmp_path)
    assert named.stderr == "" and json.loads(named.stdout)["run"]["ranks"] == 4


def test_a_long_run_agrees_with_its_log_in_flat_memory(tmp_path):
    (result,) = rough_runs.long(tmp_path, ranks=1, steps=10_000)
    assert result.faults == [] and result.figures["steps"] == 10_000
    assert result.figures["capture_bytes"] < 200 * 10_000
