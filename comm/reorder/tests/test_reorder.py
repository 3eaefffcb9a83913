"""foamscope run --reorder, held against the MPI standard's definition of each topology."""

import itertools
import json
import math
import random
import shutil
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import pytest

import checks
from harness.cluster import TOPOLOGY, cluster
from harness.hosts import for_each_rank, on_named_hosts
from harness.programs import ROOT, built, mpirun, report, run

pytestmark = pytest.mark.many_ranks

RANKS = 8
REORDER = ["foamscope", "run", "--reorder"]
UNWEIGHTED, WEIGHTS_EMPTY = "-1", "-2"


@dataclass
class Topology:
    kind: str
    vertices: int
    edges: list  # (from, to, weight), in the order that each vertex must report them.
    arguments: object  # From a rank in the parent to its arrays.
    weighted: bool = False
    halves: bool = False  # Made among the even and among the odd ranks, in reverse order.

    def parent(self, rank):
        """The split's colour, and the rank in it."""
        return (rank % 2, 3 - rank // 2) if self.halves else (-1, rank)


def grid(sides, periods, **more):
    points = list(itertools.product(*map(range, sides)))
    edges = []
    for point, axis, step in itertools.product(points, range(len(sides)), (-1, 1)):
        at = (point[axis] + step) % sides[axis] if periods[axis] else point[axis] + step
        if (other := (*point[:axis], at, *point[axis + 1:])) in points:
            edges.append((points.index(point), points.index(other), 1))
    return Topology("cart", math.prod(sides), edges, lambda _: [sides, periods], **more)


def graph(vertices, pairs):
    edges = sorted([(a, b, 1) for pair in pairs for a, b in (pair, pair[::-1])],
                   key=lambda edge: edge[0])
    ends = [sum(edge[0] <= vertex for edge in edges) for vertex in range(vertices)]
    return Topology("graph", vertices, edges, lambda _: [ends, [edge[1] for edge in edges]])


def weights_of(edges, weighted):
    return ([edge[2] for edge in edges] or WEIGHTS_EMPTY) if weighted else UNWEIGHTED


def adjacent(edges, weighted=True, halves=False):
    def arguments(rank):
        into, out = ([edge for edge in edges if edge[end] == rank] for end in (1, 0))
        return [[edge[0] for edge in into], weights_of(into, weighted),
                [edge[1] for edge in out], weights_of(out, weighted)]

    return Topology("adjacent", 4 if halves else RANKS, edges, arguments, weighted, halves)


def distributed(edges, weighted=True):
    """Three ranks name all the edges between them, whoever they belong to."""
    def arguments(rank):
        named = sorted(edges[rank // 3::3]) if rank % 3 == 0 else []
        degrees = Counter(edge[0] for edge in named)
        return [list(degrees), list(degrees.values()), [edge[1] for edge in named],
                weights_of(named, weighted)]

    return Topology("distributed", RANKS, edges, arguments, weighted)


def tangle(seed):
    """With an edge twice, a loop, a weight of 0, and a vertex that has no edge."""
    draw = random.Random(seed).randrange
    edges = [(draw(7), draw(7), draw(1, 50)) for _ in range(12)]
    return [*edges, edges[0], (3, 3, 9), (1, 6, 0)]


RING = [(rank, (rank + 1) % RANKS, 1) for rank in range(RANKS)]
# Only by their weights are the pairs (0, 1), (2, 3)... to be kept together.
PAIRS = [(a, b, 100 if a // 2 == b // 2 else 1)
         for a, b in itertools.permutations(range(RANKS), 2)]
# Each with its least weight between four hosts of two ranks.
KNOWN = [(grid([8], [0]), 6), (grid([1, 8, 1], [1, 1, 0]), 8), (grid([4, 2], [0, 1]), 12),
         (graph(8, [edge[:2] for edge in RING]), 8), (adjacent(RING, weighted=False), 4),
         (distributed(RING, weighted=False), 4), (adjacent(PAIRS), 48), (distributed(PAIRS), 48)]
MOVING = [grid([6], [1]), grid([4], [0], halves=True),
          graph(6, [(0, 1), (1, 0), (2, 2), (2, 3), (0, 5)]),
          adjacent([(0, 1, 5), (2, 3, 7), (1, 2, 1)], halves=True),
          *(make(tangle(seed)) for seed in range(3) for make in (adjacent, distributed))]
OTHERS = [grid([2, 2, 2], [1, 0, 1]), grid([], []), grid([1], [1]), graph(8, []), adjacent([])]
INVALID = [Topology(kind, 0, [], lambda _, arrays=arrays: arrays) for kind, arrays in [
    ("cart", [[3, 3], [0, 0]]), ("graph", [[0] * 9, []]),
    ("adjacent", [[0], [1], [RANKS], [1]]), ("distributed", [[0], [1], [-7], [1]])]]


def write_calls(folder, calls, ranks=RANKS):
    def text(array):
        return array if isinstance(array, str) else " ".join(map(str, [len(array), *array]))

    for rank in range(ranks):
        with open(folder / f"calls.{rank}", "w") as out:
            for topology, reorder in calls:
                colour, own = topology.parent(rank)
                print(topology.kind, colour, own, reorder, *map(text, topology.arguments(own)),
                      file=out)


def read_made(folder, ranks=RANKS):
    """For each call, each world rank's result."""
    return list(zip(*(map(json.loads, (folder / f"made.{rank}").read_text().splitlines())
                      for rank in range(ranks)), strict=True))


def assert_is_as_defined(topology, made):
    order = sorted if topology.kind == "distributed" else list
    members = {(topology.parent(rank)[0], result["rank"]): rank
               for rank, result in enumerate(made) if "rank" in result}
    assert sorted(members) == sorted(topology.parent(rank) for rank in range(RANKS)
                                     if topology.parent(rank)[1] < topology.vertices)
    for (colour, vertex), rank in members.items():
        result = made[rank]
        assert topology.parent(rank)[1] < topology.vertices
        assert result["heard"] == [members[colour, source] for source in result["in"]]
        sides = [("out", 0), ("in", 1)] if topology.kind not in ("cart", "graph") else [("out", 0)]
        for side, end in sides:
            edges = [edge for edge in topology.edges if edge[end] == vertex]
            assert order(result[side]) == order(edge[1 - end] for edge in edges)
            if topology.weighted:
                assert order(zip(result[side], result[f"{side}_weights"])) == order(
                    (edge[1 - end], edge[2]) for edge in edges)


def between(topology, made, group_of):
    """The weight of the edges whose ends lie in different groups of world ranks."""
    rank_of = {result["rank"]: rank for rank, result in enumerate(made) if "rank" in result}
    return sum(weight for a, b, weight in topology.edges
               if group_of(rank_of[a]) != group_of(rank_of[b]))


def moved(topology, made):
    return sum(result["rank"] != topology.parent(rank)[1]
               for rank, result in enumerate(made) if "rank" in result)


@pytest.fixture(scope="module")
def on_cluster(tmp_path_factory):
    """Each topology without and with reorder, on four hosts that take the ranks in turns."""
    folder = tmp_path_factory.mktemp("reorder")
    topologies = [*(topology for topology, _ in KNOWN), *MOVING, *OTHERS, *INVALID]
    write_calls(folder, list(itertools.product(topologies, (0, 1))))
    with cluster("2,2/2,2", rate_mbit=0, site_rate_mbit=0) as hosts:
        result = hosts.run([*mpirun(RANKS), "--map-by", "node", *REORDER, "--topology", TOPOLOGY,
                            "--trace", "all", "--", built("testing/make_topologies")], folder)
    assert checks.warnings(result) == []
    made = read_made(folder)
    return list(zip(topologies, made[::2], made[1::2], strict=True)), folder


def test_neighbours_their_order_and_weights_are_as_defined(on_cluster):
    for topology, plain, reordered in on_cluster[0][:-len(INVALID)]:
        assert_is_as_defined(topology, plain)
        assert_is_as_defined(topology, reordered)
        assert moved(topology, plain) == 0
        assert moved(topology, reordered) > 0 or topology not in MOVING
        flags = [sorted((r.get("rank", -1), r.get("weighted"), r.get("inherits"), r["error"])
                        for r in made) for made in (plain, reordered)]
        assert flags[0] == flags[1]


def test_the_fewest_edges_run_between_hosts(on_cluster):
    for (topology, plain, reordered), (_, least) in zip(on_cluster[0], KNOWN):
        assert between(topology, reordered, lambda rank: rank % 4) == least
        assert between(topology, plain, lambda rank: rank % 4) > least
    line, _, reordered = on_cluster[0][0]
    assert between(line, reordered, lambda rank: rank % 4 // 2) == 2, "to one site, and back"


def test_invalid_arguments_give_mpis_own_error(on_cluster):
    for _, plain, reordered in on_cluster[0][-len(INVALID):]:
        assert plain == reordered and plain[0]["error"] != 0 and plain[0]["handled"] > 0


def test_the_capture_knows_the_world_ranks_of_reordered_peers(on_cluster):
    results, folder = on_cluster
    heard = Counter((source, rank) for _, *both in results for made in both
                    for rank, result in enumerate(made) for source in result.get("heard", []))
    found = report(folder)
    assert {(rank["rank"], peer["rank"]): peer["messages"]
            for rank in found["ranks"] for peer in rank["peers"]} == heard
    assert found["trace"]["matched_share"] > 0.9
    assert checks.calls_of(found)["MPI_Comm_split"][0] == RANKS * 2 * sum(t.halves for t in MOVING)
    shown = run(["foamscope", "report", "--role", "hpc", folder], folder).stdout
    first_line = f"MPI_Cart_create 8 {moved(results[0][0], results[0][2])} 100.0% 42.9%"
    assert first_line in " ".join(shown.split("Reordered topologies")[1].split())


def make_lines(folder, *launch):
    """Makes a line twice. Gives how many ranks the first call moved, and the warnings."""
    line = grid([4], [0])
    write_calls(folder, [(line, 1)] * 2, 4)
    result = run([*launch, built("testing/make_topologies")], folder, timeout_s=60)
    made = read_made(folder, 4)
    assert [sorted(result["rank"] for result in each) for each in made] == [[0, 1, 2, 3]] * 2
    return moved(line, made[0]), checks.warnings(result)


def in_turns(ranks=4):
    return [*mpirun(ranks), *on_named_hosts("rank % 2")]


def test_without_the_flag_nothing_moves(tmp_path):
    assert make_lines(tmp_path, *in_turns(), "foamscope", "run", "--") == (0, [])


def test_a_bad_topology_file_is_one_warning_and_the_hosts_still_count(tmp_path):
    count, (warning,) = make_lines(tmp_path, *in_turns(), *REORDER, "--topology", "absent", "--")
    assert count > 0 and "absent" in warning


@pytest.mark.parametrize("script, says", [
    (None, "No such file"), ("kill -KILL $$", "without a placement"),
    ("printf P0123456789abcdef >&0", "without a placement")])
def test_a_mapper_that_fails_is_one_warning(tmp_path, script, says):
    for part in ("bin/foamscope", "lib/libfoamscope-preload.so"):
        (tmp_path / part).parent.mkdir()
        shutil.copy(built(part), tmp_path / part)
    if script:
        (mapper := tmp_path / "libexec/foamscope-mapper").parent.mkdir()
        mapper.write_text(f"#!/bin/sh\n{script}\n")
        mapper.chmod(0o755)
    count, (warning,) = make_lines(tmp_path, *in_turns(), "bin/foamscope", *REORDER[1:], "--")
    assert count == 0 and "MPI_Cart_create" in warning and says in warning


def test_ranks_with_different_flags_do_not_hang(tmp_path):
    only_one = for_each_rank('exec foamscope run $([ $rank = 1 ] && echo --reorder) -- "$@"')
    count, (warning,) = make_lines(tmp_path, *in_turns(), *only_one)
    assert count == 0 and "not all ranks" in warning


def test_a_second_program_that_runs_without_us_does_not_hang(tmp_path):
    count, (warning,) = make_lines(tmp_path, *mpirun(1), built("testing/make_topologies"), ":",
                                   *in_turns(3)[1:], *REORDER, "--collectives", "tree", "--")
    assert count == 0 and "A : B" in warning


def test_fortran(tmp_path):
    run(["mpifort", "-o", "ring", Path(__file__).parent / "ring.f90"], tmp_path)
    lines = run([*in_turns(6), *REORDER, "--", "./ring"], tmp_path).stdout.splitlines()
    for call in ("cart", "adjacent"):
        rows = [list(map(int, line.split()[1:])) for line in lines if line.split()[0] == call]
        host_of = {new: rank % 2 for rank, new, _, _ in rows}
        assert sorted(row[1:] for row in rows) == [[n, (n - 1) % 6, (n + 1) % 6] for n in range(6)]
        assert sum(host_of[new] != host_of[right] for _, new, _, right in rows) == 2


def test_scotch_stays_out_of_the_program():
    for name in ("libfoamscope-preload.so", "foamscope/*/libfoamScope.so"):
        (library,) = built("lib").glob(name)
        assert "scotch" not in run(["readelf", "-Wds", library], ROOT).stdout.lower()
