"""Runs commands in a real kernel, under QEMU, with the module loaded."""

import os
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Mapping, Optional, Sequence

from harness.kernels import build_module, unpacked

KERNEL_OPTIONS = (
    "console=ttyS0 loglevel=3 hostname=guest "
    "panic=-1 oops=panic panic_on_warn=1 softlockup_panic=1 "
    # What costs time under emulation, or takes a busy host for broken hardware.
    "mitigations=off cryptomgr.notests tsc=reliable no_timer_check pci=noacpi "
    "workqueue.cpu_intensive_thresh_us=0 "
    "initcall_blacklist=init_kprobe_trace,tracer_init_tracefs,trace_eval_init"
)
DEBUG_OPTIONS = "slub_debug=FZP page_poison=1 preempt=full"
HARMLESS = re.compile(r"loading out-of-tree module taints kernel|hrtimer: interrupt took")


class GuestError(RuntimeError):
    """The kernel complained, the module would not unload, or time ran out."""


def run_in_guest(
    series: str,
    commands: Sequence[str],
    exchange: Path,
    env: Optional[Mapping[str, str]] = None,
    timeout_s: float = 300,
    memory_mib: int = 1024,
    debug: bool = False,
) -> "list[subprocess.CompletedProcess[str]]":
    """Boots once, and runs each shell command in turn, as root, whatever the last one's status.

    The commands see the host's files read-only, and its environment with `env` added. They start
    in `exchange`, the only folder whose changes reach the host; those to /tmp, /run and /dev/shm
    last until the end of the boot. `debug` turns the kernel's own checks of memory on.
    """
    exchange = exchange.resolve()
    with tempfile.TemporaryDirectory(prefix="foamscope-guest-") as name:
        work = Path(name)
        (work / "results").mkdir()
        scripts = [as_script(command, exchange, env or {}) for command in commands]
        pack_initramfs(work, series, scripts, exchange)
        failure = boot(qemu_command(work, series, exchange, memory_mib, debug), timeout_s)
        console = read(work / "console")
        failure = failure or complaints(console)
        results = [work / "results" / numbered(index) for index in range(len(commands))]
        if failure:
            started = [(c, r) for c, r in zip(commands, results) if r.with_suffix(".out").exists()]
            last = "".join(
                f"Last command: {command}\n{read(result.with_suffix('.out'))[-3000:]}"
                f"{read(result.with_suffix('.err'))[-3000:]}" for command, result in started[-1:])
            raise GuestError(f"Linux {series}: {failure}\nConsole:\n{console[-8000:]}\n{last}")
        return [
            subprocess.CompletedProcess(
                command, int(read(result.with_suffix(".status"))),
                read(result.with_suffix(".out")), read(result.with_suffix(".err")))
            for command, result in zip(commands, results)
        ]


def numbered(index: int) -> str:
    return f"{index:05}"


def read(path: Path) -> str:
    return path.read_text(errors="replace") if path.exists() else ""


def as_script(command: str, exchange: Path, env: Mapping[str, str]) -> str:
    variables = {**os.environ, "PWD": str(exchange), "TMPDIR": "/tmp",
                 "OMPI_ALLOW_RUN_AS_ROOT": "1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1", **env}
    words = ["/usr/bin/env", "-i", "-C", str(exchange)]
    words += [f"{key}={value}" for key, value in variables.items()]
    return "exec " + shlex.join(words + ["/bin/sh", "-c", command])


def pack_initramfs(work: Path, series: str, scripts: Sequence[str], exchange: Path) -> None:
    tree = work / "tree"
    (tree / "commands").mkdir(parents=True)
    for index, script in enumerate(scripts):
        (tree / "commands" / numbered(index)).write_bytes(os.fsencode(script))
    (tree / "exchange-path").write_bytes(bytes(exchange))
    shutil.copy(Path(__file__).with_name("guest-init"), tree / "init")
    shutil.copy(unpacked("tools") / "bin/busybox", tree)
    shutil.copy(build_module(series), tree)
    shutil.copytree(unpacked(series) / "modules", tree / "modules")
    names = "".join(f"{path.relative_to(tree)}\n" for path in sorted(tree.rglob("*")))
    with open(work / "initramfs", "wb") as archive:
        subprocess.run(["cpio", "--create", "--quiet", "--format=newc", "--owner=0:0"],
                       input=names.encode(), stdout=archive, cwd=tree, check=True)


def qemu_command(work: Path, series: str, exchange: Path, memory_mib: int,
                 debug: bool) -> list[str]:
    def escaped(path: Path) -> str:
        return str(path).replace(",", ",,")

    def share(tag: str, path: Path, options: str = "") -> list[str]:
        return ["-virtfs", f"local,path={escaped(path)},mount_tag={tag},security_model=none,"
                           f"multidevs=remap{options}"]

    return [
        # It dies with us, even if we are killed.
        "setpriv", "--pdeathsig", "KILL",
        "qemu-system-x86_64", "-accel", "tcg", "-smp", "2", "-nic", "none", "-m", str(memory_mib),
        # Wider vectors are slower to emulate. Without RDRAND, cookies would wait for entropy.
        "-cpu", "Nehalem,+rdrand",
        "-nodefaults", "-display", "none", "-no-reboot",
        "-serial", f"file:{work / 'console'}",
        "-kernel", str(unpacked(series) / "vmlinux"), "-initrd", str(work / "initramfs"),
        "-append", f"{KERNEL_OPTIONS} {DEBUG_OPTIONS if debug else ''}",
        *share("root", Path("/"), ",readonly=on"),
        *share("exchange", exchange),
        *share("results", work / "results"),
    ]


def boot(command: Sequence[str], timeout_s: float) -> Optional[str]:
    """Returns what went wrong with QEMU itself."""
    try:
        qemu = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True,
                              timeout=timeout_s)
    except subprocess.TimeoutExpired:
        return f"timed out after {timeout_s} s"
    return f"QEMU exited {qemu.returncode}: {qemu.stderr}" if qemu.returncode else None


def complaints(console: str) -> Optional[str]:
    watched = re.search(r"guest: ready\n(.*)guest: done\n", console, re.DOTALL)
    if not watched:
        return "the guest stopped early"
    lines = [line for line in watched[1].splitlines() if not HARMLESS.search(line)]
    return "\n".join(lines) or None
