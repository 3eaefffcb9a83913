"""Real runs that are wide, long, interrupted or in each other's way. The tests make them small."""

import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Callable

from emulator.network import tool
from harness.cases import MONITOR, Case, block_mesh
from harness.cluster import Cluster
from harness.programs import report, run

DELTA_T = 0.001
TIMEOUT_S = 3600


def cavity(path: Path, side: int) -> Case:
    case = Case.meshed("cavity", path)
    run(["bash", "-ec", block_mesh(f"{side} {side} 1")], path)
    case.add_functions(MONITOR)
    return case


def lasting(case: Case, steps: int) -> Case:
    """Up to step `steps`, which alone is written."""
    case.control(f"deltaT {DELTA_T}; endTime {steps * DELTA_T:g}; writeInterval {steps};")
    return case


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 300
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("the run did not get far enough in 300 s")
        time.sleep(0.2)


def lose_host(case: Case, hosts: Cluster, how: str) -> str:
    """Takes node1 from an endless run: "killed" its processes, or "unplugged" its links.

    Unplugged, the job hangs until it is killed, as by a scheduler. Gives the log.
    """
    lasting(case, 10**7).add_functions("foamScope { flushInterval 0.3; }")
    note_ids = ["sh", "-c", 'echo $$ $PPID >>"ids.$(hostname)" && exec "$@"', "sh"]
    hosts.run(["sh", "-c", '("$@"; touch ended) >log 2>&1 &', "sh",
               *case.command(wrapper=note_ids)], case.path)

    def all_have_steps() -> bool:
        if run(["foamscope", "report", "--steps", "3:"], case.path, check=False).returncode:
            return False
        return len(report(case.path, "--steps", "3:")["ranks"]) == case.ranks

    wait_until(all_have_steps)
    victims = "ids.node1"
    if how == "unplugged":
        hosts.run([tool("ip"), "link", "set", "node1", "down"], case.path)
        wait_until(lambda: time.time() - (case.path / "log").stat().st_mtime > 1)
        victims = "ids.*"
    hosts.run(["sh", "-c", f"kill -KILL $(cat {victims})"], case.path, check=False)
    wait_until((case.path / "ended").exists)
    if how == "unplugged":
        hosts.run([tool("ip"), "link", "set", "node1", "up"], case.path)
    return (case.path / "log").read_text()


def two_at_once(case: Case) -> list[str]:
    """Starts a decomposed case in serial and in parallel together. Gives the two logs.

    Each job waits at its first step until the other is there too.
    """
    wait = "touch met.$PPID; until [ $(ls met.* | wc -l) = 2 ]; do sleep 0.1; done"
    case.add_functions("meet { type systemCall; libs (utilityFunctionObjects); master true; "
                       f'executeCalls ("{wait}"); }}')
    with ThreadPoolExecutor() as pool:
        return [job.stdout for job in pool.map(Case.solve, [replace(case, ranks=1), case])]


def restart(case: Case, ranks: int, steps: int) -> Case:
    """Decomposes a finished run anew, to go on up to step `steps`."""
    run(["reconstructPar", "-latestTime"], case.path)
    lasting(case, steps).control("startFrom latestTime;")
    return case.decomposed(ranks, "-force", "-latestTime")
