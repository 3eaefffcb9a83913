"""What foamscope map saves on a badly numbered decomposition, and on an ordinary one."""

import re
from argparse import Namespace
from array import array
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import Any

from harness.cases import Case
from harness.cluster import Cluster, cluster
from harness.figures import spread
from harness.placements import cube, decomposed, in_blocks, mapped
from harness.programs import run
from placed_runs import Variant, check_same_fields, link_rate, placed, play_rounds, solve

RANKS, SLOTS = 8, 4
# The worst numbering of 2 x 2 x 2 blocks: ranks 0 to 3 touch only ranks 4 to 7.
CHEQUERED = [0, 4, 5, 1, 6, 2, 3, 7]


def linear(case: Case) -> Variant:
    return placed(case, "linear", range(RANKS), SLOTS)


def record(hosts: Cluster, case: Case) -> Path:
    first = linear(case)
    solve(hosts, first)
    return first.captures[0]


def renumbered(case: Case, capture: Path) -> tuple[Variant, list[int]]:
    new = replace(case, path=case.path.with_name("renumbered"))
    # It is the case that is renumbered, so the capture has to be in its usual place.
    link = case.captures / "0"
    link.symlink_to(capture)
    found = mapped(case, case.path, "--renumber", new.path)
    link.unlink()
    for command in found["commands"][:-1]:
        run(["sh", "-c", command], case.path)
    return linear(new), found["renumbered"]["numbers"]


def velocities(case: Case, rank: int) -> "array[float]":
    (file,) = [each for each in case.path.glob(f"processor{rank}/*/U") if each.parent.name != "0"]
    data = file.read_bytes()
    start = re.search(rb"List<vector>\s*(\d+)\s*\(", data)
    assert start
    return array("d", data[start.end():start.end() + 24 * int(start[1])])


def largest_difference(old: Case, new: Case, numbers: list[int]) -> float:
    return max(abs(one - other) for rank, number in enumerate(numbers)
               for one, other in zip(velocities(old, rank), velocities(new, number), strict=True))


def show(name: str, variant: Variant, before: Variant) -> None:
    def saved(now: list[float], then: list[float]) -> str:
        shares = [1 - after / earlier for after, earlier in zip(now, then)]
        return f"{median(shares):4.0%} ({min(shares):.0%} to {max(shares):.0%})"

    line = f"  {name:22}{spread(variant.steps_s):23}{median(variant.link_mb):9.1f}  "
    if variant is not before:
        line += f"{saved(variant.steps_s, before.steps_s):22}"
        line += saved(variant.whole_s, before.whole_s)
    print(line)


def show_case(title: str, variants: dict[str, Variant], found: Any) -> None:
    before = variants["linear"]
    print(f"{title:24}{' steps, s':23}links, MB  {'saved of the steps':22}of launch to exit")
    for name, variant in variants.items():
        show(name, variant, before)
    estimates = [mapped(before.case, capture, "--dry-run")["saving"]["time_s"]
                 for capture in before.captures]
    savings = [then - now for then, now in zip(before.steps_s, variants["rankfile"].steps_s)]
    print(f"  Seconds saved: estimated {spread(estimates).strip()}, measured "
          f"{spread(savings).strip()}. foamscope map: {found['saving']['summary']}")
    files = check_same_fields([before, variants["rankfile"]])
    print(f"  With and without the rankfile, all {files} written fields have the same bytes.")


def measure(scratch: Path, options: Namespace) -> None:
    plain = cube(scratch / "scotch", options.side, options.steps)
    bad = in_blocks(plain.copy(scratch / "bad"), options.side, (2, 2, 2), CHEQUERED)
    cases = {"Badly numbered blocks": bad, "scotch": decomposed(plain, RANKS, "method scotch;")}
    rate = link_rate(options.rate, SLOTS, RANKS)
    variants, answers = {}, {}
    with cluster(f"{SLOTS},{SLOTS}", rate) as hosts:
        for title, case in cases.items():
            capture = record(hosts, case)
            answers[title] = mapped(case, capture)
            variants[title] = {"linear": linear(case),
                               "rankfile": Variant(case, answers[title]["commands"][-1])}
            if case is bad:
                new, numbers = renumbered(case, capture)
                variants[title]["renumbered"] = new
        play_rounds(hosts, [each for group in variants.values() for each in group.values()],
                    options.rounds)

    print(f"Emulated: 2 hosts of {SLOTS} ranks, links of {rate or float('inf'):g} Mbit/s. icoFoam, "
          f"{options.side}^3 cells, {options.steps} steps.\n"
          f"Median and range of {options.rounds} rounds, each in random order.")
    for title in cases:
        show_case(title, variants[title], answers[title])
    print("Renumbering changes the order of sums: velocities differ by at most "
          f"{largest_difference(bad, new.case, numbers):.1e} of the lid's.")
