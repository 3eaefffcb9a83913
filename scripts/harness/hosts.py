"""Hosts that are only names: the ranks still talk through shared memory."""

from harness.programs import Argument


def for_each_rank(script: str) -> list[Argument]:
    """Runs a shell script, with the rank in $rank and the rest of the command in "$@"."""
    return ["sh", "-c", f"rank=$OMPI_COMM_WORLD_RANK$PMI_RANK; {script}", "sh"]


def on_named_hosts(number: str) -> list[Argument]:
    """Puts each rank on nodeN, where N is a shell's arithmetic, such as "rank % 2"."""
    # MPICH's transport cannot look into /proc of a rank in another user namespace.
    return ["env", "UCX_POSIX_USE_PROC_LINK=n", "unshare", "--map-root-user", "--uts",
            *for_each_rank(f'hostname "node$(({number}))" && exec "$@"')]
