"""The trees against native MPI. The checks themselves are in program/."""

import json
import re

import pytest

from harness.cluster import cluster
from harness.programs import ROOT, built, mpirun, run

HEADER = (ROOT / "comm/collectives/tests/program/checks.h").read_text()
CHECKS = [name for name in re.findall(r"^void (\w+)\(\);", HEADER, re.MULTILINE)
          if name not in ("other_worlds", "threads")]
MIB = 1 << 20


def passed(command, *names, runner=run):
    result = runner([*command, built("testing/collective_checks"), *names], ROOT, timeout_s=600)
    failures = dict(re.findall(r"^(\w+) (\d+) failures", result.stdout, re.MULTILINE))
    assert failures == dict.fromkeys(names, "0"), result.stderr
    return result.stdout


def test_two_ranks_get_what_native_mpi_gives():
    passed(mpirun(2), *CHECKS)
    passed(mpirun(2), "threads")  # Alone, since it asks MPI for another thread level.


@pytest.mark.many_ranks
def test_up_to_sixteen_ranks_get_what_native_mpi_gives_and_the_same_bits_in_each_run():
    first = passed(mpirun(16), *(name for name in CHECKS if name != "many_communicators"))
    second = passed(mpirun(16), "same_bits", "threads")
    assert re.search("digest .*", first)[0] == re.search("digest .*", second)[0]


@pytest.mark.many_ranks
def test_a_communicator_with_a_spawned_process_stays_native():
    passed(mpirun(2), "other_worlds")


@pytest.mark.many_ranks
class TestOnEmulatedHosts:
    SLOTS = {"node0": 3, "node1": 1, "node2": 2, "node3": 1, "node4": 1}
    SITES = {"site0": 4, "site1": 3, "site2": 1}
    CYCLIC = [*mpirun(8), "--map-by", "node"]

    @pytest.fixture(scope="class")
    def hosts(self):
        with cluster("3,1/2,1/1", rate_mbit=0, site_rate_mbit=0) as made:
            yield made

    def copies_received(self, hosts, mode):
        """By each host and site, in a broadcast of 1 MiB from each root."""
        before = hosts.link_bytes()
        out = hosts.run([*self.CYCLIC, built("testing/collective_times"), "0", mode,
                         f"bcast:{MIB}"], ROOT).stdout
        assert json.loads(out)["tree_calls"] == 8
        return {name: link.received / MIB for name, link in hosts.link_bytes(before).items()}

    def test_a_broadcast_crosses_each_link_once(self, hosts):
        copies = self.copies_received(hosts, "tree")
        for name, own_roots in {**self.SLOTS, **self.SITES}.items():
            # Headers and acknowledgements add less than one more copy.
            assert int(copies[name]) == 8 - own_roots, copies

    def test_a_tree_that_ignores_the_machine_does_not(self, hosts):
        assert self.copies_received(hosts, "binomial")["site0"] > 8

    def test_results_hold_over_a_network(self, hosts):
        passed(self.CYCLIC, "derived_types", "predefined_operators", "wildcards", "progress",
               runner=hosts.run)
