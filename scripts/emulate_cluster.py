"""The program behind test-cluster. It starts itself again as the first process of new namespaces.

All that it builds belongs to those, so the kernel removes it when that process ends, however it
does.
"""

import argparse
import os
import re
import signal
import subprocess
import sys
from contextlib import suppress

from emulator.launchers import prepare_launchers
from emulator.layout import MAX_HOSTS, Layout
from emulator.network import build, tool

EPILOG = """\
COMMAND runs on a host of its own, "login", where mpirun starts ranks on node0, node1, ... It has:
  $TEST_CLUSTER/hostfile        for Open MPI, which uses it unless it is given another
  $TEST_CLUSTER/hostfile.hydra  the same for Hydra
  $TEST_CLUSTER/topology.conf   the sites, as Slurm's switches
  on-host HOST WORD...          runs a shell command there, as ssh would
  link-bytes                    prints each host and site, and the bytes that it sent and received

example: scripts/with-env scripts/test-cluster --slots 3,2/2,1 -- mpirun -n 8 hostname"""


def sites(text: str) -> list[list[int]]:
    if not re.fullmatch(r"[1-9][0-9]{0,3}([,/][1-9][0-9]{0,3})*", text):
        raise argparse.ArgumentTypeError(f"'{text}' is not like 4,4 or 3,2/2,1")
    slots = [[int(count) for count in site.split(",")] for site in text.split("/")]
    if sum(map(len, slots)) > MAX_HOSTS:
        raise argparse.ArgumentTypeError(f"there can be at most {MAX_HOSTS} hosts")
    return slots


def rate(text: str) -> float:
    if not (float(text) == 0 or 0.1 <= float(text) <= 1e5):
        raise argparse.ArgumentTypeError(f"'{text}' is neither 0 nor from 0.1 to 100000")
    return float(text)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "scripts/test-cluster", usage="%(prog)s [OPTIONS] -- COMMAND...", epilog=EPILOG,
        description="Emulates hosts with slow links, runs COMMAND, and removes them again.",
        formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--slots", type=sites, default="2,2", metavar="LIST",
                        help="each host's slots, with a / between sites (default: 2,2)")
    parser.add_argument("--rate", type=rate, default=200, metavar="MBIT",
                        help="of a host's link, each way, in Mbit/s; 0 is no limit (default: 200)")
    parser.add_argument("--site-rate", type=rate, default=50, metavar="MBIT",
                        help="the same for a site's link (default: 50)")
    parser.add_argument("command", nargs="+", help=argparse.SUPPRESS)
    return parser.parse_args()


def enter_namespaces() -> int:
    unshare = [tool("unshare"), *(["--map-root-user"] if os.geteuid() else []),
               "--net", "--uts", "--ipc", "--pid", "--mount-proc", "--kill-child"]
    trial = subprocess.run([*unshare, "true"], capture_output=True, text=True)
    if trial.returncode:
        raise RuntimeError("this needs root or unprivileged user namespaces; " + trial.stderr)
    status = subprocess.call(
        [tool("setpriv"), "--pdeathsig", "KILL", *unshare, sys.executable, "-B", *sys.argv],
        env={**os.environ, "TEST_CLUSTER": "starting"})
    return status if status >= 0 else 128 - status


def run_as_init(command: list[str], environment: dict[str, str]) -> int:
    """Also collects the launchers' daemons, which leave their parents."""
    process = subprocess.Popen(command, env=environment)
    while True:
        pid, status = os.wait()
        if pid == process.pid:
            return 128 + os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)


def main() -> int:
    options = parse()
    if os.getpid() != 1 or os.environ.get("TEST_CLUSTER") != "starting":
        return enter_namespaces()
    layout = Layout(options.slots, options.rate, options.site_rate)
    build(layout)
    return run_as_init(options.command, prepare_launchers(layout))


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        try:
            sys.exit(main())
        except (RuntimeError, OSError) as error:
            print(f"test-cluster: {str(error).strip()}", file=sys.stderr)
            sys.exit(2)
    sys.exit(128 + signal.SIGINT)
