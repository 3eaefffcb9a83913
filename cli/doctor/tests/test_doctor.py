"""The real stack as it is, and then broken in one way at a time."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from harness.programs import ROOT, built, run

FOAM = Path(os.environ["WM_PROJECT_DIR"])
FORBID = f"{sys.executable} {Path(__file__).parent / 'forbid.py'}"
PLUGIN = built("lib/paraview/FoamScope/FoamScope.so")

beside_mpich = pytest.mark.skipif(
    not (FOAM / "lib/mpich-3.3").exists(), reason="needs conda-forge's OpenFOAM and its MPICH")


def is_running(pid):
    status = Path(f"/proc/{pid}/stat")
    return status.exists() and ") Z " not in status.read_text()


def test_the_real_stack_is_healthy_and_described_as_it_is(shell):
    checks = shell.doctor("")
    facts = {name: check["facts"] for name, check in checks.items()}
    has_transport = built("lib/foamscope-openmpi/mca_btl_foamscope.so").exists()
    counts = facts["counters"]["events"] != ["perf::TASK-CLOCK"]
    absent = {"transport": not has_transport, "plugin": not PLUGIN.exists(), "counters": not counts}
    assert {name: check["status"] for name, check in checks.items()} == {
        name: "note" if absent.get(name) else "ok" for name in checks}
    assert facts["openfoam"]["version"] == "v" + os.environ["FOAM_API"]
    assert facts["openfoam"]["label_bits"] == int(os.environ["WM_LABEL_SIZE"])
    assert facts["monitor"]["library"] == str(built("lib/libfoamScope.so"))
    assert facts["parallel"] == {"ranks": 2, "steps": 3}
    version = re.search(r"\d+\.\d+\.\d+", run(["mpirun", "--version"], shell.home).stdout)[0]
    assert {facts["mpi"][f"{who}_mpi"].split()[-1]
            for who in ("pstream", "foamscope", "launcher")} == {version}
    assert facts["transport"]["moved_bytes"] == (2 << 20 if has_transport else None)
    assert [path.name for path in shell.home.iterdir()] == ["tmp"]

    manual = (ROOT / "docs/doctor.md").read_text()
    for name in checks:
        assert all(f"`{key}`" in manual for key in [name, *checks[name], *facts[name]])


@pytest.mark.parametrize("arguments, cause", [
    ("mip", "mip"),
    ("--timeout 0", "--timeout"),
    ("--launcher 'mpirun -n 4'", "must start 2 ranks"),
    ("--launcher no-such-launcher", "no program no-such-launcher"),
    ("--launcher 'mpirun; date'", "not one plain command"),
    ("--scratch absent", "absent"),
])
def test_bad_usage_is_refused(shell, arguments, cause):
    done = shell.run(f"foamscope doctor {arguments}")
    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr


def test_a_lost_file_is_named(shell, copied):
    shell.check("installation", "ok")
    (copied / "libexec/foamscope-mapper").unlink()
    lost = shell.check("installation", "problem")
    assert lost["facts"]["missing"] == ["libexec/foamscope-mapper"]


def test_a_library_that_the_linker_does_not_find(shell, copied):
    program = copied / "libexec/foamscope-calibrate"
    program.write_bytes(program.read_bytes().replace(b"libhwloc.so", b"libelsew.so"))
    missing, = shell.check("installation", "problem")["facts"]["missing"]
    assert missing.startswith("libelsew.so")


def test_another_foamscope_first_on_path(shell, copied):
    shell.program = str(built("bin/foamscope"))
    shell.paste(shell.check("installation", "note"))
    shell.check("installation", "ok")


def test_no_openfoam_is_sourced(shell):
    shell.forget_openfoam()
    done = shell.run("foamscope doctor MONITOR")
    assert done.returncode == 1
    assert "openfoam: problem\nNo OpenFOAM is sourced." in done.stdout
    assert "monitor: note\nNot tried" in done.stdout
    mend = shell.check("openfoam", "problem")["mend"]["commands"][0]
    assert f"\n    {mend}\n" in done.stdout
    assert shell.run(f"echo foamscope doctor openfoam | {mend}").returncode == 0


def test_a_space_in_the_folder(shell):
    (shell.home / "a b").mkdir()
    shell.check("openfoam", "ok", behind="TMPDIR=~/'a b'")
    refused = shell.check("openfoam", "problem", "--scratch 'a b'")
    assert "=====" not in refused["found"] and "--scratch" in refused["mend"]["commands"][0]


def test_a_solver_that_fails_is_quoted_as_text(shell):
    shell.script("bin/laplacianFoam", r"printf 'no licence \033[2J\377\n'; exit 1")
    shell.type("PATH=~/bin:$PATH")
    assert "no licence" in shell.check("openfoam", "problem")["found"]
    assert "\033" not in shell.run("foamscope doctor openfoam").stdout


def test_the_library_and_its_dictionary_are_off_their_paths(shell):
    shell.type(f"LD_LIBRARY_PATH=${{LD_LIBRARY_PATH#{built('lib')}}}", "unset WM_PROJECT_SITE")
    lost = shell.check("monitor", "problem")
    assert "does not find libfoamScope.so" in lost["found"]
    shell.paste(lost)
    shell.paste(shell.check("include-func", "note"))
    shell.check("include-func", "ok")


def test_a_damaged_library_is_told_from_a_lost_one(shell, copied):
    (copied / "lib/libfoamScope.so").write_text("cut")
    assert "file too short" in shell.check("monitor", "problem")["found"]


def test_the_loaders_warning_is_shown(shell, copied):
    build, = (copied / "lib/foamscope").iterdir()
    build.rename(build.with_name("v2306-SPInt64-mpich"))
    refused = shell.check("monitor", "problem")
    assert "built for v2306-SPInt64-mpich" in refused["facts"]["warning"]
    assert refused["facts"]["warning"] in refused["found"]


def test_the_other_fork_is_recorded_by_run(shell):
    """Only the banner is openfoam.org's."""
    shell.script("bin/laplacianFoam",
                 f"echo Website: https://openfoam.org; exec {shutil.which('laplacianFoam')}")
    shell.type("PATH=~/bin:$PATH")
    checks = shell.doctor("monitor")
    assert checks["openfoam"]["facts"]["fork"] == "openfoam.org"
    assert (checks["monitor"]["status"], checks["monitor"]["facts"]["steps"]) == ("note", 3)


@beside_mpich
@pytest.mark.open_mpi
def test_another_mpis_launcher(shell):
    shell.type(f"PATH={FOAM}/bin:$PATH")
    wrong = shell.check("mpi", "problem")
    assert wrong["facts"]["launcher_mpi"].startswith("MPICH")
    shell.paste(wrong)
    shell.check("mpi", "ok")


@beside_mpich
@pytest.mark.open_mpi
def test_condas_dummy_pstream_and_then_its_other_mpi(shell):
    prefix = shell.home / "conda"
    (prefix / "bin").mkdir(parents=True)
    shutil.copy(FOAM / "bin/laplacianFoam", prefix / "bin")
    shutil.copytree(FOAM / "lib/dummy", prefix / "lib/dummy", copy_function=os.symlink)
    for entry in (FOAM / "lib").iterdir():
        if entry.name not in ("sys-mpich", "dummy"):
            (prefix / "lib" / entry.name).symlink_to(entry)
    shell.type(f"PATH={prefix}/bin:$PATH")
    dummy = shell.check("mpi", "problem", "--no-launch")
    assert dummy["facts"]["pstream"] == str(prefix / "lib/dummy/libPstream.so")
    real = f"{prefix}/lib/mpich-3.3/libPstream.so:{prefix}/lib/libOpenFOAM.so"
    preloading = shell.script("preloading", f'exec {FOAM}/bin/mpiexec -genv LD_PRELOAD {real} "$@"')
    bridged = shell.check("mpi", "problem", f"--launcher {preloading}")
    assert bridged["found"].startswith("Only under this launcher, OpenFOAM links MPICH")
    shell.paste(dummy)
    mixed = shell.check("mpi", "problem", "--no-launch")
    assert mixed["facts"]["pstream_mpi"].startswith("MPICH")
    assert mixed["facts"]["foamscope_mpi"].startswith("Open MPI")
    assert mixed["mend"]["commands"] == ["./Allwmake"]


def test_a_launcher_that_hangs_is_stopped_and_not_tried_again(shell):
    launcher = shell.script("queue", "sleep 1000 & echo $! >>~/waiting; wait")
    checks = shell.doctor(f"parallel,run --launcher {launcher} --timeout 0.2")
    assert (checks["parallel"]["status"], checks["run"]["status"]) == ("problem", "note")
    assert "--no-launch" in checks["parallel"]["mend"]["advice"]
    waiting = shell.home / "waiting"
    assert not any(map(is_running, waiting.read_text().split() if waiting.exists() else []))


def test_the_users_own_dictionary_is_named_and_not_replaced(shell):
    own = shell.home / ".OpenFOAM/caseDicts/postProcessing/foamScope"
    own.parent.mkdir(parents=True)
    own.write_text("type foamScope; libs (foamScope); enabled false;")
    mend = shell.check("include-func", "note")["mend"]
    assert "your own dictionary" in mend["advice"] and mend["commands"] == []


def test_a_launcher_is_found_from_where_it_was_typed(shell):
    shell.script("start", 'test -f "$3" && shift 3 && exec mpirun -n 2 "$@"')
    shell.script("hosts", "")
    shell.check("run", "ok", "--launcher './start hosts'")


def test_an_interrupt_leaves_nothing(shell):
    launcher = shell.script("queue", f"echo $$ >{shell.home}/pid; cd {shell.home}; mv pid waiting; "
                            "exec sleep 1000")
    with subprocess.Popen(["foamscope", "doctor", "run", "--launcher", launcher, "--timeout", "5m",
                           "--scratch", shell.home]) as doctor:
        while not (shell.home / "waiting").exists():
            assert doctor.poll() is None
            time.sleep(0.01)
        doctor.terminate()
    assert doctor.returncode == -signal.SIGTERM
    assert not is_running(int((shell.home / "waiting").read_text()))
    assert sorted(path.name for path in shell.home.iterdir()) == ["queue", "waiting"]


def test_nothing_is_launched_on_request_or_outside_a_job(shell):
    shell.forget_openfoam()
    shell.script("slurm/srun", "echo srun $1 $2 >>~/launched; exit 1")
    only_srun = f"PATH={shell.home}/slurm"
    assert "--launcher srun" in shell.check("mpi", "note", behind=only_srun)["mend"]["commands"][0]
    shell.check("run", "note", behind=only_srun)
    shell.check("run", "note", "--no-launch", behind=f"{only_srun} SLURM_JOB_ID=1")
    assert not (shell.home / "launched").exists()
    shell.check("run", "problem", behind=f"{only_srun} SLURM_JOB_ID=1")
    assert (shell.home / "launched").read_text() == "srun -n 2\n"


def test_ranks_that_do_not_see_the_folder(shell):
    shell.forget_openfoam()
    # The launcher and its ranks get a temporary folder of their own, as on another host.
    launcher = shell.script("elsewhere", """cd /; exec unshare --map-root-user --mount sh -ec '
        mount -t tmpfs none ~/tmp; export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
        TMPDIR=~/tmp exec mpirun "$@"' sh "$@" """)
    unseen = shell.check("run", "problem", f"--launcher {launcher}")
    assert f"does not have {shell.home}/tmp" in unseen["found"]
    again, = unseen["mend"]["commands"]
    assert shell.checks_of(f"{again} --timeout 200")["run"]["status"] == "ok"


@pytest.mark.open_mpi
def test_open_mpis_refusals_and_then_a_lost_component(shell, copied):
    shell.forget_openfoam()
    shell.program = f"'{copied}/bin/foamscope'"
    shell.type("unset ${!OMPI_ALLOW@} OMPI_MCA_rmaps_base_oversubscribe")
    as_root = "unshare --map-root-user"
    one_slot = "--launcher 'mpirun --host localhost:1'"
    for cause in ("root", "not enough slots"):
        refused = shell.check("run", "problem", one_slot, as_root)
        assert cause in refused["found"]
        shell.paste(refused)
    (copied / "lib/foamscope-openmpi/mca_btl_foamscope.so").unlink()
    assert "is missing" in shell.check("transport", "problem", one_slot, as_root)["found"]


@pytest.mark.open_mpi
def test_a_container_that_forbids_cross_memory_attach(shell):
    shell.forget_openfoam()
    shell.type("export OMPI_MCA_btl_vader_single_copy_mechanism=none")
    forbidden = shell.check("transport", "note", behind=f"{FORBID} process_vm_readv")
    assert "attach is forbidden" in forbidden["found"] and forbidden["facts"]["engines"] == []
    assert re.search("seccomp|Yama", forbidden["mend"]["advice"])


@pytest.mark.open_mpi
def test_a_device_that_may_not_be_opened(shell):
    """A plain file stands in for the module's device, in a /dev of our own."""
    shell.forget_openfoam()
    shell.type("export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1")
    behind = shell.script("with-device", """exec unshare --map-root-user --mount sh -ec '
        mkdir dev dev/shm; touch dev/foamscope; chmod 0 dev/foamscope
        for name in null zero urandom; do touch dev/$name; mount --bind /dev/$name dev/$name; done
        mount --rbind dev /dev
        exec setpriv --bounding-set -dac_override,-dac_read_search "$@"' sh "$@" """)
    closed = shell.check("transport", "note", behind=behind)
    assert "/dev/foamscope: Permission denied" in closed["found"]
    assert closed["mend"]["commands"] == ["sudo chmod 666 /dev/foamscope"]


@pytest.mark.parametrize("level, advice", [(2, "PERFMON"), (3, "perf_event_paranoid=2")])
def test_forbidden_counters(shell, level, advice):
    """The refusal is real, and the kernel's setting is a file that is mounted over it."""
    (shell.home / "level").write_text(f"{level}\n")
    behind = shell.script("at-level", """exec unshare --map-root-user --mount sh -ec '
        mount --bind ~/level /proc/sys/kernel/perf_event_paranoid; exec "$@"' sh "$@" """)
    forbidden = shell.check("counters", "note", behind=f"{behind} {FORBID} perf_event_open")
    assert (forbidden["facts"]["events"], forbidden["facts"]["perf_event_paranoid"]) == ([], level)
    assert advice in str(forbidden["mend"])


def test_no_timer_for_samples(shell):
    shell.type("ulimit -S -i 0")
    shell.paste(shell.check("samples", "note"))
    shell.check("samples", "ok")


@pytest.mark.skipif(not PLUGIN.exists(), reason="this stack is built without the plugin")
def test_another_paraview_and_then_no_plugin_path(shell):
    shell.script("other/paraview", "exit 1")
    shell.script("other/pvpython", "echo paraview version 5.99.1")
    shell.type("PATH=~/other:$PATH")
    wrong = shell.check("plugin", "problem")
    assert wrong["facts"]["paraview_version"] == "5.99.1"
    shell.paste(wrong)
    shell.type("unset PV_PLUGIN_PATH")
    shell.paste(shell.check("plugin", "note"))
    assert shell.check("plugin", "ok")["facts"]["loads"]
