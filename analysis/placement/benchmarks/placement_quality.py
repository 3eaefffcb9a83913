"""How well each measure of a placement foretells its run time."""

import random
from argparse import Namespace
from pathlib import Path
from statistics import StatisticsError, correlation, median
from typing import Any, Callable

from harness.cluster import TOPOLOGY, cluster
from harness.figures import spread
from harness.placements import cube, decomposed, mapped
from placed_runs import check_same_fields, link_rate, placed, play_rounds, solve

RANKS, SLOTS = 16, 4
MEASURES: dict[str, Callable[[Any], Any]] = {
    "Cost, GB × distance": lambda quality: quality["cost"] / 1e9,
    "Cut between hosts, MB": lambda quality: sum(quality["cut"][-2:]) / 1e6,
    "Cut between sites, MB": lambda quality: quality["cut"][-1] / 1e6,
    "Cut within hosts, MB": lambda quality: sum(quality["cut"][:-2]) / 1e6,
    "Congestion, GB × distance": lambda quality: quality["congestion"] / 1e9,
    "Mean dilation": lambda quality: quality["mean_dilation"],
    "Largest dilation": lambda quality: quality["max_dilation"],
    "Load balance": lambda quality: quality["load_balance"],
}


def placements(best: list[int], count: int) -> dict[str, list[int]]:
    """Ours, the launchers' two, and ours with more and more swaps of two ranks."""
    chance = random.Random(1)
    hosts = RANKS // SLOTS
    found = {"foamscope map": best,
             "round-robin": [rank % hosts * SLOTS + rank // hosts for rank in range(RANKS)],
             "linear": list(range(RANKS))}
    for swaps in range(1, count - 2):
        placement = found[f"swaps: {swaps}"] = list(best)
        for _ in range(swaps):
            one, other = chance.sample(range(RANKS), 2)
            placement[one], placement[other] = placement[other], placement[one]
    return dict(list(found.items())[:count])


def ranked(values: list[float]) -> list[float]:
    """Equal values share the mean of their places."""
    return [sum(other < value for other in values) + values.count(value) / 2 for value in values]


def correlations(values: list[float], times: list[float]) -> str:
    try:
        return (f"Pearson {correlation(values, times):.2f}, "
                f"Spearman {correlation(ranked(values), ranked(times)):.2f}")
    except StatisticsError:
        return "the same for every placement"


def measure(scratch: Path, options: Namespace) -> None:
    case = decomposed(cube(scratch / "case", options.side, options.steps), RANKS, "method scotch;")
    rate = link_rate(options.rate, SLOTS, RANKS)
    flags = ["--dry-run", "--topology", "topology.conf"]
    with cluster(f"{SLOTS},{SLOTS}/{SLOTS},{SLOTS}", rate, rate) as hosts:
        hosts.run(["cp", TOPOLOGY, "."], case.path)
        first = placed(case, "first", range(RANKS), SLOTS)
        solve(hosts, first)
        best = mapped(case, first.captures[0], *flags)["placement"]
        chosen = placements(best, options.placements)
        variants = {name: placed(case, f"rankfile{number}", chosen[name], SLOTS)
                    for number, name in enumerate(chosen)}
        play_rounds(hosts, list(variants.values()), options.rounds)

    qualities = [mapped(case, variant.captures[0], *flags, "--strategy=linear")["present"]
                 for variant in variants.values()]
    values = {name: [value(quality) for quality in qualities] for name, value in MEASURES.items()}
    times = {name: variant.steps_s for name, variant in variants.items()}
    medians = [median(each) for each in times.values()]
    notes = {name: correlations(each, medians) for name, each in values.items()}
    title = (f"Emulated: 2 sites of 2 hosts of {SLOTS} ranks, links of {rate or float('inf'):g} "
             f"Mbit/s. icoFoam, {options.side}³ cells cut by scotch. "
             f"Median and range of {options.rounds} rounds.")
    print(f"{title}\n{'':28} steps, s                  cost")
    for name, quality in zip(times, qualities):
        print(f"  {name:26}{spread(times[name]):22}{quality['cost'] / 1e9:9.2f}")
    for name, note in notes.items():
        print(f"  {name:27}{note}")
    print(f"In every run, all {check_same_fields(list(variants.values()))} written fields have the "
          "same bytes.")
    if options.plot:
        from placement_plot import plot  # Only this needs matplotlib.

        plot(options.plot, title, values, notes, times)
