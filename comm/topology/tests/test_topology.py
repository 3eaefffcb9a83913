"""Where ranks are found to be, on real MPI with named hosts and hwloc's synthetic hardware."""

import pytest

from harness.hosts import for_each_rank, on_named_hosts
from harness.programs import built, mpirun, run

pytestmark = pytest.mark.many_ranks


def survey(folder, ranks, wrapper, files, env):
    """For each file: each rank's levels, and the warnings."""
    run([*mpirun(ranks), *wrapper, built("testing/where_ranks"), *files], folder, env=env)
    texts = [(folder / f"where.{rank}").read_text().splitlines() for rank in range(ranks)]
    surveys = [[line.split("|") for line in lines] for lines in zip(*texts)]
    return [([levels.split(",")[:-1] for levels, _ in rows],
             [warning for _, warning in rows if warning]) for rows in surveys]


def test_levels_from_bindings_hosts_and_switches(tmp_path):
    (tmp_path / "good.conf").write_text(
        "SwitchName=a Nodes=node[0-1]\nSwitchName=b Nodes=node2\nSwitchName=top Switches=a,b\n")
    (tmp_path / "short.conf").write_text("SwitchName=a Nodes=node[0-1]\n")
    (tmp_path / "bad.conf").write_text("SwitchName=a Nodes=node[0-2]\nSwitchName=b Nodes=x[3-\n")
    bindings = ["0", "1", "2", "4", "0 1 2 3", "0 1 2 3 4 5 6 7", "0", "0"]
    plain, switched, *refused = survey(
        tmp_path, 8, on_named_hosts("rank < 6 ? 0 : rank - 5"),
        ["", "good.conf", "short.conf", "bad.conf", "absent.conf"],
        {f"CPUS_{rank}": cpus for rank, cpus in enumerate(bindings)})
    assert plain[1] == switched[1] == []
    assert plain[0][0] == "- cache socket host socket host machine machine".split()
    assert plain[0][5] == "host host host host host - machine machine".split()
    assert switched[0][0] == [*plain[0][0][:6], "switch", "switch 2"]
    assert switched[0] == [list(column) for column in zip(*switched[0])]
    causes = ["node2", "bad.conf, line 2", "absent.conf"]
    for (levels, (warning,)), says in zip(refused, causes, strict=True):
        assert levels == plain[0] and says in warning


def test_the_binding_is_the_systems(tmp_path):
    """The two ranks on processor 0 share a cache, and one that may be on either socket cannot."""
    bind = for_each_rank('exec taskset -c 0 "$@"')
    ((levels, _),) = survey(tmp_path, 3, bind, [""], {"CPUS_1": "0 7"})
    assert levels[0][1] == "host" and levels[0][2] != "host"
