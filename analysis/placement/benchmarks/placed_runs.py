"""Runs a case on the test cluster under given placements, in interleaved rounds."""

import os
import random
import shutil
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Sequence

from harness.cases import Case
from harness.cluster import Cluster
from harness.placements import written_fields
from harness.programs import report

CORES = len(os.sched_getaffinity(0))


def link_rate(mbit_per_core: float, slots: int, ranks: int) -> float:
    """The hosts share this machine's cores, so each has a link to match its share of them."""
    return mbit_per_core * min(CORES, ranks) * slots / ranks


@dataclass
class Variant:
    case: Case
    command: str
    steps_s: list[float] = field(default_factory=list)  # The time loop, by the capture.
    whole_s: list[float] = field(default_factory=list)  # From launch to exit.
    link_mb: list[float] = field(default_factory=list)  # Sent by all hosts.
    captures: list[Path] = field(default_factory=list)
    fields: list[dict[str, str]] = field(default_factory=list)


def placed(case: Case, name: str, placement: Sequence[int], slots: int) -> Variant:
    """Binds the ranks as the rankfiles of foamscope map do, so that only their hosts differ."""
    (case.path / name).write_text("".join(
        f"rank {rank}=node{slot // slots} slot={slot % slots * min(CORES, slots) // slots}\n"
        for rank, slot in enumerate(placement)))
    return Variant(case, f"mpirun -n {case.ranks} -rf {name} {case.tutorial.solver} -parallel")


def solve(hosts: Cluster, variant: Variant) -> None:
    case = variant.case
    for file in written_fields(case):
        (case.path / file).unlink()
    before, begin = hosts.link_bytes(), time.perf_counter()
    hosts.run(["sh", "-c", variant.command], case.path, timeout_s=600)
    variant.whole_s.append(time.perf_counter() - begin)
    variant.link_mb.append(sum(count.sent for link, count in hosts.link_bytes(before).items()
                               if link.startswith("node")) / 1e6)
    kept = case.path / f"capture{len(list(case.path.glob('capture*')))}"
    variant.captures.append(Path(shutil.move(next(case.captures.iterdir()), kept)))
    variant.steps_s.append(report(kept)["run"]["wall_s"])
    variant.fields.append(written_fields(case))


def play_rounds(hosts: Cluster, variants: Sequence[Variant], rounds: int) -> None:
    chance = random.Random(1)
    for _ in range(rounds):
        for variant in chance.sample(variants, len(variants)):
            solve(hosts, variant)


def check_same_fields(variants: Sequence[Variant]) -> int:
    """Returns the number of files that each run wrote."""
    first = variants[0].fields[0]
    if not first or any(fields != first for variant in variants for fields in variant.fields):
        raise RuntimeError("the runs of one decomposition wrote different fields")
    return len(first)
