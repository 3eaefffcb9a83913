"""Runs scripts in ParaView's own programs, on a display that nobody sees."""

import contextlib
import json
import os
import subprocess
import tempfile
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Iterator

from harness.programs import Argument, mpirun, run

PROLOGUE = """\
import json, sys
given = json.loads(sys.argv[1])
found = {}
"""
EPILOGUE = """
with open(sys.argv[2], "w") as out:
    json.dump(found, out)
"""


@contextlib.contextmanager
def virtual_display() -> Iterator[str]:
    """Gives a value for DISPLAY."""
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1920x1200x24", "-nolisten", "tcp",
               "-noreset"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            number = server.stdout.readline().strip()
            if not number:
                raise RuntimeError("Xvfb did not start")
            yield f":{number}"
        finally:
            server.terminate()


@dataclass(frozen=True)
class Outcome:
    found: Any
    messages: str  # What ParaView printed, its errors and warnings included.


def run_script(script: str, given: Any = None, display: str = "", ranks: int = 0,
               timeout_s: float = 120) -> Outcome:
    """Runs `script` in pvpython or, on `ranks` ranks, in pvbatch.

    The script reads `given`, in which paths have become strings, and fills the dictionary `found`.
    Both travel as JSON. It needs a display only to render.
    """
    with tempfile.TemporaryDirectory(prefix="foamscope-") as name:
        folder = Path(name)
        (folder / "script.py").write_text(PROLOGUE + textwrap.dedent(script) + EPILOGUE)
        program: list[Argument] = [*mpirun(ranks), "pvbatch"] if ranks else ["pvpython"]
        done = run([*program, "--dr", "script.py", json.dumps(given, default=os.fspath), "found"],
                   folder, env={"DISPLAY": display}, timeout_s=timeout_s)
        return Outcome(json.loads((folder / "found").read_text()), done.stdout + done.stderr)
