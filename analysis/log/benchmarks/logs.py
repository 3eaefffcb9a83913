"""How near a log's estimates are to a capture of the same run, and how fast a log is read."""

import argparse
import gzip
import re
import tempfile
from pathlib import Path

from harness.cases import MONITOR, Case
from harness.figures import ratios, spread
from harness.programs import cost_of, report

# The least that a script does to get the iterations out of a log.
AWK = "/Solving for/ { sum[$4] += $NF } END { for (field in sum) print field, sum[field] }"
READERS = {
    "plain": (["foamscope", "report", "long"], ["awk", AWK, "long"]),
    "gzipped": (["foamscope", "report", "long.gz"], ["sh", "-c", 'zcat long.gz | awk "$0"', AWK]),
}
RUNS = {
    "pitzDaily": ("pitzDaily", "endTime 100;", ""),
    "pitzDaily, PCG": ("pitzDaily", "endTime 60;", "p { solver PCG; preconditioner DIC; }"),
    "pitzDaily, no preconditioner": (
        "pitzDaily", "endTime 40;", "p { solver PCG; preconditioner none; }"),
    "damBreak": ("damBreak", "endTime 0.5;", ""),
}


def compare_estimates(name: str, folder: Path) -> str:
    tutorial, control, solvers = RUNS[name]
    case = Case.meshed(tutorial, folder / re.sub(r"\W", "", name))
    case.control(control)
    case.append("system/fvSolution", f"solvers {{ {solvers} }}")
    case.add_functions(MONITOR)
    log = case.solve().stdout
    (case.path / "log").write_text(log)
    logged, captured = report(case.path / "log")["log"], report(case.path)
    measured = {equation["field"]: equation["time_s"] for equation in captured["equations"]}
    for solver in logged["solvers"]:
        share = sum(measured[field] for field in solver["fields"]) / captured["run"]["wall_s"]
        estimate = solver["estimated_cpu_s"]
        if estimate or share > 0.1:
            print(f"{name}, {' '.join(solver['fields'])}: measured {share:.0%}, estimated",
                  f"{estimate / logged['cpu_s']:.0%}" if estimate else "nothing")
    return log


def write_long_log(log: str, mib: int, folder: Path) -> None:
    """The steps of a real log, again and again, with clocks that go on."""
    head, *steps = re.split(r"(?m)^(?=Time = )", re.sub(r"(?m)^(ExecutionTime|End).*\n", "", log))
    with open(folder / "long", "w") as plain, gzip.open(folder / "long.gz", "wt", 1) as packed:
        number, size, text = 0, 0, head
        while size < mib << 20:
            size += plain.write(text)
            packed.write(text)
            number += 1
            text = (f"{steps[number % len(steps)]}"
                    f"ExecutionTime = {number / 10} s  ClockTime = {number // 10} s\n")
    print(f"A generated log of {mib} MiB and {number} steps:")


def time_reading(rounds: int, folder: Path) -> None:
    for name, (command, peer) in READERS.items():
        costs = [(*cost_of(command, folder), cost_of(peer, folder)[0]) for _ in range(rounds)]
        ours, peaks, theirs = ([cost[column] for cost in costs] for column in range(3))
        print(f"  {name:8} CPU s {spread(ours)}, {max(peaks):.0f} MiB; "
              f"against awk {ratios(ours, theirs)}")


def main() -> None:
    parser = argparse.ArgumentParser("scripts/benchmark logs", description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--mib", type=int, default=256, help="the size of the log that is timed")
    parser.add_argument("--only", choices=RUNS, help="run only this case")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="foamscope-") as name:
        folder = Path(name)
        logs = [compare_estimates(each, folder) for each in RUNS if options.only in (None, each)]
        write_long_log(logs[0], options.mib, folder)
        time_reading(options.rounds, folder)


if __name__ == "__main__":
    main()
