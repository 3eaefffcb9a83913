"""Runs the MPI program with injected delays, on one host or on emulated ones."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Sequence

from harness.hosts import for_each_rank, on_named_hosts
from harness.programs import Argument, built, mpirun, report, run

OFFSET_S = 3600
DRIFT = 2e-3


def on_skewed_hosts() -> list[Argument]:
    """Gives each rank a host name of its own, and a clock that is ahead and runs fast."""
    library = built("testing/libskewed_clock.so")
    return [*on_named_hosts("rank"), *for_each_rank('SKEW_TIMES=$rank exec "$@"'), "env",
            f"SKEW_OFFSET_S={OFFSET_S}", f"SKEW_DRIFT={DRIFT}", f"LD_PRELOAD={library}"]


@dataclass(frozen=True)
class Injected:
    """In the scope `name`, `rank` waited `seconds` in `call` for the last rank."""

    name: str
    kind: str
    call: str
    rank: int
    seconds: float

    def states_in(self, found: Any) -> list[Any]:
        """The report's wait states of this rank and scope, largest first."""
        return [state for state in found["waits"]["states"]
                if (state["scope"], state["rank"]) == (self.name, self.rank)]


def run_delays(folder: Path, ranks: int, delay_ms: int, repeats: int,
               wrapper: Sequence[Argument] = (),
               flags: Sequence[str] = ()) -> tuple[list[Injected], Any]:
    out = run([*mpirun(ranks), *wrapper, "foamscope", "run", *flags, "--", built("testing/delays"),
               str(delay_ms), str(repeats)], folder).stdout
    rows = [line.split("\t") for line in out.splitlines()]
    return ([Injected(name, kind, call, int(rank), float(seconds))
             for name, kind, call, rank, seconds in rows], report(folder))
