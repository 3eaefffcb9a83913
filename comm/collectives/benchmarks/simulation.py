"""The three trees under SimGrid's SMPI, which runs our code and simulates the network."""

import random
from pathlib import Path

from harness.programs import ROOT, run

RANKS_PER_HOST, HOSTS_PER_SWITCH, SWITCHES_PER_SITE = 16, 4, 4
WORKLOADS = {"bcast:8": "broadcast, 8 B", "bcast:1048576": "broadcast, 1 MiB",
             "sum:8": "allreduce, 8 B"}
# Bandwidth each way, and latency.
MEMORY, HOST, SWITCH, SITE = ("40GBps", "0.3us"), ("25Gbps", "1us"), ("25Gbps", "2us"), \
    ("5Gbps", "50us")
OPTIONS = [
    "smpi/simulate-computation:no", "smpi/tmpdir:.",
    # Links as they are given, without SMPI's corrections for one particular TCP cluster.
    "network/model:CM02", "network/crosstraffic:0", "network/TCP-gamma:0",
    "smpi/bw-factor:0:1", "smpi/lat-factor:0:1",
    # For what is not timed. SMPI's defaults take a message for each pair of ranks.
    "smpi/allgather:rdb", "smpi/allreduce:rdb", "smpi/barrier:ompi_recursivedoubling",
]


def platform(hosts: int) -> str:
    def links_above(host: int) -> list[str]:
        switch = host // HOSTS_PER_SWITCH
        return [f"host{host}", f"switch{switch}", f"site{switch // SWITCHES_PER_SITE}"]

    def link(name: str, speeds: tuple[str, str], sharing: str) -> str:
        return (f'<link id="{name}" bandwidth="{speeds[0]}" latency="{speeds[1]}" '
                f'sharing_policy="{sharing}"/>')

    def route(source: int, target: int) -> str:
        apart = [pair for pair in zip(links_above(source), links_above(target))
                 if pair[0] != pair[1]]
        steps = [f'<link_ctn id="{up}" direction="UP"/>' for up, _ in apart]
        steps += [f'<link_ctn id="{down}" direction="DOWN"/>' for _, down in reversed(apart)]
        path = "".join(steps) or f'<link_ctn id="memory{source}"/>'
        return f'<route src="h{source}" dst="h{target}" symmetrical="NO">{path}</route>'

    links = {name: speeds for host in range(hosts)
             for name, speeds in zip(links_above(host), (HOST, SWITCH, SITE))}
    return "\n".join([
        '<?xml version="1.0"?>', '<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">',
        '<platform version="4.1"><zone id="all" routing="Full">',
        *(f'<host id="h{host}" speed="1Gf" core="{RANKS_PER_HOST}"/>' for host in range(hosts)),
        *(link(f"memory{host}", MEMORY, "SHARED") for host in range(hosts)),
        *(link(name, speeds, "SPLITDUPLEX") for name, speeds in links.items()),
        *(route(source, target) for source in range(hosts) for target in range(hosts)),
        "</zone></platform>"])


def placements(hosts: int) -> dict[str, list[int]]:
    """Each rank's host. Scattered is block, on hosts that are listed in no order."""
    ranks = range(hosts * RANKS_PER_HOST)
    listed = random.Random(1).sample(range(hosts), hosts)
    return {"block": [rank // RANKS_PER_HOST for rank in ranks],
            "cyclic": [rank % hosts for rank in ranks],
            "scattered": [listed[rank // RANKS_PER_HOST] for rank in ranks]}


def compile_for_smpi(scratch: Path) -> None:
    folder = ROOT / "comm/collectives"
    sources = [*sorted(folder.glob("*.cpp")), ROOT / "mapping/machine.cpp",
               folder / "benchmarks/simulated.cpp"]
    (scratch / "all.cpp").write_text("".join(f'#include "{source}"\n' for source in sources))
    # Unoptimised, since computing takes no simulated time. Each rank is a copy of this library in
    # one process, and must have its own inline variables.
    run(["smpicxx", "-std=c++20", "-O0", "-s", "-fno-gnu-unique", "-DSMPI_NO_OVERRIDE_MALLOC",
         f"-I{ROOT}", "all.cpp", "-o", "simulated"], scratch)


def measure(scratch: Path, sites: int, names: list[str]) -> None:
    hosts = sites * SWITCHES_PER_SITE * HOSTS_PER_SWITCH
    compile_for_smpi(scratch)
    (scratch / "platform.xml").write_text(platform(hosts))
    print(f"SIMULATED: microseconds for a call, on {hosts * RANKS_PER_HOST} ranks, {hosts} hosts "
          f"and {sites} sites")
    print(f"  {'':28} {'binomial':>10} {'two-level':>10} {'tree':>10}")
    for name in names:
        places = placements(hosts)[name]
        (scratch / "hosts").write_text("".join(f"h{host}\n" for host in places))
        out = run(["smpirun", "-np", str(len(places)), "-platform", "platform.xml",
                   "-hostfile", "hosts", *(f"--cfg={option}" for option in OPTIONS), "./simulated",
                   *map(str, (RANKS_PER_HOST, HOSTS_PER_SWITCH, SWITCHES_PER_SITE)), *WORKLOADS],
                  scratch, timeout_s=1800).stdout
        rows = [line.split() for line in out.splitlines()]
        for workload, title in WORKLOADS.items():
            times = " ".join(f"{float(row[2]) * 1e6:10.0f}" for row in rows if row[1] == workload)
            print(f"  {name:10} {title:17} {times}", flush=True)
