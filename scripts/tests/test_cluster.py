"""The emulated hosts, with the stack's real mpirun."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

from harness.cluster import TOPOLOGY, cluster
from harness.programs import ROOT, run

SCRIPT = ROOT / "scripts/test-cluster"
PAYLOAD = 1_000_000
SENDER = """
#include <mpi.h>
#include <stdio.h>
static char data[%d];
int main(void) {
    int rank;
    MPI_Init(0, 0);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    double start = MPI_Wtime();
    MPI_Barrier(MPI_COMM_WORLD);
    if (rank == 0) {
        MPI_Send(data, sizeof data, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
    } else {
        MPI_Recv(data, sizeof data, MPI_BYTE, 0, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        printf("%%f", MPI_Wtime() - start);
    }
    return MPI_Finalize();
}
""" % PAYLOAD


@pytest.fixture(scope="module")
def hosts():
    with cluster("2,1/1", rate_mbit=200, site_rate_mbit=40) as started:
        yield started


@pytest.fixture(scope="module")
def sender(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sender")
    (folder / "sender.c").write_text(SENDER)
    run(["mpicc", "sender.c", "-o", "sender"], folder)
    return folder / "sender"


def test_ranks_fill_the_slots_of_hosts_with_names_and_memory_of_their_own(hosts, tmp_path):
    where = 'touch "/dev/shm/of-$(hostname)"; echo $OMPI_COMM_WORLD_RANK$PMI_RANK /dev/shm/of-*'
    lines = hosts.run(["mpirun", "-n", "4", "sh", "-c", where], tmp_path).stdout.splitlines()
    assert sorted(lines) == [f"{rank} /dev/shm/of-node{host}" for rank, host in enumerate("0012")]
    assert hosts.run(["cat", TOPOLOGY], tmp_path).stdout == (
        "SwitchName=site0 Nodes=node0,node1\nSwitchName=site1 Nodes=node2\n"
        "SwitchName=top Switches=site0,site1\n")


@pytest.mark.parametrize("pair, senders, receivers, rate_mbit", [
    ("node0,node0", [], [], float("inf")),
    ("node1,node0", ["node1"], ["node0"], 200),
    ("node2,node1", ["node2", "site1"], ["node1", "site0"], 40),
])
def test_a_message_takes_the_links_on_its_way_and_no_others(
        hosts, sender, pair, senders, receivers, rate_mbit):
    before = hosts.link_bytes()
    seconds = float(hosts.run(["mpirun", "-n", "2", "-host", pair, sender], ROOT).stdout)
    counts = hosts.link_bytes(since=before)
    assert sorted(counts) == ["node0", "node1", "node2", "site0", "site1"]
    for link, count in counts.items():
        assert count.sent / PAYLOAD == pytest.approx(link in senders, abs=0.1)
        assert count.received / PAYLOAD == pytest.approx(link in receivers, abs=0.1)
    assert seconds >= PAYLOAD * 8e-6 / rate_mbit  # A busy machine only makes it longer.


@pytest.mark.many_ranks  # Which leaves Hydra out: it gives each rank a session.
def test_all_hosts_ranks_are_in_one_session_where_they_can_yield_to_each_other(hosts):
    sessions = hosts.run(["mpirun", "-n", "4", "cut", "-d ", "-f6", "/proc/self/stat"], ROOT).stdout
    assert len(sessions.split()) == 4 and len(set(sessions.split())) == 1


def test_no_route_leads_out(hosts):
    routes = hosts.run(["on-host", "node0", "ip route"], ROOT).stdout.splitlines()
    assert [route.split()[0] for route in routes] == ["10.0.1.0/24", "10.0.2.0/24"]


def processes_in(namespace):
    found = []
    for link in Path("/proc").glob("[0-9]*/ns/pid"):
        try:
            if os.readlink(link) == namespace and os.readlink(link.with_name("net")):
                found.append(link)
        except OSError:
            pass  # It has just ended, or is another user's.
    return found


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_nothing_is_left_after_a_kill(how):
    def surroundings():
        return (sorted(os.listdir("/sys/class/net")), Path("/proc/self/mounts").read_text(),
                Path("/etc/hosts").read_text(), os.uname().nodename)

    before = surroundings()
    rank = "readlink /proc/self/ns/pid; exec sleep 100"
    with subprocess.Popen([SCRIPT, "--", "mpirun", "-n", "1", "sh", "-c", rank], text=True,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as job:
        namespace = job.stdout.readline().strip()
        held = os.open(processes_in(namespace)[0], os.O_RDONLY)  # Lest another gets its number.
        assert len(processes_in(namespace)) >= 5 and surroundings() == before
        job.send_signal(how)
    deadline = time.monotonic() + 30
    while processes_in(namespace) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert processes_in(namespace) == [] and surroundings() == before
    os.close(held)


@pytest.mark.parametrize("arguments, status, words", [
    (["--", "sh", "-c", "exit 7"], 7, ""),
    (["--", "no-such-program"], 2, "no-such-program"),
    (["--", "on-host", "node2", "true"], 255, "no host 'node2'"),
    (["--slots", "2,0", "--", "true"], 2, "'2,0' is not like"),
    (["--rate", "nan", "--", "true"], 2, "'nan' is neither"),
])
def test_the_status_is_the_commands_and_mistakes_are_named(arguments, status, words):
    result = run([SCRIPT, *arguments], ROOT, check=False)
    assert result.returncode == status and words in result.stderr
