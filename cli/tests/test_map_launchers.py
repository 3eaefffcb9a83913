"""The launchers' files. That of this MPI is run for real; the others are read as their manuals say.

Alltest runs this on Open MPI and on MPICH.
"""

import os
import re
import shlex
from collections import Counter

import pytest

from captures import generated, rename
from harness.cluster import cluster
from harness.programs import report, run
from mapped import (commands_in, mapped, printed, refusal, said, save_graph, save_hwloc, seats,
                    shuffled_grid)

# So little that even ranks which spin can share a core.
PAIRS = """
#include <mpi.h>
int main(int argc, char** argv) {
    static char data[1000];
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Sendrecv(data, 500, MPI_CHAR, 3 - rank, 0, data + 500, 500, MPI_CHAR, 3 - rank, 0,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    return MPI_Finalize();
}
"""
MACHINE = ("--graph", "grid", "--hwloc", "node.xml", "--effort", "quick")


def cpus_in(text):
    spans = [[int(end) for end in span.split("-")] for span in text.split(",")]
    return [cpu for span in spans for cpu in range(span[0], span[-1] + 1)]


def test_each_rank_lands_where_the_printed_command_sends_it(tmp_path):
    (tmp_path / "pairs.c").write_text(PAIRS)
    run(["mpicc", "-o", "pairs", "pairs.c"], tmp_path)
    # The hosts' cores differ, so that no one list of them would do for both.
    low, *_, high = sorted(os.sched_getaffinity(0)) * 2
    (tmp_path / "bind").write_text(
        f"case $OMPI_COMM_WORLD_RANK$PMI_RANK in 2) cpu={low} ;; *) cpu={high} ;; esac\n"
        'exec taskset -c $cpu "$@"\n')
    program = ["foamscope", "run", "-o", "captures", "--", "./pairs"]
    with cluster("2,2") as hosts:
        hosts.run(["mpirun", "-n", "4", "sh", "bind", *program], tmp_path, timeout_s=40)
        before = report(tmp_path / "captures")["ranks"]
        sent = mapped(tmp_path, "captures")["ranks"]
        command, = commands_in(printed(tmp_path, "captures", "-o", "it's here", "--", *program))
        # The command must find its hosts without the cluster's own hostfile.
        hosts.run(["env", "-u", "OMPI_MCA_orte_default_hostfile", "sh", "-c", command], tmp_path,
                  timeout_s=40)
    after = report(tmp_path / "captures")["ranks"]

    assert [rank["host"] for rank in before] == ["node0", "node0", "node1", "node1"]
    assert after[0]["host"] == after[3]["host"] != after[1]["host"] == after[2]["host"]
    assert [(rank["host"], cpus_in(rank["cpus"])) for rank in after] == \
        [(rank["host"], rank["cpus"]) for rank in sent]
    assert mapped(tmp_path, "captures")["cut"][-1] == 0


@pytest.fixture
def folder(tmp_path):
    save_graph(tmp_path / "grid", 12, shuffled_grid(4, 3))
    save_hwloc(tmp_path / "node.xml", [[[0, 4], [2, 6]], [[1, 5], [3, 7]]])
    (tmp_path / "uneven").write_text("n10 slots=4\nn9 slots=3\nn2 slots=5\n")
    (tmp_path / "even").write_text("n10\nn9\nn2\n")
    # Stands in for taskset, whose CPUs this computer need not have.
    (tmp_path / "taskset").write_text('#!/bin/sh\necho "$@"\n')
    (tmp_path / "taskset").chmod(0o755)
    return tmp_path


def launch(folder, launcher, *flags):
    """The result, its command's words, and each rank's host and CPUs."""
    result = mapped(folder, *flags, "--launcher", launcher, "--", "./app", "a b")
    command, = result["commands"]
    words = run(["bash", "-c", f"printf '%s\\0' {command}"], folder).stdout.split("\0")[:-1]
    assert words[-2:] == ["./app", "a b"]
    return result, words[:-2], [(rank["host"], rank["cpus"]) for rank in result["ranks"]]


def lines_in(folder, name):
    return (folder / name).read_text().splitlines()


def bound_by(folder, script, task):
    said = run(["sh", script, "./app"], folder,
               env={"SLURM_PROCID": str(task), "PATH": f"{folder}:{os.environ['PATH']}"}).stdout
    return cpus_in(re.fullmatch(r"-c (\S+) ./app\n", said)[1])


@pytest.mark.parametrize("launcher, hosts, flags", [
    ("openmpi4", "even", "--rankfile foamScope.rankfile"),
    ("openmpi5", "even", "--map-by rankfile:file=foamScope.rankfile"),
    ("openmpi5", "uneven", "--map-by rankfile:file=foamScope.rankfile:oversubscribe "
                           "--bind-to core:overload-allowed --mca mpi_yield_when_idle 1"),
])
def test_open_mpi(folder, launcher, hosts, flags):
    result, words, _ = launch(folder, launcher, *MACHINE, "--hostfile", hosts)
    if launcher == "openmpi5":
        flags = "--hostfile foamScope.rankfile.hosts " + flags
        counts = Counter(host for host, _ in seats(result))
        assert lines_in(folder, "foamScope.rankfile.hosts") == [
            f"{host} slots={count}" for host, count in counts.items()]
    assert words == ["mpirun", "-n", "12", *flags.split()]
    assert lines_in(folder, "foamScope.rankfile") == [
        f"rank {rank}={host} slot={core}" for rank, (host, core) in enumerate(seats(result))]


def test_a_shape_gives_open_mpi_relative_hosts(folder):
    result = mapped(folder, "--graph", "grid", "--hierarchy", "2:2:3", "--launcher", "openmpi4")
    assert lines_in(folder, "foamScope.rankfile") == [
        f"rank {rank}=+n{slot // 4} slot={slot % 4}"
        for rank, slot in enumerate(result["placement"])]
    printed(folder, *MACHINE, "--launcher", "openmpi4", "-o", "one")
    assert all("=localhost " in line for line in lines_in(folder, "one"))


def test_hydra(folder):
    result, words, sent = launch(folder, "hydra", *MACHINE, "--hostfile", "uneven")
    assert words == ["mpirun", "-n", "12", "-f", "foamScope.machinefile"]
    names, ranks = [], []
    for line in lines_in(folder, words[-1]):
        name, count, binding = re.fullmatch(r"(\w+):(\d+) binding=user:(\S+)", line).groups()
        assert len(binding.split(",")) == int(count)
        names.append(name)
        ranks += [(name, cpus_in(cpus.replace("+", ","))) for cpus in binding.split(",")]
    assert ranks == sent
    # Hydra joins such lines, and then refuses their two bindings.
    assert all(one != other for one, other in zip(names, names[1:]))
    assert any("shared memory" in note for note in result["notes"])
    in_order = mapped(folder, *MACHINE, "--hostfile", "uneven", "--launcher", "hydra",
                      "--strategy", "linear")
    assert not any("shared memory" in note for note in in_order["notes"])


def test_slurm(folder):
    _, words, sent = launch(folder, "slurm", *MACHINE, "--hostfile", "uneven")
    assert words[:-1] == ["SLURM_HOSTFILE=foamScope.hostfile", "srun", "--ntasks=12",
                          "--distribution=arbitrary", "--overcommit", "--cpu-bind=none", "sh"]
    assert [(host, bound_by(folder, words[-1], task))
            for task, host in enumerate(lines_in(folder, "foamScope.hostfile"))] == sent


@pytest.mark.parametrize("hosts", ["even", "uneven"])
def test_cray(folder, hosts):
    _, words, sent = launch(folder, "cray", *MACHINE, "--hostfile", hosts)
    flags = dict(word.split("=") for word in words if "=" in word)
    assert flags["MPICH_RANK_REORDER_METHOD"] == "3"
    if hosts == "even":
        assert flags["--distribution"] == "block"
        nodes = [node for node in lines_in(folder, flags["--nodelist"])
                 for _ in range(int(flags["--ntasks-per-node"]))]
    else:
        nodes = lines_in(folder, flags["SLURM_HOSTFILE"])
    assert nodes == sorted(nodes, key=lambda name: int(name[1:]))
    order = [int(rank) for rank in ",".join(lines_in(folder, "MPICH_RANK_ORDER")).split(",")]
    assert sorted(order) == list(range(12))
    assert [(node, bound_by(folder, words[-1], task)) for task, node in enumerate(nodes)] == \
        [sent[rank] for rank in order]


def test_no_file_is_replaced_unless_forced(folder):
    flags = (*MACHINE, "--hostfile", "even", "--launcher", "openmpi4")
    (folder / "foamScope.rankfile").write_text("mine")
    for _ in range(2):
        assert mapped(folder, *flags)["files"] == ["foamScope.rankfile.1"]
    assert "add --force" in refusal(folder, *flags, "-o", "foamScope.rankfile")
    assert lines_in(folder, "foamScope.rankfile") == ["mine"]
    printed(folder, *flags, "-o", "foamScope.rankfile", "--force")
    assert lines_in(folder, "foamScope.rankfile") == lines_in(folder, "foamScope.rankfile.1")


def test_odd_file_names_stay_one_word(folder):
    name = "a 'b' $c\n;é"
    _, words, _ = launch(folder, "openmpi4", *MACHINE, "--hostfile", "even", "-o", name)
    assert words[-1] == name
    assert len(lines_in(folder, name)) == 12


@pytest.mark.parametrize("mpi, launcher", [
    (b"Open MPI v5.0.3", "openmpi5"),
    (b"MPICH Version: 4.3.2", "hydra"),
    (b"MPI VERSION : CRAY MPICH version 8.1.28.29 (ANL base 3.4a2)", "cray"),
])
def test_the_capture_names_the_launcher(tmp_path, mpi, launcher):
    capture = rename(generated(tmp_path, ranks=4, ranks_per_host=2, steps=2),
                     {b"Open MPI v4.1.4": mpi, b"simpleFoam": b"my solver"})
    result = mapped(tmp_path, capture)
    assert result["launcher"] == launcher
    assert shlex.split(result["commands"][0])[-2:] == ["my solver", "-parallel"]


def test_a_host_name_that_is_more_than_a_name_reaches_no_file(tmp_path):
    capture = generated(tmp_path, ranks=4, ranks_per_host=2, steps=2)
    rename(capture, {report(capture)["ranks"][0]["host"].encode(): b"a slot=0\nrank 9=b"})
    assert "No file is written: the host name" in said(tmp_path, capture)
    for launcher in ("openmpi4", "hydra", "slurm", "cray"):
        assert "cannot stand in a launcher's file" in refusal(
            tmp_path, capture, "--launcher", launcher)
    assert os.listdir(tmp_path) == ["capture"]
