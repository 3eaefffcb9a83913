"""The whole run of pitzDaily on 2 ranks, launch to exit, with each tool and with none."""

import random
import shutil
import time
from pathlib import Path
from statistics import median, quantiles
from typing import Optional

from harness.cases import MONITOR, Case
from turns import timed_in_turns

BASELINE = "no tool"
NOISE = "no tool again (the noise)"


def prepare(scratch: Path, steps: Optional[int]) -> dict[str, Case]:
    plain = Case.meshed("pitzDaily", scratch / "0/case").decomposed(2)
    if steps:
        plain.control(f"endTime {steps};")
    ours = plain.copy(scratch / "1/case")
    ours.add_functions(MONITOR)
    theirs = plain.copy(scratch / "2/case")
    theirs.control("profiling { active true; }")
    theirs.add_functions("par { type parProfiling; libs (utilityFunctionObjects); }")
    return {BASELINE: plain, "foamscope": ours, "profiling + parProfiling": theirs}


def timed(case: Case, scratch: Path) -> float:
    fresh = case.copy(scratch / "run/case")
    begin = time.perf_counter()
    fresh.solve(wrapper=["sh", "-c", 'exec "$@" >>log', "sh"])
    elapsed = time.perf_counter() - begin
    shutil.rmtree(fresh.path)
    return elapsed


def interval_of_median(values: list[float], chance: random.Random) -> tuple[float, float]:
    """A 95% bootstrap interval."""
    medians = [median(chance.choices(values, k=len(values))) for _ in range(4000)]
    cuts = quantiles(medians, n=40)
    return cuts[0], cuts[-1]


def show(name: str, slowdowns: list[float], chance: random.Random) -> None:
    low, high = interval_of_median(slowdowns, chance)
    print(f"  {name:26} median {median(slowdowns):+6.1%}   95% interval {low:+.1%} to "
          f"{high:+.1%}   range {min(slowdowns):+.0%} to {max(slowdowns):+.0%}")


def measure(scratch: Path, rounds: int, steps: Optional[int]) -> None:
    cases = prepare(scratch, steps)
    cases[NOISE] = cases[BASELINE]
    chance = random.Random(1)
    seconds: dict[str, list[float]] = {name: [] for name in cases}
    for _ in range(rounds):
        for name in chance.sample(list(cases), len(cases)):
            seconds[name].append(timed(cases[name], scratch))

    baseline = seconds.pop(BASELINE)
    print(f"Slowdown over {rounds} rounds, each in random order; "
          f"with no tool: {median(baseline):.2f} s ({min(baseline):.2f} to {max(baseline):.2f})")
    for name, values in seconds.items():
        show(name, [value / base - 1 for value, base in zip(values, baseline)], chance)


def measure_in_turns(scratch: Path, rounds: int, steps: Optional[int]) -> None:
    cases = prepare(scratch, steps)
    pairs = {"foamscope": cases["foamscope"], NOISE: cases[BASELINE]}
    slowdowns: dict[str, list[float]] = {name: [] for name in pairs}
    for number in range(rounds):
        order = 1 if number % 2 else -1
        for name, case in pairs.items():
            fresh = [cases[BASELINE].copy(scratch / "run/0/case"),
                     case.copy(scratch / "run/1/case")]
            base, value = timed_in_turns(fresh[::order])[::order]
            slowdowns[name].append(value / base - 1)
            shutil.rmtree(scratch / "run")

    print(f"Slowdown over {rounds} rounds, taking turns with a run without a tool")
    for name, values in slowdowns.items():
        show(name, values, random.Random(1))
