"""Tree collectives under real solvers: who served, what it does to results, and no hangs."""

import re

import pytest
from pytest import approx

import checks
from harness.cases import MONITOR, with_switches
from harness.cluster import TOPOLOGY, cluster
from harness.hosts import for_each_rank, on_named_hosts
from harness.programs import built, mpirun, report, run

TWO_HOSTS = on_named_hosts("rank")


def monitor(entries, name="foamScope"):
    return f"{name} {{ type foamScope; libs (foamScope); {entries} }}"


TREES = monitor("collectives tree;")


def served(found):
    return {(row["call"], row["backend"]): row["calls"] for row in found["collectives"]["served"]}


def assert_all_served_by(backend, found):
    calls = checks.calls_of(found)
    assert calls["MPI_Allreduce"][0] > 100
    assert served(found) == {(call, backend): calls[call][0] for call in calls.keys() & {
        "MPI_Allreduce", "MPI_Bcast", "MPI_Reduce", "MPI_Barrier"}}


def fields_of(case):
    return {file.relative_to(case.path): file.read_text()
            for file in sorted(case.path.glob("processor*/0.05/[Up]"))}


def numbers_of(fields):
    return [float(number) for text in fields.values()
            for number in re.findall(r"-?\d[\d.]*(?:e[-+]\d+)?", text.split("internalField")[1])]


def solve_each(base, solve, **settings):
    cases = {}
    for name, entries in settings.items():
        case = cases[name] = base.copy(base.path.parent / name)
        case.control("writePrecision 17;")
        if entries is not None:
            case.add_functions(monitor(entries))
        assert checks.warnings(solve(case)) == []
        assert len(fields_of(case)) == 2 * case.ranks
    return cases


def test_two_ranks_have_one_order_of_summing_so_no_bit_changes(short_case):
    cases = solve_each(short_case("cavity", 2), lambda case: case.solve(wrapper=TWO_HOSTS),
                       plain=None, off="collectives native;", tree="Collectives Tree;")
    assert fields_of(cases["plain"]) == fields_of(cases["off"]) == fields_of(cases["tree"])
    off, tree = report(cases["off"].path), report(cases["tree"].path)
    assert_all_served_by("native", off)
    assert_all_served_by("multilevel", tree)
    assert checks.calls_of(off) == checks.calls_of(tree)
    assert (off["collectives"]["mode"], off["collectives"]["verdict"]) == ("off", "would_not_help")
    assert (tree["collectives"]["mode"], tree["collectives"]["verdict"]) == ("tree", "served")
    checks.assert_time_adds_up(tree)
    (row,) = [row for row in tree["collectives"]["served"] if row["call"] == "MPI_Allreduce"]
    (whole,) = [call for call in tree["mpi"] if call["call"] == "MPI_Allreduce"]
    assert 0.2 * whole["time_s"] < row["time_s"] <= whole["time_s"]


@pytest.mark.many_ranks
def test_on_a_cluster_the_bits_repeat_and_differ_from_natives_by_round_off(short_case):
    base = short_case("cavity", 4)
    base.control("endTime 0.05; deltaT 0.025; writeInterval 2;")
    trees = f'collectives tree; topology "{TOPOLOGY}";'
    with cluster("2,1/1", rate_mbit=0, site_rate_mbit=0) as hosts:
        cases = solve_each(
            base, lambda case: hosts.run(
                [*mpirun(4), "--map-by", "node", "icoFoam", "-parallel"], case.path),
            off="", first=trees, again=trees.replace('"', ""), auto="collectives auto;")
    off, first, again, auto = map(fields_of, cases.values())
    assert first == again != off == auto
    assert numbers_of(first) == approx(numbers_of(off), abs=1e-10)
    found = report(cases["again"].path)
    assert_all_served_by("multilevel", found)
    assert found["facts"]["collectives"][0]["groups"].endswith("3,2,1")
    assert found["trace"]["matched_share"] > 0.9

    native = report(cases["off"].path)["collectives"]
    assert native["verdict"] == "would_help" and native["transfer_s"] > 0


@pytest.mark.many_ranks
def test_auto_finds_the_tree_that_crosses_a_slow_link_less_and_says_that_it_helped(tmp_path):
    with cluster("2,2", rate_mbit=100) as hosts:
        hosts.run([*mpirun(4), "--map-by", "node", "foamscope", "run", "--collectives", "auto",
                   "-o", tmp_path, "--", built("testing/collective_loop"), "bcast:524288", "50"],
                  tmp_path)
    found = report(tmp_path)["collectives"]
    (trial,) = found["trials"]
    assert trial["chosen"] != "native" and trial["native_calls"] + trial["tree_calls"] == 50
    (row,) = [row for row in found["served"] if row["backend"] == trial["chosen"]]
    assert row["calls"] == 4 * trial["tree_calls"] and row["time_s"] > 0
    assert found["verdict"] == "helped"
    shown = run(["foamscope", "report", "--role", "hpc", tmp_path], tmp_path).stdout
    assert found["reason"] in " ".join(shown.split())


@pytest.mark.many_ranks
@pytest.mark.after_v1912  # Its coarse level has one rank.
def test_the_communicators_of_gamgs_coarse_levels_are_served(short_case):
    case = short_case("cavity", 4)
    gamg = ("solver GAMG; smoother GaussSeidel; nCellsInCoarsestLevel 4; "
            "processorAgglomerator masterCoarsest; nMasters 2;")
    case.append("system/fvSolution", f"solvers {{ p {{ {gamg} }} pFinal {{ {gamg} }} }}")
    case.add_functions(TREES)
    case.solve(wrapper=on_named_hosts("rank / 2"))
    found = report(case.path)
    assert checks.calls_of(found)["MPI_Comm_create_group"][0] > 0
    calls = served(found)
    # Trees leave a communicator of one rank alone.
    assert calls.get(("MPI_Allreduce", "native"), 0) < calls["MPI_Allreduce", "multilevel"] / 100


@pytest.mark.parametrize("before, after", [([TREES], []), ([], [TREES])], ids=["removed", "added"])
def test_an_object_that_goes_or_comes_mid_run(short_case, action, before, after):
    case = short_case("cavity", 2)
    checks.edit_at_step(case, action, 4, before, after)
    assert case.solve().stdout.rstrip().endswith("Finalising parallel run")
    assert_all_served_by("multilevel", report(case.path))


def test_an_object_made_anew_may_switch_to_other_trees(short_case, action):
    case = short_case("cavity", 2)
    checks.edit_at_step(case, action, 4, [TREES],
                        [monitor("collectives binomial; writeControl writeTime;")])
    case.solve()
    for folder, backend in zip(sorted(case.captures.iterdir()), ["multilevel", "binomial"]):
        assert_all_served_by(backend, report(folder))


def test_an_edit_or_a_second_object_cannot_switch(short_case, action):
    case = short_case("cavity", 2)
    others = [monitor("", "silent"), monitor("collectives binomial;", "other")]
    checks.edit_at_step(case, action, 4, [TREES, *others], [monitor("collectives off;"), *others])
    second, edit = checks.warnings(case.solve())
    assert "binomial is ignored" in second and "off is ignored" in edit
    assert_all_served_by("multilevel", report(case.path))


def test_ranks_with_different_settings_stay_native(short_case):
    case = short_case("cavity", 2)
    case.add_functions(monitor("collectives ${MODE};"))
    differ = for_each_rank('MODE=$([ $rank = 1 ] && echo tree || echo off) exec "$@"')
    each_reads = with_switches("fileModificationChecking timeStamp;")
    (warning,) = checks.warnings(case.solve(wrapper=[*each_reads, *differ]))
    assert "ranks differ" in warning
    assert_all_served_by("native", report(case.path))


def test_a_failed_recording_and_a_bad_file_leave_the_trees_on(short_case):
    case = short_case("cavity", 2)
    case.add_functions(monitor('collectives tree; topology "<system>/fvSchemes";'))
    case.captures.mkdir(parents=True)
    read_only = for_each_rank(
        '[ $rank = 0 ] || mount -t tmpfs -o ro none postProcessing && exec "$@"')
    file, recording = checks.warnings(
        case.solve(wrapper=[*TWO_HOSTS, "unshare", "--mount", *read_only]))
    assert f"{case.path}/system/fvSchemes" in file and "cannot create" in recording
    assert_all_served_by("multilevel", report(case.path))


@pytest.mark.parametrize("outer, inner, backend, warned", [
    ("off", "tree", "multilevel", 0), ("two-level", "binomial", "two-level", 1)])
def test_under_foamscope_run_both_captures_know_who_served(short_case, outer, inner, backend,
                                                           warned):
    case = short_case("cavity", 2)
    case.add_functions(MONITOR, f"foamScope {{ collectives {inner}; }}")
    result = case.solve(wrapper=["foamscope", "run", "-o", "outer", "--collectives", outer, "--"])
    assert len(checks.warnings(result)) == warned
    found = report(case.path)
    assert_all_served_by(backend, found)
    key = ("MPI_Allreduce", backend)
    assert served(report(case.path / "outer"))[key] >= served(found)[key]


def test_beside_a_writers_thread_and_another_tool(short_case, tmp_path):
    case = short_case("cavity").decomposed(2, "-fileHandler", "collated")
    case.control("writeFormat binary;")
    threads = with_switches("maxMasterFileBufferSize 0; maxThreadFileBufferSize 1e9;")
    case.add_functions(TREES)
    tool = ["env", f"LD_PRELOAD={built('testing/libother_tool.so')}"]
    log = case.solve("-fileHandler", "collated", wrapper=threads + tool).stdout
    assert checks.writes_in_a_thread(log)
    found = report(case.path)
    theirs = checks.read_counts(case.path.glob("other_tool.*"), "call")
    assert served(found)["MPI_Allreduce", "multilevel"] > 10 * theirs["MPI_Allreduce"][0]
    assert theirs["MPI_Isend"] >= checks.calls_of(found)["MPI_Isend"]


def test_a_fatal_error_on_one_rank_ends_the_job(short_case, action):
    case = short_case("cavity", 2)
    case.add_functions(TREES, action("fail", "step 5; rank 1; action fatal; errors strict;"))
    assert case.solve(check=False).returncode != 0
    assert served(report(case.path)).keys() >= {("MPI_Allreduce", "multilevel")}


def test_foamscope_run_counts_the_same_traffic_with_trees(tmp_path):
    result = run([*mpirun(2), *TWO_HOSTS, "foamscope", "run", "--collectives", "tree", "--reorder",
                  "--", built("testing/known_traffic")], tmp_path)
    found = report(tmp_path)
    assert checks.warnings(result) == []
    assert checks.calls_of(found) == checks.read_counts(tmp_path.glob("expected.*"), "call")
    assert {call for call, backend in served(found) if backend == "multilevel"} == {
        "MPI_Allreduce", "MPI_Bcast", "MPI_Reduce", "MPI_Barrier"}


def test_foamscope_run_refuses_a_bad_mode_and_survives_different_ones(tmp_path):
    result = run(["foamscope", "run", "--collectives", "bush", "--", "true"], tmp_path, False)
    assert result.returncode == 2 and "--collectives must be off, tree" in result.stderr
    differ = for_each_rank(
        'exec foamscope run --collectives $([ $rank = 0 ] && echo tree || echo auto) -- "$@"')
    (warning,) = checks.warnings(run([*mpirun(2), *differ, built("testing/known_traffic")],
                                     tmp_path))
    assert "ranks differ" in warning
    assert {backend for _, backend in served(report(tmp_path))} == {"native"}
