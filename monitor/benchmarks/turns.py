"""Times two runs that take turns on the processors, so that both meet the same spells of noise."""

import os
import select
import signal
import subprocess
import time
from contextlib import suppress

from harness.cases import Case

TURN_S = 0.05


class Job:
    def __init__(self, case: Case) -> None:
        self.pids = case.path / "pids"
        self.pids.touch()
        command = case.command(wrapper=["sh", "-c", 'echo $$ >>pids; exec "$@" >>log', "sh"])
        self.process = subprocess.Popen(
            command, cwd=case.path, env={**os.environ, "PWD": str(case.path)},
            stdin=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self.ended = os.pidfd_open(self.process.pid)
        self.send(signal.SIGSTOP)
        self.seconds = 0.0

    def send(self, number: int) -> None:
        for pid in [self.process.pid, *map(int, self.pids.read_text().split())]:
            with suppress(ProcessLookupError):
                os.kill(pid, number)

    def take_turn(self) -> bool:
        """False once the job has ended."""
        begin = time.perf_counter()
        self.send(signal.SIGCONT)
        has_ended = bool(select.select([self.ended], [], [], TURN_S)[0])
        if not has_ended:
            self.send(signal.SIGSTOP)
        self.seconds += time.perf_counter() - begin
        if has_ended:
            os.close(self.ended)
            if self.process.wait() != 0:
                raise RuntimeError(f"{self.process.args!r} exited {self.process.returncode}")
        return not has_ended


def timed_in_turns(cases: list[Case]) -> list[float]:
    """The sum of each run's turns."""
    jobs = running = [Job(case) for case in cases]
    try:
        while running:
            running = [job for job in running if job.take_turn()]
    finally:
        for job in jobs:
            if job.process.poll() is None:
                job.send(signal.SIGKILL)
    return [job.seconds for job in jobs]
