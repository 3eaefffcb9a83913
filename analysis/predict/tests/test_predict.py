"""foamscope predict and report --machine, on captures of real runs."""

import json

import pytest

from harness.programs import ROOT, mpirun, report, run

FIXTURES = ROOT / "analysis/findings/tests/fixtures"
SERIAL, PARALLEL = FIXTURES / "pitzDaily-serial.fscope", FIXTURES / "pitzDaily.fscope"


def predict(*arguments):
    return json.loads(run(["foamscope", "predict", "--json", *arguments], ROOT).stdout)


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    folder = tmp_path_factory.mktemp("machine")
    run([*mpirun(2), "foamscope", "calibrate"], folder)
    return folder / "machine.json"


def altered(machine, path, **entries):
    path.write_text(json.dumps({**json.loads(machine.read_text()), **entries}))
    return path


def test_a_recorded_count_has_its_own_time_and_others_are_extrapolated():
    rows = {row["ranks"]: row for row in predict(PARALLEL, "-n", "4,2,1")["predictions"]}
    wall_s = report(PARALLEL)["run"]["wall_s"]
    assert rows[2]["time_s"] == pytest.approx(wall_s, rel=0.01)
    assert rows[2]["core_hours"] == pytest.approx(2 * wall_s / 3600, rel=0.01)
    assert rows[2]["efficiency"] == pytest.approx(rows[1]["time_s"] / (2 * rows[2]["time_s"]))
    assert [rows[ranks]["extrapolated"] for ranks in (1, 2, 4)] == [
        ["ranks"], [], ["ranks", "hosts"]]


def test_more_cells_and_lower_demands_earn_more_cores():
    counts = [predict(SERIAL, *flags)["recommended_ranks"] for flags in (
        [], ["--cells", "2.5M"], ["--cells", "2.5M", "--min-efficiency", "20%"])]
    assert counts[0] < counts[1] < counts[2]


def test_slow_links_keep_the_run_on_one_host(machine, tmp_path):
    slow = altered(machine, tmp_path / "slow.json", cores=2, links=[
        {"level": "machine", "hosts": 8, "latency_s": 1e-3, "bytes_per_s": 1e6}])
    result = predict(PARALLEL, "--cells", "80k", "--on", slow)
    assert result["recommended_ranks"] <= 2 < predict(PARALLEL, "--cells", "80k")[
        "recommended_ranks"]
    assert all("machine" in row["extrapolated"] for row in result["predictions"])


def test_the_text_gives_the_count_the_rule_and_the_doubts():
    said = " ".join(run(["foamscope", "predict", SERIAL], ROOT).stdout.split())
    assert f"Use {predict(SERIAL)['recommended_ranks']} core" in said
    assert "70% or more" in said and "only a serial run was recorded" in said


def test_a_report_judges_memory_by_the_file_and_warns_of_another_processor(machine, tmp_path):
    narrow = altered(machine, tmp_path / "narrow.json", cpu_model="Z80", cache_bytes=4096, memory=[
        {"ranks": ranks, "bytes_per_s": 2e9} for ranks in (1, 2)])
    narrow.write_bytes(b"\xef\xbb\xbf" + narrow.read_bytes() + b"\r\n")
    result = run(["foamscope", "report", "--json", "--machine", narrow, PARALLEL], ROOT)
    assert "memory-bandwidth" in [each["id"] for each in json.loads(result.stdout)["findings"]]
    assert "another processor (Z80" in result.stderr
    assert "another processor (Z80" in predict(PARALLEL, "--machine", narrow)["notes"][0]
    assert "memory-bandwidth" not in json.dumps(report(PARALLEL))


@pytest.mark.parametrize("arguments, message", [
    (["--cells", "lots"], '--cells "lots"'),
    (["-n", "2,0"], '--ranks "0"'),
    (["-n", "1M"], "more than the mesh's 12225 cells"),
    (["--min-efficiency", "70"], "0% to 100%"),
    (["--machine", "README.md"], "README.md: not JSON"),
    (["--on", "CMakePresets.json"], "CMakePresets.json: not a machine file"),
    ([FIXTURES / "aachenBomb.fscope"], "runs of one case"),
    ([FIXTURES / "blocks-by-turns.fscope"], "no time steps"),
])
def test_bad_input_is_named(arguments, message):
    result = run(["foamscope", "predict", SERIAL, *arguments], ROOT, check=False)
    assert result.returncode == 2 and message in result.stderr
