"""The transport under real MPI on this machine, where its engine is cross-memory attach."""

import re

import pytest

import checks
from checked import CHECKS, NEVER, assert_all_carried, engines_of, passed, program, warnings
from harness.cluster import cluster
from harness.programs import ROOT, mpirun, report, run
from harness.transport import mca, slab, with_component

open_mpi = pytest.mark.open_mpi
SOME = ["send_modes", "both_directions", "gaps"]


def under_run(tmp_path, mode):
    return ["foamscope", "run", "-o", tmp_path, "--transport", mode, "--"]


def outcome(launcher, *names, options=(), runner=run, env=None):
    result = runner([*launcher, *program(*options, *names)], ROOT, env=env)
    return passed(result.stdout, *names), result.stderr.splitlines()


@open_mpi
def test_every_payload_arrives_through_our_engine(tmp_path):
    results, errors = outcome([*mpirun(2), *under_run(tmp_path, "cma")], *CHECKS, "beyond_2_gib")
    assert_all_carried(results, {"cma"})
    assert results["idle_sender"]["helped"] > 0
    assert errors == []


@open_mpi
def test_so_it_does_on_six_ranks_by_plain_settings():
    results, errors = outcome([*mpirun(6), *with_component()], *CHECKS, options=["--max-mib=4"])
    assert_all_carried(results, {"cma"})
    assert errors == []


@open_mpi
@pytest.mark.parametrize("mechanism", ["none", "emulated"])
def test_it_needs_no_single_copy_of_vaders(mechanism):
    launcher = [*mpirun(2), *with_component(), *mca(btl_vader_single_copy_mechanism=mechanism)]
    results, _ = outcome(launcher, "sizes", *SOME, options=["--max-mib=4"])
    assert_all_carried(results, {"cma"})


@open_mpi
def test_each_host_has_its_own_and_one_rank_alone_needs_none(tmp_path):
    with cluster("2,1,3", rate_mbit=0) as hosts:
        results, errors = outcome([*mpirun(6), *under_run(tmp_path, "kmod")], "send_modes",
                                  "collectives", runner=hosts.run)
    # Ranks 2 and 3 are a pair, and on different hosts.
    assert results["send_modes"]["moved"]["cma"] * 3 == results["send_modes"]["due"] * 2
    assert len(errors) == 1 and "the kernel module is not loaded" in errors[0]


@open_mpi
def test_auto_measures_and_a_setting_moves_the_threshold(tmp_path):
    results, errors = outcome([*mpirun(2), *under_run(tmp_path, "AUTO")], "both_directions")
    found = results["both_directions"]
    assert errors == [] and found["from"][:2] == [NEVER, NEVER]
    # What the timings say is the machine's affair.
    assert found["moved"]["cma"] == (0 if found["from"][2] == NEVER else found["due"])
    assert found["measured"] == 1

    results, _ = outcome([*mpirun(2), *with_component(cma_from="2m")], *SOME)
    assert [found["moved"]["cma"] > 0 for found in results.values()] == [False, True, False]


@open_mpi
def test_auto_copes_with_ranks_that_only_watch_and_with_one_alone(tmp_path):
    with cluster("3,1", rate_mbit=0) as hosts:
        _, errors = outcome([*mpirun(4), *under_run(tmp_path, "auto")], "send_modes",
                            "collectives", runner=hosts.run)
    assert errors == []


@open_mpi
def test_two_copies_take_what_no_engine_does_from_their_size(tmp_path):
    launcher = [*mpirun(2), *with_component(cma_from=-1, two_copies_from=0),
                *under_run(tmp_path, "cma")]
    # Vader's single copy would now fail, and say so.
    results, errors = outcome(launcher, "forbid_reads", "sizes", *SOME, options=["--max-mib=4"])
    assert engines_of(*results.values()) == set() and errors == []
    assert report(tmp_path)["transport"]["two_copies_from_bytes"] == 0


@open_mpi
def test_native_switches_off_what_settings_have_switched_on(tmp_path):
    launcher = [*mpirun(2), *with_component(), *under_run(tmp_path, "native")]
    results, errors = outcome(launcher, *SOME)
    assert engines_of(*results.values()) == set() and errors == []


@open_mpi
@pytest.mark.parametrize("settings, options, cause", [
    ([], ["--forbid-cma"], r"cross-memory attach is forbidden \(Operation not permitted"),
    (mca(btl="self,tcp"), [], "leaves out vader"),
    (mca(btl="^foamscope,openib,ofi,uct"), [], "its btl setting must allow foamscope"),
])
def test_an_obstacle_is_told_once_and_mpi_takes_its_own_path(tmp_path, settings, options, cause):
    launcher = ["env", "-u", "OMPI_MCA_btl", *mpirun(4), *settings, *under_run(tmp_path, "cma")]
    results, errors = outcome(launcher, "sizes", *SOME, options=["--max-mib=4", *options])
    assert engines_of(*results.values()) == set()
    assert len(errors) == 1 and re.search(f"--transport: .*{cause}.*MPI's own path", errors[0])


@open_mpi
def test_an_engine_that_fails_midway_loses_nothing():
    results, errors = outcome([*mpirun(2), *with_component()], "idle_sender", "forbid_reads",
                              "crowd", "sizes", options=["--max-mib=4"])
    assert engines_of(results["crowd"], results["sizes"]) == set()
    assert len(errors) == 1 and "the engine cma failed (Operation not permitted)" in errors[0]


@open_mpi
def test_a_sender_that_cannot_write_says_so_and_stops_helping():
    results, errors = outcome([*mpirun(2), *with_component()], "forbid_writes", "sizes",
                              options=["--max-mib=64"])
    assert results["sizes"]["helped"] == 0
    assert_all_carried(results, {"cma"})
    assert len(errors) == 1 and "could not write to its receiver (Operation not" in errors[0]


@open_mpi
def test_ranks_in_user_namespaces_of_their_own_take_vaders_emulated_copy():
    results, errors = outcome([*mpirun(2), *with_component(), "unshare", "-c"], "sizes",
                              "one_sided", *SOME, options=["--max-mib=4"])
    assert engines_of(*results.values()) == set()
    assert ["attach is forbidden" in line for line in warnings("\n".join(errors))] == [True]


@open_mpi
def test_a_job_in_which_one_program_lacks_it_runs_without(tmp_path):
    names = [*SOME, "one_sided"]
    result = run([*mpirun(1), *under_run(tmp_path, "cma"), *program(*names), ":",
                  "-n", "1", *program(*names)], ROOT)
    assert engines_of(*passed(result.stdout, *names).values()) == set()
    assert ["not all ranks of the host" in line for line in warnings(result.stderr)] == [True]


def test_an_mpi_that_cannot_load_it_says_so_and_runs(tmp_path):
    is_open_mpi = "open-mpi" in run(["mpirun", "--version"], ROOT).stdout
    result = run([*mpirun(2), *under_run(tmp_path, "auto"), *program("send_modes")], ROOT)
    passed(result.stdout, "send_modes")
    told = [re.search("needs Open MPI 4.1, and this is MPICH", line) is not None
            for line in warnings(result.stderr)]
    assert told == ([] if is_open_mpi else [True])


def test_the_capture_says_that_the_component_could_not_be_loaded(tmp_path):
    # Open MPI takes this word for false, and we for a reason not to risk it.
    run([*mpirun(2), *under_run(tmp_path, "cma"), *program("send_modes")], ROOT,
        env={"OMPI_MCA_mca_base_component_disable_dlopen": "false"})
    transport = report(tmp_path)["transport"]
    assert (transport["verdict"], transport["cause"]) == ("unused", "no_engine")
    assert transport["shortfall"].endswith("messages take MPI's own path.")


def test_an_unknown_transport_is_refused(tmp_path):
    result = run([*under_run(tmp_path, "knem"), "true"], ROOT, check=False)
    assert result.returncode == 2
    assert "--transport must be auto, kmod, cma or native" in result.stderr


@open_mpi
def test_openfoam_writes_the_same_bytes(tmp_path):
    plain = slab(tmp_path / "plain" / "case", side=100, steps=2)
    before = checks.files_of(plain)
    case = plain.copy(tmp_path / "case")
    plain.solve()
    result = case.solve(wrapper=under_run(tmp_path / "captures", "cma"))
    assert checks.warnings(result) == []
    checks.assert_same_files(case, plain, before)
    # Each step sends a halo of 100 x 100 scalars many times.
    assert report(tmp_path / "captures")["transport"]["engines"][2]["bytes"] > 100 * 80_000
