"""The slowdown benchmark in instructions, which other load on the machine does not change."""

import re
from pathlib import Path
from typing import Optional

from harness.programs import run
from slowdown import BASELINE, prepare

# A waiting rank spins, so the inside of these calls is noise. To leave it out makes the baseline
# smaller and the ratio larger. The queries that the monitor adds are counted.
UNCOUNTED = ["Init*", "Finalize", "Wait*", "Test", "Testa*", "Testsome", "All*", "Bcast", "Barrier",
             "Gather*", "Scatter*", "Send", "Recv", "Probe", "Isend", "Irecv"]


def measure(scratch: Path, steps: Optional[int]) -> None:
    callgrind = ["valgrind", "-q", "--tool=callgrind", "--callgrind-out-file=callgrind.%p",
                 *(f"--toggle-collect=PMPI_{name}" for name in UNCOUNTED), "--collect-atstart=yes"]
    counts = {}
    for name, case in prepare(scratch, steps).items():
        run(case.command(wrapper=callgrind), case.path, timeout_s=3600)
        counts[name] = sum(
            int(total) for file in case.path.glob("callgrind.*")
            for total in re.findall(r"^totals: (\d+)", file.read_text(errors="replace"), re.M))

    print("Instructions outside MPI's communication calls, over both ranks and all threads")
    for name, count in counts.items():
        print(f"  {name:26} {count:18,}   {count / counts[BASELINE] - 1:+.2%}")
