"""The particle library's speed on 2 ranks, beside hand-written packing and MPI_Pack."""

import argparse
from collections import defaultdict
from statistics import median

from harness.figures import quartiles
from harness.programs import ROOT, built, mpirun, run

COLUMNS = {"bytes": "bytes", "datatype": "datatype", "pack": "pack", "hand": "by hand",
           "each": "MPI_Pack each"}


def ratio(times: list[float], default: list[float]) -> str:
    return quartiles([time / base for time, base in zip(times, default)])


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark particles", description=__doc__)
    parser.add_argument("--rounds", type=int, default=15, help="in each launch")
    parser.add_argument("--launches", type=int, default=3)
    parser.add_argument("--particles", type=int, nargs="+", default=[10, 1000, 100_000],
                        help="on each rank")
    options = parser.parse_args()
    if min(options.rounds, options.launches, *options.particles) < 1:
        parser.error("every number must be at least 1")

    rows: dict[tuple[str, int], dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for _ in range(options.launches):
        out = run([*mpirun(2), "--bind-to", "core", built("testing/particle_speed"),
                   *map(str, [options.rounds, *options.particles])], ROOT, timeout_s=3600).stdout
        for operation, particles, way, seconds in (line.split(",") for line in out.splitlines()):
            rows[operation, int(particles)][way].append(float(seconds))

    print("Time over the default's time in the same round: median (quartiles). By hand is the\n"
          "faster of whole structs and memcpy into a buffer.")
    print(f"{'':17}{'particles':>9}{'default, us':>13}  "
          + "".join(f" {title:23}" for title in COLUMNS.values()).rstrip())
    operations = list(dict.fromkeys(operation for operation, _ in rows))
    for operation, count in sorted(rows, key=lambda key: (operations.index(key[0]), key[1])):
        times = rows[operation, count]
        if "structs" in times:
            times["hand"] = min(times["structs"], times["memcpy"], key=median)
        default = times["automatic"]
        print(f"{operation:17}{count:9}{median(default) * 1e6:13.2f}  " + "".join(
            f"{ratio(times[way], default):24}" for way in COLUMNS if way in times).rstrip())


if __name__ == "__main__":
    main()
