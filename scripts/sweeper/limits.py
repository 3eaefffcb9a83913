"""Runs a program under a limit of CPU time, which other work on the machine does not use up."""

import contextlib
import os
import re
import signal
import subprocess
import threading
from collections import defaultdict
from pathlib import Path
from typing import Mapping, Optional, Sequence

from harness.programs import Argument, run


class LeftOut(Exception):
    """The case says nothing about the monitor, for this cause."""


class TooCostly(LeftOut):
    pass


def cpu_s_of_children() -> dict[int, float]:
    """For each child of this process, with all that it has started."""
    children: dict[int, list[tuple[int, int]]] = defaultdict(list)
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError), open(f"/proc/{pid}/stat", "rb") as stat:
            fields = stat.read().rpartition(b")")[2].split()
            children[int(fields[1])].append((int(pid), sum(map(int, fields[11:15]))))

    def below(parent: int) -> int:
        return sum(ticks + below(pid) for pid, ticks in children[parent])

    return {pid: (ticks + below(pid)) / os.sysconf("SC_CLK_TCK")
            for pid, ticks in children[os.getpid()]}


def run_limited(
    command: Sequence[Argument], cwd: Path, cpu_s: float, timeout_s: float,
    env: Optional[Mapping[str, str]] = None,
) -> "subprocess.CompletedProcess[str]":
    """Raises TooCostly, or subprocess.TimeoutExpired."""
    done, exceeded = threading.Event(), threading.Event()

    def watch() -> None:
        while not done.wait(1):
            for child, used_s in cpu_s_of_children().items():
                if used_s > cpu_s:
                    exceeded.set()
                    with contextlib.suppress(ProcessLookupError):
                        os.killpg(child, signal.SIGTERM)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        result = run(command, cwd, False, env, timeout_s)
    finally:
        done.set()
        watcher.join()
    if exceeded.is_set():
        raise TooCostly(f"takes over {cpu_s:g} s of CPU time")
    return result


def error_in(output: str) -> Optional[str]:
    """The first words of OpenFOAM's or the shell's complaint."""
    output = re.sub(r"(?m)^\[\d+\] ?", "", output)
    found = re.search(r"FOAM FATAL (?:IO )?ERROR.*\s+((?:.+\n?){1,2})|(\S+: (?:command )?not found)"
                      r"|(sig(?:Fpe|Segv)::sigHandler)", output)
    return " ".join(found[found.lastindex or 0].split())[:160] if found else None


def cause_of(failure: "subprocess.CompletedProcess[str]") -> str:
    return error_in(failure.stdout + failure.stderr) or (
        f"exits {failure.returncode}: {' '.join(failure.stderr.split())[:160]}")
