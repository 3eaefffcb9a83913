"""The transport's speed on this machine, beside Open MPI's shared memory, MPICH and memcpy.

It measures each engine that works here, and so the kernel module too if that is loaded.
"""

import argparse
import random
import re
import shutil
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import Collection, Iterator

from harness.figures import quartiles
from harness.programs import ROOT, Argument, built, mpirun, run
from harness.transport import mca, slab, with_component

KIB, MIB = 1 << 10, 1 << 20
LARGE = [MIB, 4 * MIB, 16 * MIB, 64 * MIB]
WORKLOADS = {"ping-pong": [8, KIB, 16 * KIB, 64 * KIB, 256 * KIB, *LARGE],
             "fresh": [64 * KIB, 256 * KIB, *LARGE],
             **dict.fromkeys(["exchange", "broadcast", "all-to-all"], [64 * KIB, MIB, 16 * MIB]),
             "sort": [16 * MIB]}
DEFAULT, TWO_COPIES, MPICH, MEMCPY = "default", "two copies", "MPICH", "memcpy"
Times = dict[str, list[float]]


def open_mpi_launchers(ranks: int) -> dict[str, list[Argument]]:
    start = [*mpirun(ranks), "--bind-to", "core"]
    vader = [*start, *mca(btl="self,vader")]
    found = {"cma": [*start, *with_component(engine="cma")]}
    if Path("/dev/foamscope").exists():
        found["kmod-copy"] = [*start, *with_component(engine="kmod", kmod_map_from=-1)]
        found["kmod-map"] = [*start, *with_component(engine="kmod")]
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


def messages(options: argparse.Namespace, scratch: Path) -> None:
    launchers = open_mpi_launchers(options.ranks)
    engines = [name for name in launchers if name not in (DEFAULT, TWO_COPIES)]
    commands = {name: [*start, built("testing/transport_times")]
                for name, start in launchers.items()}
    commands[MEMCPY] = commands[DEFAULT]
    if not options.no_mpich:
        commands[MPICH] = on_mpich(options.ranks, scratch)
    columns = [DEFAULT, TWO_COPIES, "best of the two", MPICH, MEMCPY]
    print("The engine's speed over each peer's in the same round: median (quartiles).")
    print(f"{'':31}{'GB/s':>6}  " + "".join(f"{name:22}" for name in columns).rstrip())
    for workload in options.workloads:
        sizes = options.bytes or WORKLOADS[workload]
        rows: dict[int, Times] = defaultdict(lambda: defaultdict(list))
        peers = [name for name in commands if name != MEMCPY or workload == "ping-pong"]
        for name in interleaved(peers, options.rounds):
            tasks = [f"{MEMCPY if name == MEMCPY else workload}:{size}" for size in sizes]
            out = run([*commands[name], str(options.seconds), *tasks], ROOT, timeout_s=600).stdout
            for size, seconds in re.findall(r":(\d+) (\S+)", out):
                rows[int(size)][name].append(float(seconds))
        for engine in engines:
            for size, times in rows.items():
                times["best of the two"] = min(times[DEFAULT], times[TWO_COPIES], key=median)
                print(f"{engine:10}{workload:11}{size_in_words(size):>9} "
                      f"{size / median(times[engine]) / 1e9:6.2f}  "
                      + "".join(f"{speed_over(times, engine, peer):22}" for peer in columns
                                if peer in times).rstrip(), flush=True)


def openfoam(options: argparse.Namespace, scratch: Path) -> None:
    case = slab(scratch / "slab", options.side, options.steps)
    launchers = open_mpi_launchers(2)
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
    part.add_argument("--steps", type=int, default=10)
    part.set_defaults(measure=openfoam)
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("there must be at least 1 round")
    with tempfile.TemporaryDirectory() as scratch:
        options.measure(options, Path(scratch))


if __name__ == "__main__":
    main()
