"""The rules, on the real captures of record_fixtures.py and on generated ones."""

import functools
import re
from dataclasses import dataclass
from pathlib import Path

import pytest
from pytest import approx

from harness.programs import built, report, run

FIXTURES = Path(__file__).parent / "fixtures"
HEALTHY = "nothing worth changing"
JARGON = re.compile(r"\b(MPI|ranks?|halos?|reductions?|collectives?|latency|NUMA)\b", re.I)


@functools.cache
def stored(name, *flags):
    return report(FIXTURES / f"{name}.fscope", *flags)


def ids(found):
    return [finding["id"] for finding in found["findings"]]


def firm(found):
    """The findings that the run is long enough to settle, and that are worth acting on."""
    return [finding for finding in found["findings"] if finding["severity"] != "low"]


def only(found, rule):
    (finding,) = [finding for finding in found["findings"] if finding["id"] == rule]
    return finding


def pasted(finding):
    return finding["change"]["where"] + ": " + " ".join(finding["change"]["text"].split())


def wall_s(found):
    return found["run"]["wall_s"]


@dataclass
class Fault:
    name: str
    rule: str
    details: dict
    change: str
    ranks: list = None
    saves: object = wall_s  # What the gain is a gain of; None if it is not time.
    beside: tuple = ()  # Other rules that have their own cause in this case.


SCOTCH = "system/decomposeParDict: numberOfSubdomains 2; method scotch; #remove"
ACROSS = "method hierarchical; #remove hierarchicalCoeffs coeffs { n (2 1 1); }"
SHARED_MEMORY = "launcher: mpirun -n 2 --mca pml ob1 --mca btl self,vader icoFoam -parallel"
BOUND = "launcher: mpirun -n 2 --map-by core --bind-to core simpleFoam -parallel"
FAULTS = [
    Fault("uneven-cells", "load-imbalance", {"cause": "cells", "trend": "steady"}, SCOTCH, [0]),
    Fault("uneven-parcels", "load-imbalance", {"cause": "parcels"}, ACROSS, [1]),
    Fault("uneven-chemistry", "load-imbalance", {"cause": "chemistry"}, ACROSS, [1]),
    Fault("uneven-refinement", "load-imbalance", {"cause": "refinement"},
          "mpirun -n 2 redistributePar -parallel -overwrite", [0], beside=("mesh-motion-cost",)),
    Fault("shared-core", "slow-rank", {"cause": "shared-core"}, "command line: ps -eo", [1]),
    Fault("tiny-mesh", "too-few-cells-per-rank", {"ranks": "1"}, "launcher: icoFoam",
          saves=lambda found: wall_s(found) * found["run"]["ranks"] / 2),
    Fault("tcp-within-host", "reduction-latency", {"cause": "transport"}, SHARED_MEMORY),
    Fault("scattered-parts", "halo-volume", {"cause": "decomposition"}, SCOTCH),
    Fault("narrow-link", "halo-volume", {"cause": "slow-link"}, SHARED_MEMORY),
    # With the transport on, copying is still most of what this program does.
    Fault("blocks-by-turns", "large-local-messages", {},
          "launcher: mpirun -n 2 foamscope run --transport auto -- large_blocks ...",
          beside=("halo-volume",)),
    # The emulated hosts share their cores.
    Fault("neighbours-apart", "poor-placement", {"cause": "numbering"},
          "command line: foamscope map ", beside=("oversubscribed",)),
    Fault("large-coarsest-level", "gamg-coarsest-level", {"cause": "too-large", "field": "p"},
          "system/fvSolution: solvers { p { nCellsInCoarsestLevel 10;"),
    Fault("unpreconditioned", "linear-solver-cost", {"cause": "method", "solver": "nonePCG"},
          "p { solver GAMG; smoother GaussSeidel; tolerance 1e-06; relTol 0.1; }"),
    Fault("oversolved", "linear-solver-cost", {"cause": "tolerance"},
          "p { relTol 0.05; solver GAMG; tolerance 1e-06; }"),
    Fault("needless-digits", "linear-solver-cost", {"cause": "tolerance"},
          "pFinal { tolerance 1e-8; solver PCG; relTol 0; }"),
    Fault("unreachable-tolerance", "max-iterations-hit", {"cause": "unreachable-tolerance"},
          "pFinal { tolerance 1e-8; solver GAMG; relTol 0; }"),
    Fault("low-iteration-limit", "max-iterations-hit", {"cause": "low-limit", "field": "p"},
          "p { maxIter 1000;", saves=None),
    Fault("shuffled-mesh", "mesh-ordering", {}, "command line: renumberMesh -overwrite"),
    Fault("writing-each-step", "write-cost", {"cause": "interval"},
          "system/controlDict: writeFormat binary; writeInterval "),
    Fault("streamlines-each-step", "function-object-cost", {"object": "streamlines"},
          "functions { streamlines { writeControl timeStep; writeInterval 20; } }"),
    Fault("output-on-master", "function-object-cost", {"object": "pictures"},
          "functions { pictures {", [0]),
    Fault("mesh-moved-each-corrector", "mesh-motion-cost", {"cause": "outer-correctors"},
          "system/fvSolution: PIMPLE { moveMeshOuterCorrectors no; }"),
    Fault("refining-each-step", "mesh-motion-cost", {"cause": "refinement"},
          "constant/dynamicMeshDict: refineInterval 2;"),
    Fault("text-mesh", "startup-cost", {"cause": "ascii"}, "foamFormatConvert -constant",
          saves=lambda found: found["run"]["startup_s"]),
    Fault("unbound", "unbound-ranks", {}, BOUND, [0, 1], saves=None),
    Fault("four-ranks-on-two-cores", "oversubscribed", {"cause": "too-many-ranks"}, SCOTCH,
          [0, 1, 2, 3]),
    Fault("two-ranks-on-one-core", "oversubscribed", {"cause": "binding"}, BOUND, [0, 1]),
    Fault("growing-memory", "memory-growth", {}, "functions { average { enabled false; } }",
          saves=None),
    Fault("growing-average", "slowdown-over-time", {"object": "average"},
          "functions { average { enabled false; } }"),
]


def each(faults):
    return pytest.mark.parametrize("fault", faults, ids=lambda fault: fault.name)


def test_every_rule_has_a_planted_fault():
    # memory-bandwidth also takes a machine file; analysis/predict/tests has its tests.
    header = (FIXTURES.parents[1] / "rules.h").read_text()
    rules = re.findall(r"^void (\w+)\(Review& review\)", header, re.M)
    assert len(rules) == 19
    assert {fault.rule for fault in FAULTS} == {rule.replace("_", "-") for rule in rules}


@each(FAULTS)
def test_a_planted_fault_gives_one_finding_with_its_cause_and_change(fault):
    found = stored(fault.name)
    finding = only(found, fault.rule)
    assert fault.details.items() <= finding["details"].items()
    assert finding["ranks"] == (fault.ranks or [])
    assert fault.change in pasted(finding)
    assert {other["id"] for other in firm(found)} <= {fault.rule, *fault.beside}
    # Start-up in so short a run, and moves that cost nothing, are no cause for alarm.
    is_minor = fault.rule in ("startup-cost", "unbound-ranks")
    assert (finding["severity"] == "low") == is_minor == (HEALTHY in found["verdict"])


@each(FAULTS)
def test_the_twin_is_free_of_it(fault):
    twin = stored(fault.name + ".cured")
    assert {finding["id"] for finding in firm(twin)} <= set(fault.beside)
    # The object still runs once, in a run of 20 steps; the mesh goes on refining unevenly.
    if fault.rule != "function-object-cost" and fault.name != "uneven-refinement":
        assert fault.rule not in ids(twin)


@each([fault for fault in FAULTS if fault.saves])
def test_the_gain_is_within_a_factor_of_three_of_what_the_change_saved(fault):
    saved = fault.saves(stored(fault.name)) - fault.saves(stored(fault.name + ".cured"))
    assert saved / 3 < only(stored(fault.name), fault.rule)["gain_s"] < saved * 3


def test_a_cloud_on_one_of_many_ranks_is_spread_by_weights():
    before, after = stored("parcels-on-one-of-eight"), stored("parcels-on-one-of-eight.cured")
    assert [finding["id"] for finding in firm(before)] == ["oversubscribed", "load-imbalance"]
    assert "weightField cellWeights;" in pasted(only(before, "load-imbalance"))

    def fullest(found):
        return max(rank["parcels"] for rank in found["ranks"]) / found["run"]["parcels"]

    assert fullest(before) > 0.7 and fullest(after) < 0.4


def test_the_leak_is_real_and_the_change_ends_it():
    def peak(name):
        return stored(name)["ranks"][0]["resident_bytes"]

    assert peak("growing-memory") > peak("growing-memory.cured") + 16 * 2**20


@pytest.mark.parametrize("name", [
    "pitzDaily-serial", "pitzDaily", "mixerVesselAMI2D", "counterFlowFlame2D", "motorBike"])
def test_a_healthy_tutorial_has_nothing_worth_changing(name):
    found = stored(name)
    assert HEALTHY in found["verdict"] and "short" in found["verdict"]
    assert firm(found) == []
    assert not any("engineer" in finding["roles"] for finding in found["findings"])


def test_aachen_bomb_waits_more_and_more_for_the_rank_with_the_fuel():
    found = stored("aachenBomb")
    finding = only(found, "load-imbalance")
    assert firm(found) == [finding]
    assert finding["details"] == {"cause": "chemistry", "trend": "growing"}
    assert finding["ranks"] == [max(found["ranks"], key=lambda rank: rank["parcels"])["rank"]]


def test_a_refining_dam_break_is_not_blamed_for_its_longer_steps():
    found = stored("damBreakWithObstacle")
    assert [finding["id"] for finding in firm(found)] == ["mesh-motion-cost"]
    assert "slowdown-over-time" not in ids(found)


def test_the_one_output_of_a_short_motor_bike_is_only_tentative():
    finding = only(stored("motorBike"), "function-object-cost")
    assert finding["details"] == {"object": "wallBoundedStreamLines", "tentative": "true"}
    assert stored("motorBike")["gain_s"] == 0


def test_a_rotor_is_not_told_to_move_less_often():
    reasons = {each["id"]: each["reason"] for each in stored("mixerVesselAMI2D")["ruled_out"]}
    assert "would change the results" in reasons["mesh-motion-cost"]


@pytest.mark.parametrize("name, words", [
    ("neighbours-together", "but the best placement found would save nothing"),
    ("fast-links", "100% of the data crosses between machines, but that costs"),
])
def test_another_placement_is_ruled_out_where_it_would_save_no_time(name, words):
    found = stored(name)
    (ruled_out,) = [each for each in found["ruled_out"] if each["id"] == "poor-placement"]
    assert "poor-placement" not in ids(found) and words in ruled_out["reason"]


@pytest.mark.parametrize("name, cause, words", [
    ("pitzDaily", "too_small", "the messages within hosts are too small"),
    ("blocks-exchanged", "both_busy", "both sides are busy already"),
])
def test_the_transport_is_ruled_out_for_halos_small_or_large(name, cause, words):
    found = stored(name)
    (ruled_out,) = [each for each in found["ruled_out"] if each["id"] == "large-local-messages"]
    assert "large-local-messages" not in ids(found) and words in ruled_out["reason"]
    assert found["transport"]["cause"] == cause


def test_the_transport_takes_the_place_of_the_advice_to_send_less():
    assert ids(stored("blocks-by-turns")) == ["large-local-messages"]
    assert ids(stored("blocks-exchanged")) == ["halo-volume"]


def test_many_calls_that_take_no_time_are_ruled_out():
    reasons = {each["id"]: each["reason"] for each in stored("pitzDaily")["ruled_out"]}
    assert re.search(r"would not help: it makes \d\d% of the MPI calls, but takes [\d.]+%",
                     reasons["gamg-coarsest-level"])


@pytest.mark.parametrize("name", sorted(path.stem for path in FIXTURES.glob("*.fscope")))
def test_findings_are_ranked_complete_and_plain(name):
    found = stored(name)
    gains = [finding["gain_s"] for finding in found["findings"]]
    counted = [f["gain_s"] for f in found["findings"] if "tentative" not in f["details"]]
    assert gains == sorted(gains, reverse=True)
    assert max(counted, default=0) - 1e-9 <= found["gain_s"] <= sum(counted) + 1e-9
    assert JARGON.findall(found["verdict"]) == []
    for finding in found["findings"]:
        assert all(finding[key] for key in ("title", "action", "evidence", "advice", "basis"))
        assert JARGON.findall(finding["title"] + " " + finding["action"]) == []


def test_a_selection_is_judged_by_itself():
    assert ids(stored("uneven-cells", "--ranks", "1")) == []
    assert "load-imbalance" in ids(stored("uneven-cells", "--steps", "10:30"))
    assert "startup-cost" not in ids(stored("text-mesh", "--steps", "1"))
    assert "this part of the run" in stored("pitzDaily", "--steps", "20:90")["verdict"]


def generated(folder, *flags):
    """By default 32 ranks on 4 hosts, for over a minute."""
    run([built("testing/generate_capture"), "--ranks=32", "--ranks-per-host=8", "--steps=200",
         "--cores-per-host=8", "--cells=100000", "--trace-interval=100", *flags, folder], Path("/"))
    return folder


@pytest.fixture(scope="module")
def healthy_cluster(tmp_path_factory):
    return report(generated(tmp_path_factory.mktemp("healthy") / "capture"))


def test_a_generated_healthy_cluster_has_no_finding(healthy_cluster):
    assert healthy_cluster["findings"] == []
    assert healthy_cluster["verdict"] == "There is nothing worth changing in this run."


# The generator has its own model of what each fault costs.
@pytest.mark.parametrize("trace", ["--trace-interval=100", "--trace-interval=0"])
@pytest.mark.parametrize("flag, rule, details, ranks, change", [
    ("--slow-host=2", "slow-rank", {"extent": "host", "host": "node002"}, list(range(16, 24)),
     "sbatch --exclude=node002"),
    ("--slow-rank=5", "slow-rank", {"extent": "core", "host": "node000"}, [5], "node000"),
    ("--imbalance=0.4", "load-imbalance", {"cause": "cells", "trend": "steady"}, [31],
     "numberOfSubdomains 32;"),
    ("--refinement=2", "load-imbalance", {"cause": "refinement", "trend": "growing"}, [24],
     "mpirun -n 32 redistributePar"),
    ("--latency=500", "reduction-latency", {"cause": "network"}, [], "--mca pml ucx"),
    ("--growth=1", "slowdown-over-time", {"cause": "other"}, [], "--steps 151:"),
], ids=lambda value: value if str(value).startswith("--") and "=" in value else "")
def test_a_generated_fault_on_a_cluster(
        tmp_path, healthy_cluster, trace, flag, rule, details, ranks, change):
    found = report(generated(tmp_path / "capture", flag, trace))
    (finding,) = found["findings"]
    assert (finding["id"], finding["ranks"]) == (rule, ranks)
    assert details.items() <= finding["details"].items() and change in pasted(finding)
    assert finding["gain_s"] == approx(wall_s(found) - wall_s(healthy_cluster), rel=0.3)


def test_overlapping_gains_are_not_counted_twice(tmp_path, healthy_cluster):
    found = report(generated(tmp_path / "capture", "--imbalance=0.6", "--growth=2"))
    assert sorted(ids(found)) == ["load-imbalance", "slowdown-over-time"]
    assert found["gain_s"] < 0.9 * sum(finding["gain_s"] for finding in found["findings"])
    assert found["gain_s"] == approx(wall_s(found) - wall_s(healthy_cluster), rel=0.15)


@pytest.mark.parametrize("flags, expected", [([], []), (["--slow-host=2"], ["slow-rank"])])
def test_a_host_that_lost_half_its_steps_changes_nothing(tmp_path, flags, expected):
    capture = generated(tmp_path / "capture", "--steps=600", "--trace-interval=0", *flags)
    file = capture / "node001.fscope"
    file.write_bytes(file.read_bytes()[:file.stat().st_size // 2])
    found = report(capture)
    assert not found["run"]["complete"] and ids(found) == expected
