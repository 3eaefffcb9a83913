"""How near the reported waiting comes to the delays that a program injected and timed itself."""

from pathlib import Path
from statistics import median

from harness.delays import DRIFT, on_skewed_hosts, run_delays
from harness.programs import Argument


def measure(scratch: Path, rounds: int) -> None:
    errors: dict[tuple[str, str], list[float]] = {}
    drifts = []
    setups: dict[str, list[Argument]] = {"one clock": [], "skewed clocks": on_skewed_hosts()}
    for _ in range(rounds):
        for hosts, wrapper in setups.items():
            injected, found = run_delays(scratch, 2, 20, 5, wrapper)
            for delay in injected:
                reported = sum(state["time_s"] for state in delay.states_in(found)
                               if (state["kind"], state["call"], state["culprit"])
                               == (delay.kind, delay.call, 1))
                errors.setdefault((hosts, delay.kind), []).append(reported / delay.seconds - 1)
        drifts.append(1e6 * found["trace"]["max_clock_drift"])

    print(f"Reported against injected waiting: 5 delays of 20 ms in each way, {rounds} rounds")
    for (hosts, kind), values in errors.items():
        print(f"  {hosts:14} {kind:19} median {median(values):+6.2%}   "
              f"range {min(values):+.2%} to {max(values):+.2%}")
    print(f"Drift of {1e6 * DRIFT:.0f} ppm, found as {min(drifts):.0f} to {max(drifts):.0f}")
