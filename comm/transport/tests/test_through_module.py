"""Real Open MPI ranks in a guest kernel under QEMU, where the engines are the module's."""

import shlex

import pytest

from checked import CHECKS, assert_all_carried, engines_of, passed, program, warnings
from harness.guest import run_in_guest
from harness.programs import mpirun
from harness.transport import with_component

pytestmark = pytest.mark.open_mpi

BOTH = {"kmod-map", "kmod-copy"}
SMALL = "--max-mib=4"
# Root's pins are not limited.
AS_NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "env", "HOME=/tmp"]


def line(*parts):
    return shlex.join(map(str, parts))


def on_two_ranks(*arguments, **settings):
    return line(*mpirun(2), *with_component(**settings), *program(*arguments))


def under_run(mode, *arguments):
    return line(*mpirun(2), "foamscope", "run", "-o", mode, "--transport", mode, "--",
                *program(*arguments))


@pytest.fixture(scope="module")
def exchange(tmp_path_factory):
    return tmp_path_factory.mktemp("guest")


@pytest.fixture(scope="module")
def ran(exchange):
    commands = {
        "all": under_run("kmod", *CHECKS),
        "copy": on_two_ranks(SMALL, "sizes", "idle_sender", "reused_buffers", kmod_map_from=-1),
        "map": on_two_ranks(SMALL, "sizes", "idle_sender", kmod_copy_from=-1, kmod_map_from=0),
        "map, cma": on_two_ranks("crowd", "send_modes", kmod_copy_from=-1),
        "limit": f"chmod 666 /dev/foamscope && ulimit -l 1500 && {line(*AS_NOBODY)} "
                 + on_two_ranks("send_modes", "both_directions", "crowd", engine="kmod"),
        # Nothing undoes this setting.
        "yama": "echo 3 >/proc/sys/kernel/yama/ptrace_scope && "
                + on_two_ranks("send_modes", "idle_sender"),
        "neither": "mv /dev/foamscope /dev/aside && " + on_two_ranks("send_modes"),
    }
    results = run_in_guest("6.1", list(commands.values()), exchange, memory_mib=2048)
    for result in results:
        assert result.returncode == 0, result
    return dict(zip(commands, results))


def test_every_payload_arrives_through_the_module(ran):
    results = passed(ran["all"].stdout, *CHECKS)
    assert_all_carried(results, BOTH)
    assert results["idle_sender"]["helped"] > 0
    assert engines_of(results["reused_buffers"]) == BOTH
    assert warnings(ran["all"].stderr) == []


def test_each_engine_can_carry_them_alone(ran):
    results = passed(ran["copy"].stdout, "sizes", "idle_sender", "reused_buffers")
    assert_all_carried(results, {"kmod-copy"})
    assert results["idle_sender"]["helped"] > 0

    results = passed(ran["map"].stdout, "sizes", "idle_sender")
    # With no least size, it also gets messages that hold no whole page.
    assert results["sizes"]["moved"]["kmod-map"] > results["sizes"]["due"]
    assert engines_of(*results.values()) == {"kmod-map"}
    assert results["idle_sender"]["helped"] > 0


def test_a_buffer_is_mapped_from_its_second_use_and_few_stay_pinned(ran):
    results = passed(ran["map, cma"].stdout, "crowd", "send_modes")
    assert engines_of(results["crowd"]) == {"cma"}
    assert "kmod-map" in engines_of(results["send_modes"])
    # It had 100 messages in flight, of 18 or 19 pages each.
    assert 64 * 18 <= results["crowd"]["pinned"] / 4096 <= 64 * 19


def test_what_is_too_large_to_pin_goes_by_the_next_engine(ran):
    results = passed(ran["limit"].stdout, "send_modes", "both_directions", "crowd")
    assert_all_carried(results, BOTH | {"cma"})
    assert engines_of(results["send_modes"]) == BOTH
    assert engines_of(results["both_directions"]) == {"cma"}
    assert ["see ulimit -l" in text for text in warnings(ran["limit"].stderr)] == [True]


def test_the_module_serves_where_yama_forbids_cross_memory_attach(ran):
    results = passed(ran["yama"].stdout, "send_modes", "idle_sender")
    assert_all_carried(results, BOTH)
    assert ran["yama"].stderr == ""


def test_with_neither_it_says_so_once_and_mpi_takes_its_own_path(ran):
    assert engines_of(*passed(ran["neither"].stdout, "send_modes").values()) == set()
    (told,) = ran["neither"].stderr.splitlines()
    assert "module is not loaded" in told and "kernel.yama.ptrace_scope is 3" in told
