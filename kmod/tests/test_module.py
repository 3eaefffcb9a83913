"""The module in real kernels: kmod_tests, the udev rule, and a build by DKMS."""

import json
import re
import shlex

import pytest

from harness.guest import run_in_guest
from harness.kernels import SERIES, build_module, copy_sources, unpacked
from harness.programs import ROOT, built, run


def apply_udev_rule():
    udevadm = shlex.quote(str(unpacked("tools") / "bin/udevadm"))
    rule = shlex.quote(str(ROOT / "kmod/60-foamscope.rules"))
    return f"""set -e
        mkdir -p /run/udev/rules.d /run/no-rules
        cp {rule} /run/udev/rules.d
        # The host's own rules would take seconds to read.
        for folder in /lib/udev/rules.d /etc/udev/rules.d; do
            [ ! -d $folder ] || mount --bind /run/no-rules $folder
        done
        ln -s {udevadm} /run/systemd-udevd
        /run/systemd-udevd --daemon
        export SYSTEMD_IGNORE_CHROOT=1
        {udevadm} trigger --action=add --settle /dev/foamscope
        {udevadm} control --exit"""


@pytest.fixture(scope="module", params=SERIES)
def guest(request, tmp_path_factory):
    """One boot for each kernel. It fails on a kernel warning, or if the module won't unload."""
    open_as_user = "setpriv --reuid 1001 --regid 1001 --clear-groups sh -c ': <>/dev/foamscope'"
    commands = {
        "release": "uname -r",
        "open before rule": open_as_user,
        "rule": apply_udev_rule(),
        "open after rule": open_as_user,
        "tests": f"{shlex.quote(str(built('testing/kmod_tests')))} --gtest_output=json:tests.json",
    }
    folder = tmp_path_factory.mktemp("guest")
    results = run_in_guest(request.param, list(commands.values()), folder, debug=True,
                           env={"FOAMSCOPE_GUEST_MODULE": str(build_module(request.param))})
    return {"series": request.param, "folder": folder, **dict(zip(commands, results))}


def test_every_test_of_the_module_passes(guest):
    assert guest["release"].stdout.startswith(guest["series"] + ".")
    assert guest["tests"].returncode == 0, guest["tests"].stdout + guest["tests"].stderr
    report = json.loads((guest["folder"] / "tests.json").read_text())
    completed = [test for suite in report["testsuites"] for test in suite["testsuite"]
                 if test["result"] == "COMPLETED"]
    sources = "".join(path.read_text() for path in (ROOT / "kmod/tests").glob("*.cpp"))
    assert len(completed) == sources.count("\nTEST_F(")


def test_the_udev_rule_opens_the_device_to_users(guest):
    assert "Permission denied" in guest["open before rule"].stderr
    assert guest["rule"].returncode == 0, guest["rule"].stderr
    assert guest["open after rule"].returncode == 0, guest["open after rule"].stderr


def test_dkms_builds_it_under_the_projects_version(tmp_path):
    version = re.search(r"foamscope VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[1]
    headers = unpacked(SERIES[0]) / "headers"
    release = headers.resolve().name.removeprefix("linux-headers-")
    for name in ("sources", "tree", "modules"):
        (tmp_path / name).mkdir()
    dkms = [unpacked("tools") / "usr/sbin/dkms", "--sourcetree", tmp_path / "sources",
            "--dkmstree", tmp_path / "tree", "--installtree", tmp_path / "modules"]
    run([*dkms, "add", ROOT / "kmod"], tmp_path)
    run([*dkms, "build", f"foamscope/{version}", "-k", release, "--kernelsourcedir", headers],
        tmp_path)
    [module] = (tmp_path / "tree/foamscope" / version / release).glob("*/module/foamscope.ko")
    assert f"vermagic={release} ".encode() in module.read_bytes()


def test_make_explains_missing_headers(tmp_path):
    copy_sources(tmp_path)
    result = run(["make", f"KDIR={tmp_path}/none"], tmp_path, check=False)
    assert result.returncode != 0 and "No kernel headers" in result.stderr
