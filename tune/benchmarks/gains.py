"""Tunes cases with --apply, and then times whole runs of the case as it was and as it is."""

import argparse
import json
import shutil
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean, median
from typing import Any, Sequence

from harness.cases import Case
from harness.figures import ratios, spread
from harness.programs import Argument, run
from subjects import FAULTS, STOCK, Subject

Side = tuple[Case, Sequence[Argument]]


def tuned(case: Case, budget: float, logs: Path) -> tuple[Case, Any]:
    copy = case.copy(case.path.with_name("tuned"))
    done = run(["foamscope", "tune", "--budget", str(budget), "--apply", "--json"], copy.path,
               timeout_s=budget + 60)
    logs.with_suffix(".log").write_text(done.stderr)
    logs.with_suffix(".json").write_text(done.stdout)
    return copy, json.loads(done.stdout)


def whole_run(case: Case, command: Sequence[Argument]) -> float:
    """From the launch to the exit, with nothing of foamscope's in the case unless tuned in."""
    copy = case.copy(case.path.with_name("timed"))
    begin = time.monotonic()
    run(command, copy.path, timeout_s=600)
    seconds = time.monotonic() - begin
    shutil.rmtree(copy.path)
    return seconds


def in_turns(sides: list[Side], rounds: int) -> list[list[float]]:
    """A side that is the same as an earlier one shares its runs."""
    distinct = [side for index, side in enumerate(sides) if side not in sides[:index]]
    times: list[list[float]] = [[] for _ in distinct]
    for turn in range(rounds):
        for place in range(len(distinct)):
            index = (place + turn) % len(distinct)
            times[index].append(whole_run(*distinct[index]))
    return [times[distinct.index(side)] for side in sides]


def middle_ratio(values: list[float], others: list[float]) -> float:
    return median(value / other for value, other in zip(values, others))


def print_changes(result: Any) -> None:
    print(f"    claimed {result['speedup']:.2f} in {result['spent_s']:.0f} s, "
          f"after {len(result['trials'])} trials")
    runs = result["confirmation"] or {}
    print(f"    steps: {result['trial_steps']} in a trial, {runs.get('steps')} in confirming; "
          f"the fields after those: {result['agreement']}, {runs.get('agreement')}")
    for change in result["changes"]:
        print(f"    {change['title']}", flush=True)


def measure_stock(name: str, subject: Subject, folder: Path, options: Any) -> tuple[float, float]:
    case = subject.make(folder / name)
    if options.end_time:
        case.control(f"endTime {options.end_time};")
    after, result = tuned(case, options.budget, options.logs / name)
    if not result["changes"]:
        after = case
    before_s, plain_s, after_s = in_turns(
        [(case, case.command()), (after, case.command()), (after, result["command"])],
        options.rounds)
    print(f"{name} ({case.tutorial.solver}, {case.ranks}): {median(before_s):.1f} s; "
          f"as advised {ratios(before_s, after_s)}; files alone {ratios(before_s, plain_s)}")
    print_changes(result)
    return middle_ratio(before_s, after_s), middle_ratio(before_s, plain_s)


def measure_fault(name: str, folder: Path, options: Any) -> None:
    healthy, faulty = (subject.make(folder / side)
                       for subject, side in zip(FAULTS[name], ("healthy", "faulty")))
    after, result = tuned(faulty, options.budget, options.logs / name)
    healthy_s, faulty_s, after_s = in_turns(
        [(healthy, healthy.command()), (faulty, faulty.command()), (after, result["command"])],
        options.rounds)
    recovered = [(bad - mended) / (bad - good)
                 for good, bad, mended in zip(healthy_s, faulty_s, after_s)]
    print(f"{name}: healthy {median(healthy_s):.1f} s, faulty {median(faulty_s):.1f} s, "
          f"tuned {median(after_s):.1f} s; share of the loss recovered {spread(recovered)}")
    print_changes(result)


def main() -> None:
    parser = argparse.ArgumentParser(prog="scripts/benchmark tune", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=[*STOCK, *FAULTS], default=[*STOCK, *FAULTS])
    parser.add_argument("--budget", type=float, default=90, help="seconds for tuning each case")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--end-time", type=float, help="in place of each stock case's own")
    parser.add_argument("--logs", type=Path, help="a folder in which to keep the tuner's output")
    options = parser.parse_args()
    gains = []
    print("Speed-ups of whole runs: the median of the rounds, and their range")
    for name in options.only:
        with tempfile.TemporaryDirectory() as folder:
            own = argparse.Namespace(**{**vars(options), "logs": options.logs or Path(folder)})
            if name in STOCK:
                gains.append(measure_stock(name, STOCK[name], Path(folder), own))
            else:
                measure_fault(name, Path(folder), own)
    if gains:
        advised, plain = zip(*gains)
        print(f"Geometric mean of {len(gains)}: as advised {geometric_mean(advised):.2f}, "
              f"least {min(advised):.2f}; files alone {geometric_mean(plain):.2f}")


if __name__ == "__main__":
    main()
