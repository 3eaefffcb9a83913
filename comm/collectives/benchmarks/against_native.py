"""Times the tree collectives against native MPI; see docs/collectives.md."""

import argparse
import json
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import Any, Callable, Sequence

import simulation
from harness.cluster import Cluster, cluster
from harness.figures import ratios, spread
from harness.programs import ROOT, Argument, built, mpirun, run

RANKS = 12
HOSTS = {"unequal": "4,2/3,1,2", "equal": "3,3/3,3"}
RATES_MBIT = (800, 200)
PLACEMENTS = {"cyclic": "node", "block": "slot"}
HAN = ["--mca", "coll_han_priority", "100"]
SMALL_SUM = "sum:8x200"
LOOP_CALLS = {"barrier:0": 500_000, "bcast:8": 1_000_000, "reduce:8": 1_000_000, "sum:8": 500_000,
              "bcast:65536": 20_000, "bcast:1048576": 2000, "sum:1048576": 500}

Rows = list[dict[str, Any]]


def times(runner: Callable[..., Any], launcher: Sequence[Argument], rounds: int, modes: str,
          workloads: Sequence[str]) -> Rows:
    out = runner([*launcher, built("testing/collective_times"), str(rounds), modes, *workloads],
                 ROOT, timeout_s=600).stdout
    rows: Rows = [json.loads(line) for line in out.splitlines()]
    for row in rows:
        if row["mode"] not in ("off", "auto") and row["tree_calls"] == 0:
            raise RuntimeError(f"no tree served {row}")
    return rows


def launcher_for(placement: str) -> list[Argument]:
    return [*mpirun(RANKS), "--map-by", PLACEMENTS[placement]]


def site_crossings(hosts: Cluster, launcher: Sequence[Argument], mode: str, size: int) -> float:
    before = hosts.link_bytes()
    times(hosts.run, launcher, 0, mode, [f"bcast:{size}"])
    return sum(hosts.link_bytes(before)["site0"]) / RANKS / size


def compare_on(hosts: Cluster, placement: str, options: argparse.Namespace) -> None:
    launcher = launcher_for(placement)
    entrants = {"default": (launcher, "off"), "han": ([*launcher, *HAN], "off"),
                **{mode: (launcher, mode) for mode in options.modes}}
    workloads = [f"bcast:{options.bytes}", SMALL_SUM]
    seconds: dict[tuple[str, str], list[float]] = defaultdict(list)
    han_serves = {}
    for _ in range(options.rounds):
        for name, (command, mode) in entrants.items():
            for row in times(hosts.run, command, 1, mode, workloads):
                seconds[row["workload"], name] += row["s"]
                if name == "han":
                    han_serves[row["workload"]] = row["han"] == 1
    for workload, title in zip(workloads, (f"broadcast of {options.bytes} B", "allreduce of 8 B")):
        print(f"  {placement}, {title}" + ("" if han_serves[workload] else "; han stands aside"))
        for name, (command, mode) in entrants.items():
            own = seconds[workload, name]
            line = (f"    {name:10} {spread([1e3 * value for value in own]):>28} ms   "
                    f"{ratios(own, seconds[workload, 'tree'])} x tree's")
            if options.crossings and workload != SMALL_SUM:
                line += f"   {site_crossings(hosts, command, mode, options.bytes):.2f} crossings"
            print(line, flush=True)


def on_cluster(options: argparse.Namespace) -> None:
    for name in options.hosts:
        print(f"EMULATED: {name} hosts {HOSTS[name]}, links of {RATES_MBIT} Mbit/s; "
              f"median and range of {options.rounds} interleaved runs")
        with cluster(HOSTS[name], *RATES_MBIT) as hosts:
            for placement in options.placements:
                compare_on(hosts, placement, options)


def print_auto(rows: Rows) -> None:
    for row in rows:
        native = median(row["native_s"])
        print(f"  {row['workload'].split('x')[0]:14} native {native * 1e6:10.3f} us   "
              f"{row['chosen']:10} {ratios(row['s'], row['native_s'])} x native   "
              f"trial {row['trial_s'] * 1e3:8.3f} ms = {row['trial_s'] / native:5.0f} calls")


def automatic(options: argparse.Namespace) -> None:
    print(f"auto after its first trial, over {options.rounds} interleaved rounds: median and range")
    if options.on_cluster:
        print(f"EMULATED: hosts {HOSTS['unequal']}, links of {RATES_MBIT} Mbit/s")
        with cluster(HOSTS["unequal"], *RATES_MBIT) as hosts:
            for placement in PLACEMENTS:
                print(placement)
                print_auto(times(hosts.run, launcher_for(placement), options.rounds, "auto", [
                    "barrier:0x20", "bcast:8x10", "bcast:65536", "count:8x20", "sum:8x20"]))
        return
    sizes = {8: 2000, 1024: 1000, 65536: 100, 1048576: 10}
    workloads = ["barrier:0x2000", *(f"{kind}:{size}x{repeats}" for kind in
                                     ("bcast", "reduce", "sum") for size, repeats in sizes.items())]
    print_auto(times(run, mpirun(options.ranks), options.rounds, "auto", workloads))


def whole_runs(options: argparse.Namespace) -> None:
    def seconds(mode: str, workload: str, calls: int) -> float:
        loop: list[Argument] = [built("testing/collective_loop"), workload, str(calls)]
        return float(run([*mpirun(2), "foamscope", "run", "--collectives", mode, "--", *loop],
                         Path(scratch)).stdout)

    print(f"auto over off, with all trials, in {options.rounds} interleaved pairs of whole runs")
    with tempfile.TemporaryDirectory() as scratch:
        for workload in options.workloads:
            calls = max(1, int(LOOP_CALLS[workload] * options.length))
            found: dict[str, list[float]] = {"off": [], "auto": []}
            for turn in range(options.rounds):
                for mode in sorted(found, reverse=turn % 2 == 0):
                    found[mode].append(seconds(mode, workload, calls))
            print(f"  {workload:14} {calls:7} calls in {median(found['off']) * 1e3:7.2f} ms   "
                  f"{ratios(found['auto'], found['off'])}", flush=True)


def simulated(options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        simulation.measure(Path(scratch), options.sites, options.placements)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark collectives", description=__doc__)
    parts = parser.add_subparsers(required=True)

    part = parts.add_parser("cluster", help="against Open MPI's default and han, on emulated hosts")
    part.add_argument("--rounds", type=int, default=3)
    part.add_argument("--bytes", type=int, default=1 << 20, help="of the broadcast")
    part.add_argument("--hosts", nargs="+", choices=list(HOSTS), default=list(HOSTS))
    part.add_argument("--placements", nargs="+", choices=list(PLACEMENTS), default=list(PLACEMENTS))
    part.add_argument("--all-trees", dest="modes", action="store_const", default=["tree"],
                      const=["binomial", "two-level", "tree"])
    part.add_argument("--crossings", action="store_true", help="count the bytes between the sites")
    part.set_defaults(action=on_cluster)

    part = parts.add_parser("auto", help="auto against native MPI")
    part.add_argument("--rounds", type=int, default=31)
    part.add_argument("--ranks", type=int, default=2, help="on this host")
    part.add_argument("--on-cluster", action="store_true")
    part.set_defaults(action=automatic)

    part = parts.add_parser("runs", help="whole runs under foamscope run, with auto and without")
    part.add_argument("--rounds", type=int, default=9)
    part.add_argument("--length", type=float, default=1, help="1 gives about 0.2 s for each")
    part.add_argument("--workloads", nargs="+", choices=list(LOOP_CALLS), default=list(LOOP_CALLS))
    part.set_defaults(action=whole_runs)

    part = parts.add_parser("simulated", help="the three trees under SimGrid")
    part.add_argument("--sites", type=int, default=4, help="of 256 ranks each")
    names = list(simulation.placements(1))
    part.add_argument("--placements", nargs="+", choices=names, default=names)
    part.set_defaults(action=simulated)

    options = parser.parse_args()
    options.action(options)


if __name__ == "__main__":
    main()
