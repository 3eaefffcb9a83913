"""The transport's speed on this machine, beside Open MPI's shared memory, MPICH and memcpy.

It measures each engine that works here, and so the kernel module too if that is loaded.
"""

import argparse
import math
import random
import re
import shutil
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median, quantiles
from typing import Collection, Iterator, NamedTuple

from harness.figures import quartiles
from harness.programs import ROOT, Argument, built, mpirun, report, run
from harness.transport import mca, slab, with_component

KIB, MIB = 1 << 10, 1 << 20
LARGE = [MIB, 4 * MIB, 16 * MIB, 64 * MIB]
WORKLOADS = {"ping-pong": [8, KIB, 16 * KIB, 64 * KIB, 256 * KIB, *LARGE],
             "fresh": [64 * KIB, 256 * KIB, *LARGE],
             **dict.fromkeys(["exchange", "broadcast", "all-to-all"], [64 * KIB, MIB, 16 * MIB]),
             "sort": [16 * MIB]}
DEFAULT, TWO_COPIES, MPICH, MEMCPY = "default", "two copies", "MPICH", "memcpy"
PEERS = [DEFAULT, TWO_COPIES, MPICH, MEMCPY]
AUTO = "auto"
ENGINES = ["cma", "kmod-copy", "kmod-map", AUTO]
Times = dict[str, list[float]]
Rows = dict[int, Times]


class Sample(NamedTuple):
    peer: str
    size: int
    seconds: float
    distances_s: list[float]  # Before and after.


def measured_settings(start: list[Argument], scratch: Path) -> list[str]:
    """What `auto` finds now. As plain settings, they leave the monitor out of the times."""
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        run([*start, "foamscope", "run", "-o", folder, "--transport", AUTO, "--",
             built("testing/transport_times"), "0", "ping-pong:8"], ROOT)
        return str(report(Path(folder))["transport"]["settings"] or "").split()


def open_mpi_launchers(ranks: int, scratch: Path) -> dict[str, list[Argument]]:
    start = [*mpirun(ranks), "--bind-to", "core"]
    vader = [*start, *mca(btl="self,vader")]
    found = {"cma": [*start, *with_component(engine="cma")]}
    if Path("/dev/foamscope").exists():
        found["kmod-copy"] = [*start, *with_component(engine="kmod", kmod_map_from=-1)]
        found["kmod-map"] = [*start, *with_component(engine="kmod")]
    settings = measured_settings(start, scratch)
    print("auto has chosen:", *settings)
    found[AUTO] = [*start, *with_component(), *settings]
    return {**found, DEFAULT: vader,
            TWO_COPIES: [*vader, *mca(btl_vader_single_copy_mechanism="none")]}


def on_mpich(ranks: int, scratch: Path) -> list[Argument]:
    """The private MPICH stack's launcher, and the program built for it."""
    run(["env", "-u", "WM_PROJECT_DIR", "FOAMSCOPE_STACK=v2412-mpich", ROOT / "scripts/setup",
         "build"], ROOT, timeout_s=1200)
    tools = ROOT / ".deps/v2412-mpich/bin"
    run([tools / "mpicxx", "-cxx=g++", "-std=c++20", "-O3", Path(__file__).with_name("times.cpp"),
         "-o", scratch / "times"], ROOT)
    return [tools / "mpiexec", "-n", str(ranks), "-bind-to", "core", scratch / "times"]


def interleaved(names: Collection[str], rounds: int) -> Iterator[str]:
    chance = random.Random(1)
    for _ in range(rounds):
        yield from chance.sample(list(names), len(names))


def speed_over(times: Times, engine: str, peer: str) -> str:
    return quartiles([theirs / ours for ours, theirs in zip(times[engine], times[peer])])


def size_in_words(size: int) -> str:
    unit, name = next(pair for pair in ((MIB, "MiB"), (KIB, "KiB"), (1, "B")) if size >= pair[0])
    return f"{size // unit} {name}"


def far_from(samples: list[Sample]) -> float:
    """Halfway between the usual distances, if the cores were at two very different ones."""
    low, *_, high = quantiles([way for sample in samples for way in sample.distances_s], n=10)
    return math.sqrt(low * high) if high > 2 * low else math.inf


def by_distance(samples: list[Sample], far_s: float) -> dict[str, Rows]:
    """A sample during which the cores moved is left out."""
    groups: dict[str, Rows] = {name: defaultdict(lambda: defaultdict(list))
                               for name in ("near", "far")}
    for sample in samples:
        are_near = [distance < far_s for distance in sample.distances_s]
        if are_near[0] == are_near[1]:
            rows = groups["near" if are_near[0] else "far"]
            rows[sample.size][sample.peer].append(sample.seconds)
    return groups


def print_rows(title: str, rows: Rows) -> None:
    for size, times in sorted(rows.items()):
        for engine in ENGINES:
            if engine in times:
                print(f"{engine:10}{title:16}{size_in_words(size):>8}{len(times[engine]):5}"
                      f"{size / median(times[engine]) / 1e9:7.2f}  " + "".join(
                          f"{speed_over(times, engine, peer) if peer in times else '':22}"
                          for peer in PEERS).rstrip())


def messages(options: argparse.Namespace, scratch: Path) -> None:
    commands = {name: [*start, built("testing/transport_times")]
                for name, start in open_mpi_launchers(options.ranks, scratch).items()}
    commands[MEMCPY] = commands[DEFAULT]
    if not options.no_mpich:
        commands[MPICH] = on_mpich(options.ranks, scratch)
    samples: dict[str, list[Sample]] = defaultdict(list)
    for name in interleaved(commands, options.rounds):
        for workload in ["ping-pong"] if name == MEMCPY else options.workloads:
            tasks = [f"{MEMCPY if name == MEMCPY else workload}:{size}"
                     for size in options.bytes or WORKLOADS[workload]]
            out = run([*commands[name], str(options.seconds), *tasks], ROOT, timeout_s=600).stdout
            for size, *seconds in re.findall(r":(\d+) (\S+) (\S+) (\S+)", out):
                taken, *distances = map(float, seconds)
                samples[workload].append(Sample(name, int(size), taken, distances))

    far_s = far_from([sample for own in samples.values() for sample in own])
    if far_s < math.inf:
        print(f"The cores moved. Far: a cache line took over {far_s * 1e9:.0f} ns between them.")
    print("The engine's speed over each peer's, run by run: median (quartiles).")
    print(f"{'runs':>39}{'GB/s':>7}  " + "".join(f" {name:21}" for name in PEERS).rstrip())
    for workload in options.workloads:
        for distance, rows in by_distance(samples[workload], far_s).items():
            print_rows(f"{workload}, {distance}", rows)


def openfoam(options: argparse.Namespace, scratch: Path) -> None:
    case = slab(scratch / "slab", options.side, options.steps)
    launchers = open_mpi_launchers(2, scratch)
    launchers["default again"] = launchers[DEFAULT]
    times: Times = defaultdict(list)
    for name in interleaved(launchers, options.rounds):
        fresh = case.copy(scratch / "run")
        begin = time.perf_counter()
        run([*launchers[name], case.tutorial.solver, "-parallel"], fresh.path, timeout_s=3600)
        times[name].append(time.perf_counter() - begin)
        shutil.rmtree(fresh.path)
    print(f"icoFoam with halos of {options.side ** 2 * 8 // KIB} KiB and up takes "
          f"{median(times[DEFAULT]):.1f} s. Speed over the default's: median (quartiles).")
    for name in launchers:
        if name != DEFAULT:
            print(f"  {name:15}{speed_over(times, name, DEFAULT)}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark transport", description=__doc__)
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument("--rounds", type=int, default=21)
    parts = parser.add_subparsers(required=True)
    part = parts.add_parser("messages", parents=[common],
                            help="ping-pong, exchange, collectives and a sort")
    part.add_argument("--workloads", nargs="+", choices=WORKLOADS, default=list(WORKLOADS))
    part.add_argument("--bytes", type=int, nargs="+", help="in place of each workload's sizes")
    part.add_argument("--ranks", type=int, default=2, help="an even number, and a core for each")
    part.add_argument("--seconds", type=float, default=0.03, help="for each size in each round")
    part.add_argument("--no-mpich", action="store_true", help="saves installing it")
    part.set_defaults(measure=messages)
    part = parts.add_parser("openfoam", parents=[common],
                            help="a case with large halos, from launch to exit")
    part.add_argument("--side", type=int, default=256, help="cells along the cut")
    part.add_argument("--steps", type=int, default=2)
    part.set_defaults(measure=openfoam)
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("there must be at least 1 round")
    with tempfile.TemporaryDirectory() as scratch:
        options.measure(options, Path(scratch))


if __name__ == "__main__":
    main()
