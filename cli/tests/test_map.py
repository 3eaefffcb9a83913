"""foamscope map on graphs and generated captures, against figures worked out here."""

import itertools
import re
import shlex
from collections import Counter

import pytest

from captures import UNTRACED, generated
from harness.programs import report
from mapped import (files_of, mapped, printed, refusal, said, save_graph, save_hwloc, seats,
                    shuffled_grid)

EDGES = shuffled_grid(6, 4)
GRAPH = ("--graph", "grid.graph")
TREE = ("--hierarchy", "2:3:4", "--distances", "1:7:50")


@pytest.fixture
def folder(tmp_path):
    save_graph(tmp_path / "grid.graph", 24, EDGES)
    save_hwloc(tmp_path / "big.xml", [[[core, core + 8] for core in range(first, 8, 2)]
                                      for first in (0, 1)])
    save_hwloc(tmp_path / "small.xml", [[[0], [1], [2], [3]]])
    (tmp_path / "hosts").write_text("a slots=12\nb slots=8\nc slots=4\nd slots=6\n")
    (tmp_path / "topology.conf").write_text(
        "SwitchName=s0 Nodes=a,c\nSwitchName=s1 Nodes=b,d\nSwitchName=top Switches=s[0-1]\n")
    return tmp_path


def cost_of(places, distance):
    return sum(weight * distance(places[one], places[other])
               for (one, other), weight in EDGES.items())


def level_between(one, other, widths=(2, 6, 24)):
    return next(level for level, width in enumerate(widths) if one // width == other // width)


def check_measures(found, placement):
    distances = (1, 7, 50)
    cut, links, lengths = [0, 0, 0], Counter(), []
    for ends, weight in EDGES.items():
        slots = [placement[end] for end in ends]
        top = level_between(*slots)
        cut[top] += weight
        lengths.append(distances[top])
        for level, slot in itertools.product(range(top + 1), slots):
            links[level, slot // (1, 2, 6)[level]] += weight * distances[level]
    assert sorted(placement) == list(range(24))
    assert found["cut"] == cut
    assert found["cost"] == sum(weight * distance for weight, distance in zip(cut, distances))
    assert found["mean_dilation"] == pytest.approx(sum(lengths) / len(lengths))
    assert (found["max_dilation"], found["load_balance"]) == (max(lengths), 1)
    assert found["congestion"] == max(links.values())


def test_a_hierarchy_gives_a_placement_with_its_measures_and_no_file(folder):
    before = files_of(folder)
    result = mapped(folder, *GRAPH, *TREE)
    check_measures(result, result["placement"])
    check_measures(result["present"], range(24))
    assert result["cost"] < 0.6 * result["present"]["cost"]
    assert result["schema"] == 1
    assert result["saving"]["reason"] == "no-capture"
    assert [result[key] for key in ("ranks", "launcher", "compare")] == [None] * 3
    assert result["saving"]["time_s"] is None
    assert files_of(folder) == before

    text = said(folder, *GRAPH, *TREE)
    assert f"x distance) {result['present']['cost']:,.0f} {result['cost']:,.0f}" in text
    assert "cannot be known without a capture" in text


def test_the_comparison_has_what_each_strategy_gives_alone(folder):
    compared = mapped(folder, *GRAPH, *TREE, "--compare", "--seed", "5")["compare"]
    text = said(folder, *GRAPH, *TREE, "--compare", "--seed", "5")
    assert len(compared) >= 6
    for row in compared:
        alone = mapped(folder, *GRAPH, *TREE, "--strategy", row["strategy"].upper(), "--seed", "5",
                       "--threads", "1")
        check_measures(row, alone["placement"])
        assert f"{row['strategy']} {row['cost']:,.0f}" in text
    assert compared[-1]["cost"] == min(row["cost"] for row in compared)


def test_a_good_placement_is_kept_and_saves_nothing(tmp_path):
    save_graph(tmp_path / "pairs", 4, {(0, 1): 9, (1, 2): 1, (2, 3): 9})
    result = mapped(tmp_path, "--graph", "pairs", "--hierarchy", "2:2")
    assert (result["placement"], result["cost"]) == ([0, 1, 2, 3], 9 + 10 + 9)
    assert (result["saving"]["reason"], result["saving"]["time_s"]) == ("already-well-placed", 0)
    assert "Nothing: this placement costs more" in said(
        tmp_path, "--graph", "pairs", "--hierarchy", "2:2", "--strategy", "round-robin")


def hops(sides, wraps, one, other):
    total = 0
    for side in sides:
        apart = abs(one % side - other % side)
        total += min(apart, side - apart) if wraps else apart
        one, other = one // side, other // side
    return total


@pytest.mark.parametrize("flags, distance", [
    ("--mesh 6x4", lambda a, b: hops((6, 4), False, a, b)),
    ("--torus 4:3:2 --distances 3", lambda a, b: 3 * hops((4, 3, 2), True, a, b)),
    ("--mesh 3x2 --cores 4", lambda a, b: hops((3, 2), False, a // 4, b // 4)),
    ("--torus 4 --hierarchy 2:3 --distances 1:5",
     lambda a, b: 50 * hops((4,), True, a // 6, b // 6) or (1, 5)[a // 2 != b // 2]),
    ("--cores 5", lambda a, b: (1, 100)[a // 5 != b // 5]),
    ("--hierarchy 4:3:4", lambda a, b: 10 ** level_between(a, b, (4, 12, 48))),
])
def test_the_cost_on_each_shape(folder, flags, distance):
    result = mapped(folder, *GRAPH, *flags.split(), "--effort", "quick")
    assert len(set(result["placement"])) == 24
    assert result["cost"] == cost_of(result["placement"], distance)
    assert result["cost"] < result["present"]["cost"] == cost_of(range(24), distance)


def test_a_machine_graph_has_switches_slots_and_named_hosts(folder):
    legs = {"x": 1, "y": 2, "z": 5}
    save_graph(folder / "star", 4, {(1, 0): 1, (1, 2): 2, (1, 3): 5}, loads=[10, 0, 8, 7])
    result = mapped(folder, *GRAPH, "--machine-graph", "star", "--nodes", "x,y,z", "--dry-run")
    hosts = [host for host, _ in seats(result)]
    assert hosts == [("x" * 10 + "y" * 8 + "z" * 7)[slot] for slot in result["placement"]]
    assert result["cost"] == cost_of(hosts, lambda a, b: 0 if a == b else legs[a] + legs[b])


def test_unequal_hosts_under_switches(folder):
    result = mapped(folder, *GRAPH, "--hostfile", "hosts", "--topology", "topology.conf",
                    "--distances", "2:30:400", "--dry-run")
    leaves = [(host, core) for host, slots in (("a", 12), ("c", 4), ("b", 8), ("d", 6))
              for core in range(slots)]
    assert seats(result) == [leaves[slot] for slot in result["placement"]]
    assert result["cost"] == cost_of(
        seats(result), lambda a, b: 2 if a[0] == b[0] else 30 if (a[0] in "ac") == (b[0] in "ac")
        else 400)
    assert [leaves[slot][0] for slot in result["present"]["placement"]] == \
        list("a" * 12 + "b" * 8 + "c" * 4)
    assert not (folder / result["files"][0]).exists()


def test_hwloc_for_all_hosts_and_for_some(folder):
    result = mapped(folder, *GRAPH, "--nodes", "n[1-4]", "--hwloc", "big.xml", "--hwloc",
                    "n[3-4]=small.xml", "--distances", "1:3:20", "--dry-run")
    big = [[cpu, cpu + 8] for cpu in (0, 2, 4, 6, 1, 3, 5, 7)]
    for rank in result["ranks"]:
        assert rank["cpus"] == (big[rank["core"]] if rank["host"] < "n3" else [rank["core"]])
    assert len(set(seats(result))) == 24
    assert result["cost"] == cost_of(
        seats(result), lambda a, b: 20 if a[0] != b[0] else 3 if a[1] // 4 != b[1] // 4 else 1)


@pytest.mark.parametrize("flags, sizes", [
    ("--nodes n[1-3] --cores 10(x2),4", {"n1": 10, "n2": 10, "n3": 4}),
    ("--nodes n[1-3]", {"n1": 8, "n2": 8, "n3": 8}),
    ("--nodes n[1-3] --hierarchy 4:2:3", {"n1": 8, "n2": 8, "n3": 8}),
    ("--nodes a,b --hierarchy 4:4:2 --cores 16,8", {"a": 16, "b": 8}),
    ("--topology topology.conf --cores 6", {"a": 6, "b": 6, "c": 6, "d": 6}),
    ("--nodes a,b --mesh 3 --hierarchy 6:2", {"a": 12, "b": 12}),
])
def test_flags_combine(folder, flags, sizes):
    result = mapped(folder, *GRAPH, *flags.split(), "--launcher", "openmpi4")
    assert sorted(seats(result)) == [(host, core) for host in sizes for core in range(sizes[host])]


def test_more_ranks_than_slots_are_balanced_by_load(folder):
    loads = [6] * 4 + [1] * 20
    save_graph(folder / "loaded", 24, EDGES, loads)
    result = mapped(folder, "--graph", "loaded", "--hierarchy", "2:2")
    taken = Counter()
    for load, slot in zip(loads, result["placement"]):
        taken[slot] += load
    assert result["load_balance"] == pytest.approx(11 / max(taken.values()))
    assert result["load_balance"] > 0.9 > 0.5 > result["present"]["load_balance"]


@pytest.fixture(scope="module")
def slow_run(tmp_path_factory):
    """4 x 4 x 4 ranks, of which each host has a flat 4 x 2 where a cube would be better."""
    return generated(tmp_path_factory.mktemp("slow"), ranks=64, ranks_per_host=8, cores_per_host=12,
                     steps=6, trace_interval=2, iterations=5, bandwidth=0.002)


@pytest.mark.parametrize("weight", ["bytes", "messages"])
def test_a_capture_gives_the_traffic_the_machine_and_the_saving(tmp_path, slow_run, weight):
    ranks = report(slow_run)["ranks"]
    result = mapped(tmp_path, slow_run, "--by", weight)

    def between(hosts):
        return sum(peer[weight] for rank in ranks for peer in rank["peers"]
                   if hosts[rank["rank"]] != hosts[peer["rank"]])

    before, after = [rank["host"] for rank in ranks], [host for host, _ in seats(result)]
    assert result["present"]["source"] == "capture"
    assert result["present"]["cut"][-1] == between(before) > between(after) == result["cut"][-1]
    assert result["machine"]["slots"] == 64
    assert Counter(after) == Counter(before)
    saving = result["saving"]
    assert 0 < saving["time_s"] < saving["between_hosts_s"] < saving["run_s"]
    assert result["commands"] == ["mpirun -n 64 --rankfile foamScope.rankfile simpleFoam -parallel"]


def test_a_capture_on_other_machines(tmp_path, slow_run):
    own = mapped(tmp_path, slow_run, "--by", "time", "--dry-run")
    assert "An estimated" in own["saving"]["summary"]
    whole = mapped(tmp_path, slow_run, "--by", "time", "--dry-run", "--all-cores")
    assert (whole["machine"]["slots"], whole["present"]["source"]) == (96, "capture")
    assert whole["present"]["cut"][-1] == pytest.approx(own["present"]["cut"][-1])

    backwards = ",".join(reversed(own["machine"]["hosts"]))
    turned = mapped(tmp_path, slow_run, "--dry-run", "--nodes", backwards, "--hierarchy", "8:8")
    assert turned["present"]["placement"] == [(7 - rank // 8) * 8 + rank % 8 for rank in range(64)]

    for flags in (("--hierarchy", "16:4"), ("--nodes", "x,y", "--cores", "32", "--dry-run")):
        other = mapped(tmp_path, slow_run, *flags)
        assert other["present"]["placement"] == list(range(64))
        assert (other["saving"]["reason"], other["saving"]["time_s"]) == ("other-machine", None)


def test_fewer_bytes_on_a_fast_network_save_nothing(tmp_path):
    capture = generated(tmp_path, ranks=64, ranks_per_host=8, steps=4, trace_interval=2,
                        iterations=5, bandwidth=1000, latency=0)
    result = mapped(tmp_path, capture)
    assert result["cut"][-1] < result["present"]["cut"][-1]
    assert (result["saving"]["reason"], result["saving"]["time_s"]) == ("negligible", 0)


def test_one_host_saves_nothing(tmp_path):
    assert "Nothing: all ranks are on one host" in said(tmp_path, UNTRACED)


@pytest.mark.parametrize("flags, words", [
    ("", "no capture is here"),
    ("nowhere", "nowhere: no such file"),
    ("--by faces", "needs a decomposed case"),
    ("--by weight", "expected bytes, messages, time or faces"),
    ("--graph nowhere --hierarchy 2", "nowhere"),
    ("G", "the machine must be given"),
    ("G --by bytes", "excludes"),
    ("G --hierarchy 2:0", '--hierarchy "2:0": expected whole numbers'),
    ("G --hierarchy 1024:1024:2", '--hierarchy "1024:1024:2": a hierarchy has 1 to'),
    ("G --hierarchy 2:2 --distances 1", "needs 2 distances"),
    ("G --hierarchy 2:2 --distances 1:nan", "expected numbers"),
    ("G --hostfile hosts --distances 1:2:3", "needs 2 distances, for host and machine"),
    ("G --hierarchy 2:4 --nodes a,b,c", "can be 1, 4 or 8 hosts, not 3"),
    ("G --hierarchy 2:4 --hostfile hosts", "gives a host 2 slots, but host a has 12"),
    ("G --hierarchy 2:2 --hwloc big.xml", "excludes"),
    ("G --mesh 2x2 --torus 2x2", "excludes"),
    ("G --mesh 3 --hostfile hosts", "the mesh has room for 3 hosts, not 4"),
    ("G --nodes a,b --cores 1,2,3", "that counts 3 hosts, and the machine has 2"),
    ("G --nodes a,b --cores 1000000", "at most 1048576 slots"),
    ("G --nodes a,b --hwloc c=big.xml", "c is not one of the machine's hosts"),
    ("G --nodes a,z --topology topology.conf", "does not list the host z"),
    ("G --all-cores", "needs a capture"),
    ("G --cores 4 --strategy best", "expected linear"),
    ("G --cores 4 --effort most", "expected quick, normal or thorough"),
    ("G --cores 4 --seed=-1", "expected a whole number"),
    ("G --cores 4 --launcher pbs", "expected openmpi4"),
    ("G --cores 4 --launcher slurm", "needs the hosts' names"),
    ("G --hostfile hosts -o hosts", "it exists"),
    ("G --hostfile hosts -o no/such/file", "cannot write no/such/file"),
    ("G --hostfile hosts --launcher openmpi5 -o a:b", 'takes no ":"'),
    ("G --hostfile hosts --renumber new", "no capture is here"),
])
def test_bad_usage_is_named_and_writes_nothing(folder, flags, words):
    before = files_of(folder)
    assert words in refusal(folder, *flags.replace("G", " ".join(GRAPH)).split())
    assert files_of(folder) == before


def test_the_example_of_the_help_runs(folder):
    text = printed(folder, "--help")
    example = shlex.split(re.search(r"foamscope map (--graph .*)", text)[1])
    result = mapped(folder, *example)
    assert result["machine"]["slots"] == 4096
    assert all(row["strategy"] in text for row in result["compare"])


def test_a_count_of_hardware_threads_leaves_no_core_idle(tmp_path):
    save_graph(tmp_path / "grid", 4, shuffled_grid(2, 2))
    save_hwloc(tmp_path / "host.xml", [[(0, 2), (1, 3)]])
    (tmp_path / "hosts").write_text("a slots=4\nb slots=4\n")
    result = mapped(tmp_path, "--graph", "grid", "--hostfile", "hosts", "--hwloc", "host.xml")
    assert sorted(seats(result)) == [("a", 0), ("a", 1), ("b", 0), ("b", 1)]
