"""Times foamscope report on a large generated capture, and on two of a tenth of its size."""

import argparse
import os
import random
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from harness.figures import ratios, spread
from harness.programs import Argument, built, run

FLOOR = "decompress only"


@dataclass(frozen=True)
class Size:
    ranks: int
    steps: int

    def __str__(self) -> str:
        return f"{self.ranks} ranks x {self.steps} steps"


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu_s: float
    peak_mib: float


Round = dict[tuple[Size, str], Cost]


def commands(capture: Path) -> dict[str, list[Argument]]:
    report: list[Argument] = ["foamscope", "report", capture]
    return {
        FLOOR: [built("testing/decompress_blocks"), capture],
        "report": report,
        "report --json": [*report, "--json"],
        "report --html": [*report, "--html", capture.with_suffix(".html")],
    }


def cost_of(command: list[Argument]) -> Cost:
    """The peak is never below this script's own memory, which the child has until its exec."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile("w+") as errors:
        begin = time.perf_counter()
        with subprocess.Popen(command, stdout=out, stderr=errors) as process:
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - begin
        if status != 0:
            errors.seek(0)
            raise RuntimeError(f"{command} failed:\n{errors.read()}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def seconds(costs: list[Cost]) -> list[float]:
    return [cost.seconds for cost in costs]


def generate(scratch: Path, full: Size) -> dict[Size, Path]:
    sizes = [full, Size(round(full.ranks / 10), full.steps), Size(full.ranks, full.steps // 10)]
    captures = {size: scratch / f"{size.ranks}x{size.steps}" for size in sizes}
    for size, capture in captures.items():
        run([built("testing/generate_capture"), f"--ranks={size.ranks}", f"--steps={size.steps}",
             capture], scratch, timeout_s=3600)
    os.sync()
    return captures


def one_round(captures: dict[Size, Path], seed: int) -> Round:
    jobs = [(size, name) for size, capture in captures.items() for name in commands(capture)]
    random.Random(seed).shuffle(jobs)
    costs = {}
    for size, name in jobs:
        subprocess.run(["cat", *captures[size].iterdir()], stdout=subprocess.DEVNULL, check=True)
        costs[size, name] = cost_of(commands(captures[size])[name])
    return costs


def show(captures: dict[Size, Path], full: Size, rounds: list[Round]) -> None:
    costs = {job: [each[job] for each in rounds] for job in rounds[0]}
    print(f"Generated captures, in the page cache. Median and range of {len(rounds)} rounds, "
          "each in random order.")
    for size, capture in captures.items():
        heading = f"{size}, {sum(file.stat().st_size for file in capture.iterdir()) / 1e6:.0f} MB"
        print(f"{heading:34}{'seconds':24}CPU s  peak MiB  {'/ ' + FLOOR:23}full size / this")
        for name in commands(capture):
            own = costs[size, name]
            print(f"  {name:31}{spread(seconds(own)):24}"
                  f"{median(cost.cpu_s for cost in own):6.1f}"
                  f"{max(cost.peak_mib for cost in own):10.0f} "
                  f"{ratios(seconds(own), seconds(costs[size, FLOOR])):23}"
                  f"{ratios(seconds(costs[full, name]), seconds(own))}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark scale", description=__doc__)
    parser.add_argument("--ranks", type=int, default=4096)
    parser.add_argument("--steps", type=int, default=1000)
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    if min(options.ranks, options.steps) < 10 or options.rounds < 1:
        parser.error("--ranks and --steps begin at 10, and --rounds at 1")
    with tempfile.TemporaryDirectory(prefix="foamscope-") as name:
        full = Size(options.ranks, options.steps)
        captures = generate(Path(name), full)
        show(captures, full, [one_round(captures, seed) for seed in range(options.rounds)])


if __name__ == "__main__":
    main()
