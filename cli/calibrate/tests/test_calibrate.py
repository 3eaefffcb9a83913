"""foamscope calibrate, on real MPI. No test depends on this machine's speed."""

import json
import os
from pathlib import Path

import pytest

from harness.cluster import TOPOLOGY, cluster
from harness.programs import mpirun, run

CALIBRATE = ["foamscope", "calibrate"]


def test_without_a_launcher_threads_measure_the_memory(tmp_path):
    cpu = min(os.sched_getaffinity(0))
    said = run(["taskset", "-c", str(cpu), *CALIBRATE], tmp_path).stdout
    machine = json.loads((tmp_path / "machine.json").read_text())
    (rate,) = machine["memory"]
    assert rate["ranks"] == 1 and f"{rate['bytes_per_s'] / 1e9:.1f} GB/s" in said
    assert machine["links"] == [] and "mpirun" in said
    assert machine["host"] == os.uname().nodename and not machine["oversubscribed"]
    assert (machine["cpu_model"] or "") in Path("/proc/cpuinfo").read_text()


@pytest.mark.many_ranks
def test_each_level_of_a_cluster_shows_its_rate_and_crowding_is_labelled(tmp_path):
    cpu = min(os.sched_getaffinity(0))
    with cluster("2,1/1", rate_mbit=40, site_rate_mbit=8) as hosts:
        said = hosts.run([*mpirun(4), "taskset", "-c", str(cpu), *CALIBRATE, "--json",
                          "--topology", TOPOLOGY], tmp_path).stdout
    machine = json.loads(said)
    assert machine == json.loads((tmp_path / "machine.json").read_text())
    assert [link["hosts"] for link in machine["links"]] == [1, 2, 3]
    # A busy machine can only lower a rate. An idle link passes a burst at once.
    for link, mbit in zip(machine["links"][1:], (40, 8)):
        assert 0.05 < link["bytes_per_s"] / (mbit * 1e6 / 8) < 1.5
    assert machine["oversubscribed"] and "2 ranks shared 1 core" in " ".join(machine["notes"])
    assert [rate["ranks"] for rate in machine["memory"]] == [1]


@pytest.mark.parametrize("flag", ["--output", "--topology"])
def test_a_bad_path_is_named_once_and_nothing_is_written(tmp_path, flag):
    result = run([*mpirun(2), *CALIBRATE, flag, "no/such"], tmp_path, check=False)
    assert result.returncode == 2 and result.stderr.count("no/such") == 1
    assert list(tmp_path.iterdir()) == []
