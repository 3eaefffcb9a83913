"""The tube conserves what it must, whatever the method and the number of ranks."""

import re

import pytest
from pytest import approx

from harness.programs import ROOT, built, mpirun, report, run

STEPS, IONS = 300, 3000
METHODS = ["datatype", "pack", "bytes"]


def figures(line):
    return dict(re.findall(r"(\w+) (\S+)(?:  |$)", re.sub("^(start|end) +", "", line)))


def tube(ranks, method):
    out = run([*mpirun(ranks), built("testing/tube"), method, str(STEPS), str(IONS)], ROOT).stdout
    return [figures(line) for line in out.splitlines()]


@pytest.fixture(scope="module")
def serial():
    return tube(1, "auto")


def test_count_and_charge_are_exact_and_energy_is_kept_to_round_off(serial):
    start, end, counts = serial
    assert start["ions"] == end["ions"] == str(IONS)
    assert start["charge"] == end["charge"]
    assert int(end["charge"]) == approx(IONS * (1 + 2 - 1) / 3, rel=0.1)
    assert [float(start["energy"]), float(end["energy"])] == approx([1.5 * IONS] * 2, rel=1e-13)
    assert start["checksum"] != end["checksum"] and 0.99 < float(end["radius"]) <= 1
    assert int(counts["bounces"]) > IONS
    assert int(counts["collisions"]) == approx(STEPS * (IONS / 10 - 32 / 2) / 2, rel=0.05)
    assert (counts["method"], counts["crossings"]) == ("bytes", "0")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("ranks", [2, pytest.param(5, marks=pytest.mark.many_ranks)])
def test_ions_cross_ranks_and_end_with_the_serial_runs_bits(serial, ranks, method):
    start, end, counts = tube(ranks, method)
    assert [start, end] == serial[:2] and counts["method"] == method
    # Kinetic theory: in a Maxwellian gas at kT = 1, each ion passes a plane at the rate
    # sqrt(2 / (pi m)) / length. Two in three have the mass 1, and the others 4.
    flux = IONS * (2 / 3.1416) ** 0.5 * (2 / 3 + 1 / 3 / 2) / 32
    assert int(counts["crossings"]) == approx(ranks * flux * STEPS * 0.05, rel=0.1)


def test_allrun_profiles_each_method(tmp_path):
    env = {"FOAMSCOPE_RUN": str(tmp_path / "my runs")}
    tutorial = ROOT / "tutorials/particles"
    assert run([tutorial / "Allrun", "many"], tmp_path, check=False, env=env).returncode == 2
    out = run([tutorial / "Allrun", "3"], tmp_path, env=env).stdout
    assert "Packing" in out and out.endswith("agree bit for bit.\n")
    crossings = int(re.search(r"crossings (\d+)", out)[1])
    sent = {method: next(call["bytes"] for call in report(tmp_path / "my runs/particles" / method)
                         ["mpi"] if call["call"] == "MPI_Isend") for method in METHODS}
    assert sent == {"datatype": 68 * crossings, "pack": 68 * crossings + 4 * 2 * 3,
                    "bytes": 72 * crossings}
    run([tutorial / "Allclean"], tmp_path, env=env)
    assert list((tmp_path / "my runs").iterdir()) == []
