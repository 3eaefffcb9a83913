"""Finds and runs what was built."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path
from typing import Any, Mapping, Optional, Sequence, Union

Argument = Union[str, Path]
ROOT = Path(__file__).resolve().parents[2]


def built(relative: str) -> Path:
    program = shutil.which("foamscope")
    if program is None:
        raise RuntimeError("foamscope is not on PATH; run this under scripts/with-env")
    return Path(program).parents[1] / relative


def run(
    command: Sequence[Argument],
    cwd: Path,
    check: bool = True,
    env: Optional[Mapping[str, str]] = None,
    timeout_s: float = 120,
) -> "subprocess.CompletedProcess[str]":
    """Runs a command, with `env` added. On a timeout, its children are killed with it."""
    with subprocess.Popen(
        [str(part) for part in command],
        cwd=cwd,
        env={**os.environ, "PWD": str(cwd), **(env or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            out, err = process.communicate(timeout=timeout_s)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGTERM)  # Lets mpirun take its ranks along.
            # mpirun can deadlock on its way out.
            with contextlib.suppress(subprocess.TimeoutExpired):
                process.wait(5)
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise
    if check and process.returncode != 0:
        raise RuntimeError(f"{command} exited {process.returncode}:\n{out[-3000:]}{err[-3000:]}")
    return subprocess.CompletedProcess(process.args, process.returncode, out, err)


def cost_of(command: Sequence[Argument], cwd: Path) -> tuple[float, float]:
    """Seconds of CPU time, at least one tick, and the peak of memory in MiB."""
    result = run(["/usr/bin/time", "-f", "%U %S %M", *command], cwd, timeout_s=3600)
    user_s, system_s, kib = map(float, result.stderr.split()[-3:])
    return max(round(user_s + system_s, 2), 0.01), round(kib / 1024, 1)


def mpirun(ranks: int) -> list[Argument]:
    return ["mpirun", "-n", str(ranks)]


def report(capture: Path, *flags: str) -> Any:
    return json.loads(run(["foamscope", "report", "--json", *flags, capture], ROOT).stdout)
