"""Tracking and parcel transfer, on OpenFOAM's Lagrangian tutorials."""

import re

from pytest import approx

import checks
from harness.cases import IS_V1912, MONITOR
from harness.programs import report, run

PARTS = ["tracking", "transfer", "rest"]


def origins_on(case, rank):
    """The ranks that made the parcels which this one wrote."""
    file, = case.path.glob(f"processor{rank}/*/lagrangian/sprayCloud/origProcId")
    return set(re.findall(r"\d+", re.split("[({]", file.read_text().split("// * *")[1])[1]))


def test_a_spray_is_split_into_tracking_and_transfer_and_is_unchanged(short_case, tmp_path):
    case = short_case("aachenBomb", 2)
    case.control("endTime 4e-5; writeInterval 4e-5; writeFormat ascii; writePrecision 17;")
    case.append("constant/chemistryProperties", "chemistry off;")
    # The injector is beside the cut. This aims it across.
    injector, across = (0, "(1 -1 0)") if IS_V1912 else (1, "(-1 -1 0)")
    case.append("constant/sprayCloudProperties",
                "subModels { injectionModels { model1 { direction %s; } } }" % across)
    # In this one, each rank writes its own parcels to the same file, and the last one wins.
    case.add_functions(("distribtion1" if IS_V1912 else "distribution1") + " { enabled false; }")
    before = checks.files_of(case)
    plain = case.copy(tmp_path / "plain" / "case")
    plain.solve()
    case.add_functions(MONITOR.replace("}", "trace all; }"))
    case.solve()
    checks.assert_same_files(case, plain, before)
    assert str(injector) in origins_on(case, 1 - injector)

    found = report(case.path)
    checks.assert_time_adds_up(found)
    scopes, clouds = checks.scope_paths(found), found["clouds"]
    tracking, transfer = scopes["run/cloud/tracking"], scopes["run/cloud/parcel transfer"]
    # A move takes another round whenever a parcel has changed rank.
    extra_rounds = transfer["entries"] - found["run"]["steps"]
    # Parcels go one way here, and v1912 shows such a round only on the rank that got some.
    assert tracking["entries"] - found["run"]["steps"] == extra_rounds / (2 if IS_V1912 else 1) > 0
    assert tracking["mpi_calls"] == 0
    assert transfer["mpi_calls"] >= (3 if IS_V1912 else 4) * transfer["entries"]
    assert clouds["tracking"]["time_s"] == approx(tracking["time_s"])
    assert clouds["transfer"]["time_s"] == approx(transfer["time_s"])
    assert 0 < clouds["transfer"]["wait_s"] <= clouds["transfer"]["mpi_s"]
    assert clouds["longest_tracking_s"] >= clouds["tracking"]["time_s"]
    phase = next(phase for phase in found["phases"] if phase["phase"] == "clouds")
    assert sum(clouds[part]["time_s"] for part in PARTS) == approx(phase["time_s"])
    assert found["packing"] is None
    for role, words in [("engineer", "Tracking particles took"), ("developer", "Parcel transfer"),
                        ("hpc", "Parcel transfer")]:
        assert words in run(["foamscope", "report", "--full", "--role", role], case.path).stdout


def test_a_cloud_without_a_profiling_trigger_is_found_too(short_case):
    case = short_case("freeSpacePeriodic", 2)
    case.add_functions(MONITOR)
    case.solve()
    found = report(case.path)
    scopes = checks.scope_paths(found)
    assert scopes["run/cloud"]["entries"] == found["run"]["steps"] > 1
    assert scopes["run/cloud/parcel transfer"]["entries"] > found["run"]["steps"]


def test_a_serial_cloud_is_tracked_once_in_a_step_and_transfers_nothing(short_case):
    case = short_case("parcelInBox")
    case.add_functions(MONITOR)
    case.solve()
    found = report(case.path)
    assert checks.scope_paths(found)["run/cloud/tracking"]["entries"] == found["run"]["steps"]
    assert found["clouds"]["transfer"]["time_s"] == 0 < found["clouds"]["tracking"]["time_s"]


def test_streamlines_and_mesh_waves_are_no_clouds(short_case):
    case = short_case("pitzDaily", 2)
    case.append("constant/turbulenceProperties", "RAS { RASModel kOmegaSST; }")
    case.add_functions(MONITOR, "wall { type yPlus; libs (fieldFunctionObjects); }")
    case.solve()
    assert list(case.path.glob("postProcessing/sets/streamlines/*/*"))
    assert report(case.path)["clouds"] is None
