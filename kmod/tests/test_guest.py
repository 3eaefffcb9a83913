"""The guest itself: that it shows the host, and that its checks can fail."""

from pathlib import Path

import pytest

from harness.guest import GuestError, run_in_guest
from harness.kernels import SERIES


def test_commands_see_the_host_and_write_only_to_the_exchange(tmp_path):
    exchange = tmp_path / "an exchange, 'quoted'"
    exchange.mkdir()
    (tmp_path / "beside").write_text("host")
    streams, _, system, loopback = run_in_guest(SERIES[0], [
        'cat ../beside; echo "$WORDS" >&2; exit 3',
        "echo guest > written; echo guest > ../beside",
        "touch /usr/written",
        "cat /sys/class/net/*/flags",
    ], exchange, env={"WORDS": "a  'b' $c"})
    assert (streams.returncode, streams.stdout, streams.stderr) == (3, "host", "a  'b' $c\n")
    assert {path.name: path.read_text() for path in exchange.iterdir()} == {"written": "guest\n"}
    assert (tmp_path / "beside").read_text() == "host"
    assert "Read-only file system" in system.stderr
    assert loopback.stdout == "0x9\n"  # One interface, which is a loopback and up.


def test_a_warning_a_taint_and_a_module_in_use_each_fail_the_boot(tmp_path):
    with pytest.raises(GuestError) as raised:
        run_in_guest(SERIES[0], [
            "echo '<4>a made-up warning' > /dev/kmsg",
            "echo 64 > /proc/sys/kernel/tainted",
            "sleep 600 < /dev/foamscope &",
        ], tmp_path)
    complaints = str(raised.value).split("Console:")[0]
    for words in ("a made-up warning", "tainted: 12352", "still in use"):
        assert words in complaints


def test_a_timeout_leaves_no_qemu(tmp_path):
    with pytest.raises(GuestError, match="timed out"):
        run_in_guest(SERIES[0], ["sleep 600"], tmp_path, timeout_s=0.5)
    children = [pid for path in Path("/proc/self/task").glob("*/children")
                for pid in path.read_text().split()]
    assert not [pid for pid in children if "qemu" in Path(f"/proc/{pid}/comm").read_text()]
