"""Keeps a scripts/test-cluster up for several commands.

    with cluster("3,2/2,1", rate_mbit=200, site_rate_mbit=50) as hosts:
        before = hosts.link_bytes()
        hosts.run(["mpirun", "-n", "8", program], folder)
        left_site0 = hosts.link_bytes(since=before)["site0"].sent
"""

import json
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Iterator, Mapping, NamedTuple, Optional, Sequence

from emulator.layout import FOLDER
from harness.programs import ROOT, Argument, run

# Only the commands that run in a cluster can see this.
TOPOLOGY = FOLDER / "topology.conf"


class LinkBytes(NamedTuple):
    """Of whole Ethernet frames: about 5% more than the payload, and 2% of it the other way."""

    sent: int
    received: int


class Cluster:
    def __init__(self, requests: IO[str], answers: IO[str]) -> None:
        self._requests, self._answers = requests, answers

    def run(
        self,
        command: Sequence[Argument],
        cwd: Path,
        check: bool = True,
        env: Optional[Mapping[str, str]] = None,
        timeout_s: float = 120,
    ) -> "subprocess.CompletedProcess[str]":
        """As programs.run, on the login host. A timeout raises RuntimeError too."""
        request = [command, cwd.resolve(), check, dict(env or {}), timeout_s]
        print(json.dumps(request, default=str), file=self._requests, flush=True)
        answer = json.loads(self._answers.readline() or '"the test cluster has ended"')
        if isinstance(answer, str):
            raise RuntimeError(answer)
        return subprocess.CompletedProcess(command, *answer)

    def link_bytes(self, since: Optional[Mapping[str, LinkBytes]] = None) -> dict[str, LinkBytes]:
        """For each host ("node0") and, if there are several, each site ("site0")."""
        counts = {}
        for line in self.run(["link-bytes"], ROOT).stdout.splitlines():
            name, sent, received = line.split()
            before = since[name] if since else LinkBytes(0, 0)
            counts[name] = LinkBytes(int(sent) - before.sent, int(received) - before.received)
        return counts


@contextmanager
def cluster(slots: str, rate_mbit: float = 200, site_rate_mbit: float = 50) -> Iterator[Cluster]:
    """The arguments are those of scripts/test-cluster."""
    server = f"import sys; sys.path.insert(0, {str(ROOT / 'scripts')!r}); " \
             "from harness.cluster import serve; serve()"
    with subprocess.Popen(
        [str(ROOT / "scripts/test-cluster"), f"--slots={slots}", f"--rate={rate_mbit}",
         f"--site-rate={site_rate_mbit}", "--", sys.executable, "-c", server],
        stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
    ) as process:
        try:
            assert process.stdin and process.stdout
            if not process.stdout.readline():
                raise RuntimeError("the test cluster did not start; its message says why")
            yield Cluster(process.stdin, process.stdout)
        finally:
            process.kill()


def serve() -> None:
    """The other end of Cluster.run."""
    print("ready", flush=True)
    for line in sys.stdin:
        command, cwd, *options = json.loads(line)
        try:
            result = run(command, Path(cwd), *options)
            # Open MPI says this when its agent is quicker to start than it is itself to go on.
            errors = re.sub(r"(?m)^.*plm:rsh: Warning: setpgid.*\n", "", result.stderr)
            answer: object = [result.returncode, result.stdout, errors]
        except (RuntimeError, OSError, subprocess.TimeoutExpired) as error:
            answer = str(error)
        print(json.dumps(answer), flush=True)
