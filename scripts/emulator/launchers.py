"""The files and variables with which Open MPI's mpirun and Hydra reach the emulated hosts."""

import os
from pathlib import Path

from emulator.layout import DATA_NET, FOLDER, LAUNCH_NET, Layout

OPEN_MPI = {
    "orte_default_hostfile": f"{FOLDER}/hostfile",
    "plm": "rsh",
    "plm_rsh_agent": "on-host",
    "plm_rsh_no_tree_spawn": "1",
    # Linux may schedule each session as a group, and a rank could then not yield to another host's.
    "orte_leave_session_attached": "1",
    "orte_tmpdir_base": "/dev/shm",  # Which is each host's own, and goes with it.
    "oob_tcp_if_include": f"{LAUNCH_NET}.0/24",
    "btl_tcp_if_include": f"{DATA_NET}.0/24",
    "pml": "ob1",
    "btl": "self,vader,tcp",
    "if_base_do_not_resolve": "1",
    "rtc_hwloc_vmhole": "none",
    # Each host takes this machine's cores for its own. Only a rankfile or --bind-to should bind.
    "hwloc_base_binding_policy": "none",
    "mpi_yield_when_idle": "1",
}
OTHERS = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "HYDRA_HOST_FILE": f"{FOLDER}/hostfile.hydra",
    "HYDRA_LAUNCHER": "rsh",
    "HYDRA_LAUNCHER_EXEC": f"{FOLDER}/bin/on-host",
    # UCX would see that the hosts share a kernel, and use its memory.
    "UCX_TLS": "tcp,self",
    "UCX_NET_DEVICES": "eth0",
    "FI_PROVIDER": "tcp",
    "FI_TCP_IFACE": "eth0",
    "TEST_CLUSTER": str(FOLDER),
}


def topology_conf(layout: Layout) -> str:
    lines = [f"SwitchName={site} Nodes="
             + ",".join(host.name for host in layout.hosts if host.site == site)
             for site in layout.sites]
    if len(lines) > 1:
        lines.append("SwitchName=top Switches=" + ",".join(layout.sites))
    return "\n".join(lines) + "\n"


def prepare_launchers(layout: Layout) -> dict[str, str]:
    """Writes the files, and returns the command's environment."""
    for name, between in (("hostfile", " slots="), ("hostfile.hydra", ":")):
        (FOLDER / name).write_text(
            "".join(f"{host.name}{between}{host.slots}\n" for host in layout.hosts))
    (FOLDER / "topology.conf").write_text(topology_conf(layout))
    (FOLDER / "bin").symlink_to(Path(__file__).resolve().parent / "bin")
    return {**os.environ, **OTHERS, "PATH": f"{FOLDER}/bin:{os.environ['PATH']}",
            **{f"OMPI_MCA_{name}": value for name, value in OPEN_MPI.items()}}
