"""Wait states, from real runs with injected delays. `scripts/benchmark waits` has the amounts."""

import pytest
from pytest import approx

import checks
from harness.captures import EVENTS, bytes_by_block_kind
from harness.cases import MONITOR
from harness.delays import OFFSET_S, on_skewed_hosts, run_delays
from harness.hosts import on_named_hosts
from harness.programs import built, mpirun, report, run

RANKS = [2, pytest.param(4, marks=pytest.mark.many_ranks)]


def assert_each_delay_is_found(injected, found, ranks):
    assert len(injected) > 10
    for delay in injected:
        top = delay.states_in(found)[0]
        assert (top["kind"], top["call"], top["culprit"], top["culprit_scope"]) == (
            delay.kind, delay.call, ranks - 1, f"{delay.name} > delay"), delay
    assert found["trace"]["matched_share"] == approx(1, abs=0.01)
    for key in ("caused_s", "critical_path_s"):
        assert max(found["ranks"], key=lambda rank: rank[key])["rank"] == ranks - 1
    assert all(rank["wait_s"] <= rank["mpi_s"] for rank in found["ranks"])


@pytest.mark.parametrize("ranks", RANKS)
def test_each_wait_state_lands_on_its_rank_call_and_culprit(tmp_path, ranks):
    injected, found = run_delays(tmp_path, ranks, 60, 1)
    assert_each_delay_is_found(injected, found, ranks)
    assert (found["trace"]["clocks"], found["trace"]["max_clock_offset_s"]) == (1, None)


@pytest.mark.parametrize("ranks", RANKS)
def test_the_same_on_emulated_hosts_with_skewed_clocks(tmp_path, ranks):
    injected, found = run_delays(tmp_path, ranks, 60, 1, on_skewed_hosts())
    assert_each_delay_is_found(injected, found, ranks)
    assert found["trace"]["clocks"] == ranks
    assert found["trace"]["max_clock_offset_s"] == approx((ranks - 1) * OFFSET_S, abs=0.05)


@pytest.mark.parametrize("ranks", RANKS)
def test_the_same_with_tree_collectives(tmp_path, ranks):
    injected, found = run_delays(tmp_path, ranks, 60, 1, on_named_hosts("rank % 2"),
                                 ["--collectives", "tree"])
    assert_each_delay_is_found(injected, found, ranks)
    assert {row["backend"] for row in found["collectives"]["served"]} == {"multilevel"}


def test_a_loop_of_polls_is_one_wait_and_stays_within_the_budget(tmp_path):
    run([*mpirun(2), "foamscope", "run", "--", built("testing/scenario"), "poll"], tmp_path)
    top = report(tmp_path)["waits"]["states"][0]
    assert (top["kind"], top["rank"], top["call"], top["culprit"]) == (
        "late_sender", 0, "MPI_Request_get_status", 1)
    assert bytes_by_block_kind(tmp_path)[EVENTS] < 100_000


def test_every_wrapped_call_finds_its_partners(tmp_path):
    run([*mpirun(2), "foamscope", "run", "--trace", "all", "--", built("testing/known_traffic")],
        tmp_path)
    assert report(tmp_path)["trace"]["matched_share"] == 1


def test_a_late_function_object_is_named_though_the_others_wait_in_the_next_step(
        short_case, action):
    case = short_case("cavity", 2)
    case.add_functions("foamScope { type foamScope; libs (foamScope); Trace ALL; }",
                       action("nap", "step 5; rank 1; action sleep; seconds 0.5;"))
    assert checks.warnings(case.solve()) == []
    found = report(case.path)
    top = found["waits"]["states"][0]
    assert (top["rank"], top["culprit"]) == (0, 1) and top["culprit_scope"].endswith("nap")
    assert top["time_s"] > 0.4
    assert found["trace"]["matched_share"] == 1 and not found["trace"]["estimated"]
    assert bytes_by_block_kind(case.captures)[EVENTS] <= 10 * found["trace"]["events"]
    later = report(case.path, "--steps", "8:")
    assert later["ranks"][0]["wait_s"] < found["ranks"][0]["wait_s"] - 0.4


def test_a_budget_is_kept_and_spread_over_the_run(short_case):
    case = short_case("cavity", 2)
    case.control("endTime 2; writeInterval 1000;")
    case.add_functions("foamScope { type foamScope; libs (foamScope); traceBudget 0.0625; }")
    case.solve(wrapper=on_skewed_hosts())
    assert bytes_by_block_kind(case.captures)[EVENTS] <= 2 * 65536
    found = report(case.path)
    assert found["trace"]["estimated"] and found["trace"]["time_share"] < 0.5
    assert found["trace"]["matched_share"] > 0.9
    efficiency = found["efficiency"]
    assert efficiency["serialisation"] * efficiency["transfer"] == approx(
        efficiency["communication"])
    for steps in ("1", "20:200", "201:"):
        assert report(case.path, "--steps", steps)["trace"]["windows"] > 0


def test_without_traces_waiting_is_unknown(short_case):
    case = short_case("cavity", 2)
    case.add_functions(MONITOR, "foamScope { trace off; }")
    case.solve()
    found = report(case.path)
    assert EVENTS not in bytes_by_block_kind(case.captures)
    assert (found["ranks"][0]["wait_s"], found["efficiency"]["transfer"]) == (None, None)


@pytest.mark.parametrize("entry", ["trace some", "traceBudget -1", "sampleRate 1e9", "counters ()"])
def test_a_bad_setting_gives_one_warning_and_the_default(short_case, entry):
    case = short_case("cavity")
    case.add_functions(MONITOR, f"foamScope {{ {entry}; }}")
    (warning,) = checks.warnings(case.solve())
    assert entry.split()[0] + " must be" in warning
    assert report(case.path)["run"]["complete"]


def test_a_scope_that_the_traces_miss_is_judged_from_its_sums(short_case, action):
    case = short_case("cavity", 2)
    case.control("endTime 0.5; writeInterval 1000;")
    case.add_functions(MONITOR,
                       action("nap", "step 86; rank 1; action sleep; seconds 1; meet true;"),
                       "foamScope { traceBudget 0.01; }")
    case.solve()
    found = report(case.path)
    assert report(case.path, "--steps", "86")["waits"] is None
    (nap,) = [scope for scope in found["scopes"] if scope["name"] == "nap"]
    assert nap["wait_s"] == approx(nap["mpi_s"], rel=0.1) and nap["wait_s"] > 0.4
    assert found["ranks"][1]["caused_s"] > 0.9 and found["ranks"][1]["critical_path_s"] > 0.5
