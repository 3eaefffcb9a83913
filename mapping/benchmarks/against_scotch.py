"""Compares foamscope map with scotch_gmap: cost, time and memory."""

import argparse
import json
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import Callable

from graphs import Graph, decomposition, geometric, grid, scale_free
from harness.figures import ratios, spread
from harness.programs import Argument, built, run

DISTANCES = (1, 10, 100)
# It gets the best of these on each graph. -b0 asks for one rank on each core.
SCOTCH_SETTINGS = ("-cbq", "-cq", "-cbqr", "-cqr", "-cb", "-cbs")
GRIDS = [(8, 8), (16, 16), (48, 24), (64, 64), (4, 4, 4), (8, 8, 8), (12, 12, 8), (16, 16, 16)]
DECOMPOSITIONS = [("motorBike", 64), ("motorBike", 512), ("motorBike", 4096),
                  ("windAroundBuildings", 256), ("windAroundBuildings", 1024),
                  ("pitzDaily", 128), ("pitzDaily", 512)]
GEOMETRIC = [(256, 2), (2048, 2), (64, 3), (1024, 3), (4096, 3)]
SCALE_FREE = [256, 2048]


@dataclass(frozen=True)
class Instance:
    family: str
    name: str
    ranks: int
    make: Callable[[], Graph]

    @property
    def hierarchy(self) -> tuple[int, int, int]:
        return (8, 8, self.ranks // 64) if self.ranks >= 256 else (4, 4, self.ranks // 16)

    def file(self, work: Path) -> Path:
        file = work / f"{self.name}-{self.ranks}.grf"
        if not file.exists():
            self.make().write(file)
        return file

    def cost(self, graph: Graph, slots: list[int]) -> int:
        socket, host = self.hierarchy[0], self.hierarchy[0] * self.hierarchy[1]
        return sum(weight * DISTANCES[(slots[a] // socket != slots[b] // socket)
                                      + (slots[a] // host != slots[b] // host)]
                   for (a, b), weight in graph.edges.items() if slots[a] != slots[b])


def grid_instance(sides: tuple[int, ...]) -> Instance:
    return Instance("grids", "x".join(map(str, sides)), grid(*sides).size, partial(grid, *sides))


def suite(work: Path) -> list[Instance]:
    return [
        *map(grid_instance, GRIDS),
        *(Instance("decompositions", name, ranks, partial(decomposition, name, ranks, work))
          for name, ranks in DECOMPOSITIONS),
        *(Instance("irregular", f"geometric{dimensions}D", ranks,
                   partial(geometric, ranks, dimensions)) for ranks, dimensions in GEOMETRIC),
        *(Instance("irregular", "scale-free", ranks, partial(scale_free, ranks))
          for ranks in SCALE_FREE)]


@dataclass(frozen=True)
class Outcome:
    slots: list[int]
    seconds: float
    mebibytes: float

    @property
    def is_one_to_one(self) -> bool:
        return sorted(self.slots) == list(range(len(self.slots)))


def measured(command: list[Argument], work: Path) -> tuple[str, float, float]:
    begin = time.monotonic()
    done = run(["time", "-f", "%M", *command], work, timeout_s=900)
    return done.stdout, time.monotonic() - begin, int(done.stderr.split()[-1]) / 1024


def by_foamscope(instance: Instance, work: Path, seed: int) -> Outcome:
    out, seconds, mebibytes = measured(
        ["foamscope", "map", "--graph", instance.file(work), "--json", "--seed", str(seed),
         "--hierarchy", ":".join(map(str, instance.hierarchy)),
         "--distances", ":".join(map(str, DISTANCES))], work)
    outcome = Outcome(json.loads(out)["placement"], seconds, mebibytes)
    assert outcome.is_one_to_one
    return outcome


def by_scotch(instance: Instance, work: Path, setting: str) -> Outcome:
    # A tleaf goes from the root down, and its distance is the sum of the links below a level.
    links = [far - near for near, far in zip((0, *DISTANCES), DISTANCES)]
    levels = " ".join(f"{size} {link}" for size, link in [*zip(instance.hierarchy, links)][::-1])
    (work / "machine.tgt").write_text(f"tleaf 3 {levels}\n")
    out, seconds, mebibytes = measured(
        ["/usr/bin/scotch_gmap", "-b0", "-Cd", setting, instance.file(work), "machine.tgt"], work)
    pairs = sorted(tuple(map(int, line.split())) for line in out.splitlines()[1:])
    return Outcome([slot for _, slot in pairs], seconds, mebibytes)


def compare_costs(instances: list[Instance], work: Path, seeds: int) -> None:
    print(f"{'Graph':20} {'Ranks':>5} {'Scotch':>10} {'setting':7} {'foamscope':>10}  Ratio")
    found: dict[str, list[list[float]]] = {}
    for instance in instances:
        graph = Graph.read(instance.file(work))
        tries = {setting: by_scotch(instance, work, setting) for setting in SCOTCH_SETTINGS}
        # A result with two ranks on one core counts only if Scotch has no other.
        is_crowded, theirs, setting = min(
            (not tried.is_one_to_one, instance.cost(graph, tried.slots), setting)
            for setting, tried in tries.items())
        ours = [instance.cost(graph, by_foamscope(instance, work, seed + 1).slots)
                for seed in range(seeds)]
        shares = [cost / theirs for cost in ours]
        print(f"{instance.name:20} {instance.ranks:5} {theirs:10} {setting + '*' * is_crowded:7} "
              f"{ours[0]:10}  {' '.join(f'{share:.3f}' for share in shares)}", flush=True)
        for family in (instance.family, "all"):
            found.setdefault(family, []).append(shares)
    for family, rows in sorted(found.items(), reverse=True):
        means = " ".join(f"{geometric_mean(column):.3f}" for column in zip(*rows))
        print(f"{family}: geometric mean {means}; worst {max(max(row) for row in rows):.3f}")
    print("There is one ratio for each seed. * Scotch put two ranks on a core, in every setting.")


def compare_times(instances: list[Instance], work: Path, rounds: int) -> None:
    for instance in instances:
        graph = Graph.read(instance.file(work))
        pairs = [(by_foamscope(instance, work, 1), by_scotch(instance, work, "-cbq"))
                 for _ in range(rounds)]
        ours, theirs = ([outcome.seconds for outcome in side] for side in zip(*pairs))
        own_cost, their_cost = (instance.cost(graph, outcome.slots) for outcome in pairs[0])
        print(f"{instance.name} on {instance.ranks} ranks: {spread(ours)} s, "
              f"{ratios(ours, theirs)} times Scotch's, {pairs[0][0].mebibytes:.0f} MiB, "
              f"{own_cost / their_cost:.3f} of its cost", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark mapper", description=__doc__)
    parser.add_argument("what", choices=["cost", "time"])
    parser.add_argument("--rounds", type=int, default=3, help="seeds for cost, runs for time")
    parser.add_argument("--only", default="", help="the graphs with this in NAME-RANKS")
    parser.add_argument("--work", type=Path, default=built("mapper-benchmark"),
                        help="where meshes and graphs are kept for the next run")
    options = parser.parse_args()
    work = options.work.resolve()
    work.mkdir(parents=True, exist_ok=True)
    instances = suite(work)
    if options.what == "time":
        instances = [*(instance for instance in instances if instance.ranks == 4096),
                     grid_instance((64, 32, 32)),
                     Instance("irregular", "geometric3D", 65536, partial(geometric, 65536, 3))]
    instances = [each for each in instances if options.only in f"{each.name}-{each.ranks}"]
    if not instances:
        parser.error(f"no graph matches {options.only}")
    (compare_costs if options.what == "cost" else compare_times)(instances, work, options.rounds)


if __name__ == "__main__":
    main()
