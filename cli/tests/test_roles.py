"""Each role's report, on stored real captures and on generated ones."""

import re

import pytest
from pytest import approx

from harness.programs import ROOT, built, mpirun, report, run
from reporting import CAPTURE, ROLES, text, words

STORED = [CAPTURE, *sorted((ROOT / "analysis/findings/tests/fixtures").glob("**/*.fscope"))]
JARGON = re.compile(
    r"\b(MPI\w*|ranks?|halos?|collectives?|reductions?|allreduce|broadcasts?|barriers?|latency"
    r"|bandwidth|serialisation|NUMA|IPC|I/O)\b", re.I)
TO_PASTE = " " * 7

each_stored = pytest.mark.parametrize("capture", STORED, ids=lambda path: path.stem)


def generated(folder, *flags):
    run([built("testing/generate_capture"), *map(str, flags), folder / "capture"], folder)
    return folder / "capture"


@pytest.fixture(scope="module")
def slow_host(tmp_path_factory):
    """Host node002 has ranks 64 to 95, and computes slowly."""
    return generated(tmp_path_factory.mktemp("slow"), "--ranks", 256, "--ranks-per-host", 32,
                     "--steps", 20, "--iterations", 2, "--slow-host", 2)


def assert_fits_an_engineer(capture):
    found, shown = report(capture), text(capture)
    actions = [one for one in found["findings"] if "engineer" in one["roles"]][:3]
    lines = shown.splitlines()
    prose = [line for line in lines if not line.startswith(TO_PASTE)]
    assert len(lines) <= (40 if actions else 24)
    assert max(map(len, prose)) <= 80
    assert JARGON.findall("\n".join(prose)) == []
    assert " ".join(shown.split("\n\n")[1].split()).startswith(found["verdict"])
    assert len(re.findall(r"^\d\. ", shown, re.M)) == len(actions)
    pasted = " ".join(line for line in lines if line.startswith(TO_PASTE)).split()
    assert pasted == " ".join(one["change"]["text"] for one in actions if one["change"]).split()
    used = float(re.search(r"([\d.]+) core-hours used", shown)[1])
    assert used == approx(found["core_hours"]["used"], rel=0.05)


@each_stored
def test_the_engineer_gets_one_screen_without_jargon(capture):
    assert_fits_an_engineer(capture)


def test_the_engineer_gets_one_screen_for_a_large_run_with_many_faults(tmp_path):
    assert_fits_an_engineer(generated(
        tmp_path, "--ranks", 256, "--steps", 40, "--trace-interval", 0, "--imbalance", 0.4,
        "--write-interval", 1, "--leak", 900, "--growth", 1, "--unbound"))


@each_stored
def test_each_finding_reaches_its_experts_with_evidence(capture):
    findings = report(capture)["findings"]
    for role in ("developer", "hpc"):
        shown = words("--role", role, capture)
        assert not re.search(r"\b(nan|inf)\b", shown)
        for finding in findings:
            assert finding["id"] in shown
            assert (finding["evidence"] in shown) == (role in finding["roles"])


def test_the_three_reports_share_no_table(slow_host):
    headings = [re.findall(r"^## (.*)", text("--role", role.upper(), "--markdown", slow_host), re.M)
                for role in ROLES]
    assert all(headings)
    tables = [one for role in headings for one in role if not one.startswith(("Findings", "What"))]
    assert len(tables) == len(set(tables))


def test_a_slow_host_is_named_and_blamed(slow_host):
    found = report(slow_host)
    assert {state["culprit"] for state in found["waits"]["states"]} <= set(range(64, 96))
    assert sum(rank["caused_s"] for rank in found["ranks"]) == approx(
        sum(rank["wait_s"] for rank in found["ranks"]))
    assert sum(found["waits"]["by_kind"].values()) == approx(found["waits"]["wait_s"])
    assert found["scopes"][0]["wait_s"] == approx(found["waits"]["wait_s"])
    assert {row["equation"] for row in found["waits"]["equations"]} == {"p", "U", "k", "epsilon"}

    first_host = text("--role", "hpc", slow_host).split("\nBy host")[1].splitlines()[2].split()
    assert first_host[0] == "node002" and float(first_host[-2].rstrip("%")) > 80
    culprit = re.search(r"Rank (\d+) caused the most", words("--role", "developer", slow_host))
    assert 64 <= int(culprit[1]) < 96


def test_what_is_generated_or_estimated_says_so(slow_host):
    method = report(slow_host)["trace"]["method"]
    for role in ROLES:
        assert "generated from a model" in words("--role", role, slow_host)
        assert "generated" not in words("--role", role, CAPTURE)
    for role in ("developer", "hpc"):
        assert method in words("--role", role, slow_host)
        assert "has no traces" in words("--role", role, CAPTURE)
    assert "cache misses: not available" in words("--role", "developer", CAPTURE)


def test_the_event_limit_bounds_the_analysis(slow_host):
    whole = report(slow_host)["trace"]["events"]
    assert 0 < report(slow_host, "--trace-events", str(whole // 2))["trace"]["events"] < whole


def test_many_ranks_are_cut_to_their_extremes_unless_all_are_asked_for(slow_host):
    def ranks_in(*flags):
        table = text("--role", "hpc", *flags, slow_host).split("\nBy rank")[1].split("\n\n")[0]
        return [int(line.split()[0]) for line in table.splitlines()[2:]]

    by_mpi = [rank["rank"] for rank in sorted(report(slow_host)["ranks"], key=lambda r: r["mpi_s"])]
    assert ranks_in() == by_mpi[:4] + by_mpi[-4:]
    assert ranks_in("--full") == list(range(256))
    for role in ROLES:
        assert len(text("--role", role, slow_host).splitlines()) < 140


def test_one_rank_hears_nothing_of_waiting(tmp_path):
    capture = generated(tmp_path, "--ranks", 1, "--steps", 20)
    assert_fits_an_engineer(capture)
    for role in ROLES:
        assert not re.search("Waiting|Critical path|Load balance", text("--role", role, capture))


def test_a_program_without_steps(tmp_path):
    run([*mpirun(2), "foamscope", "run", "--", built("testing/known_traffic")], tmp_path)
    assert_fits_an_engineer(tmp_path)
    for role in ROLES:
        shown = text("--role", role, "--per-step", tmp_path)
        assert "By slice" in shown and not re.search("equation|By phase|By scope", shown)
