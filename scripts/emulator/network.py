"""Builds the hosts and their links. Only for the first process of fresh namespaces.

    node0:eth0 -- node0 \\
    node1:eth0 -- node1 - switch-site0 - up-site0 -- site0 - top - site1 -- ...

All but the hosts' eth0 stay with the login host. Both ends of a link limit what they send.
"""

import os
import shutil
import socket
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import Sequence

from emulator.layout import DATA_NET, FOLDER, LAUNCH_NET, LOGIN_ADDRESS, Host, Layout

FRAME_BYTES = 1514
# No chatter on the links, and a TCP that does not depend on this machine's settings. Nothing is
# ever dropped, so whatever it sent twice would only spoil the counts.
SETTINGS = {
    "ipv6/conf/default/disable_ipv6": "1",
    "ipv4/tcp_congestion_control": "reno",
    "ipv4/tcp_slow_start_after_idle": "0",
    "ipv4/tcp_early_retrans": "0",
    "ipv4/tcp_recovery": "0",
    "ipv4/tcp_reordering": "300",
}


def tool(name: str) -> str:
    found = shutil.which(name, path=f"{os.environ.get('PATH', '')}:/usr/sbin:/sbin")
    if found is None:
        raise RuntimeError(f"{name} is missing; 'scripts/setup test' installs it")
    return found


def call(command: Sequence[str], lines: Sequence[str] = ()) -> None:
    result = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True)
    if result.returncode:
        raise RuntimeError(f"'{' '.join(command)}' failed: {result.stderr}")


def configure(links: list[str], limits: list[str], where: Sequence[str] = ()) -> None:
    call([*where, tool("ip"), "-batch", "-"], ["link set lo up", *links])
    call([*where, tool("tc"), "-batch", "-"], limits)


def limit(device: str, rate_mbit: float) -> list[str]:
    if rate_mbit == 0:
        return []
    # An idle link passes a burst at once, so it is as small as lets a late timer keep the rate.
    burst = max(2 * FRAME_BYTES, round(rate_mbit * 1e6 / 8 * 100e-6))
    return [f"qdisc add dev {device} root tbf rate {rate_mbit:f}mbit burst {burst} limit 256m"]


def bridge(name: str) -> str:
    return f"link add {name} up type bridge mcast_snooping 0"


def start_host(host: Host) -> int:
    """Returns a process that holds the host's namespaces."""
    script = [f"hostname {host.name}",
              "mount -t tmpfs shm /dev/shm", "mount -t sysfs sys /sys",
              *(f"! test -e /proc/sys/net/{key} || echo {value} >/proc/sys/net/{key}"
                for key, value in SETTINGS.items()),
              "echo ready", "exec sleep infinity"]
    holder = subprocess.Popen(
        [tool("unshare"), "--net", "--uts", "--ipc", "--mount", "sh", "-ec", "\n".join(script)],
        stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    answer = holder.stdout.readline() if holder.stdout else ""
    if answer != "ready\n":
        raise RuntimeError(f"{host.name} cannot be started: {answer}")
    (FOLDER / f"{host.name}.pid").write_text(f"{holder.pid}\n")
    return holder.pid


def prepare_login(layout: Layout) -> None:
    socket.sethostname("login")
    with suppress(FileNotFoundError):
        Path("/proc/sys/net/ipv6/conf/default/disable_ipv6").write_text("1")
    # Covering /run also hides the sockets of this machine's name services.
    for folder in ("/run", "/dev/shm"):
        call([tool("mount"), "-n", "-t", "tmpfs", "private", folder])
    FOLDER.mkdir()
    (FOLDER / "hosts").write_text(
        f"127.0.0.1 localhost\n{LOGIN_ADDRESS} login\n"
        + "".join(f"{host.address(LAUNCH_NET)} {host.name}\n" for host in layout.hosts))
    call([tool("mount"), "--bind", str(FOLDER / "hosts"), "/etc/hosts"])


def build_switches(layout: Layout) -> None:
    links = [bridge("launch"), f"address add {LOGIN_ADDRESS}/24 dev launch", bridge("top")]
    limits = []
    for site in layout.sites:
        links.append(bridge(f"switch-{site}"))
        if len(layout.sites) > 1:
            links += [f"link add {site} up master top type veth peer name up-{site}",
                      f"link set up-{site} up master switch-{site}"]
            for end in (site, f"up-{site}"):
                limits += limit(end, layout.site_rate_mbit)
    configure(links, limits)


def connect(host: Host, pid: int, layout: Layout) -> None:
    configure([f"link add {host.name} up master switch-{host.site} type veth "
               f"peer name eth0 address {host.mac} netns {pid}",
               f"link add to-{host.name} up master launch type veth peer name launch netns {pid}"],
              limit(host.name, layout.rate_mbit))
    links = []
    for device, net in (("eth0", DATA_NET), ("launch", LAUNCH_NET)):
        links += [f"address add {host.address(net)}/24 dev {device}", f"link set {device} up"]
    # Asking for addresses would send broadcasts over each link, and fill the kernel's one table.
    links += [f"neighbour add {other.address(DATA_NET)} lladdr {other.mac} dev eth0 nud permanent"
              for other in layout.hosts if other != host]
    configure(links, limit("eth0", layout.rate_mbit), [tool("nsenter"), "-t", str(pid), "--net"])


def build(layout: Layout) -> None:
    prepare_login(layout)
    build_switches(layout)
    for host in layout.hosts:
        connect(host, start_host(host), layout)
