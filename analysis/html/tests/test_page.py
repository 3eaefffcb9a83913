"""foamscope report --html, in headless Chromium. Expected figures come from the JSON report."""

import json
import re

import pytest
from pytest import approx
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

import reference_reader as reader
from captures import UNTRACED, generated, rename, traced_cavity
from harness.programs import ROOT, report, run

ROLES = ["engineer", "developer", "hpc"]
UNITS = {"": 1, "µs": 1e-6, "ms": 1e-3, "s": 1, "B": 1, "KiB": 2**10, "MiB": 2**20, "×": 1}
BLUE, ORANGE, RUST = (0, 114, 178), (230, 159, 0), (184, 74, 0)
BRIGHTEST = (253, 231, 37)


def amount(line):
    """The first figure after any colon, which a tooltip gives to three digits."""
    number, unit = re.match(r"([\d,.]*\d) ?([^\s,]*)", line.split(": ")[-1]).groups()
    return approx(float(number.replace(",", "")) * UNITS[unit], rel=6e-3, abs=0)


def mean(values):
    values = list(values)
    return sum(values) / len(values)


@pytest.fixture(scope="module")
def found():
    return report(UNTRACED, "--per-step")


def test_each_tab_has_its_roles_report(page):
    page.open(UNTRACED, "--role", "developer")
    assert page.panel().get_attribute("id") == "developer-panel"
    for role in ROLES:
        markdown = run(["foamscope", "report", "--markdown", "--role", role, UNTRACED], ROOT).stdout
        headings = re.findall(r"^##? (.*)", markdown.replace("\\", ""), re.M)
        shown = page.show(role).find_elements(By.CSS_SELECTOR, "h1, .lead > h2, .rest > h2")
        assert len(headings) > 1 and [heading.text for heading in shown] == headings
    assert "Chart.js Contributors\n * Released under the MIT License" in page.file.read_text()


def test_tabs_by_keyboard_and_by_link(page):
    page.open(UNTRACED)
    page.all("body")[0].send_keys(Keys.TAB)
    for key, role in [(Keys.RIGHT, "developer"), (Keys.END, "hpc"), (Keys.RIGHT, "engineer"),
                      (Keys.LEFT, "hpc"), (Keys.HOME, "engineer"), (Keys.LEFT, "hpc")]:
        page.driver.switch_to.active_element.send_keys(key)
        assert page.all("[aria-selected=true]") == [page.driver.switch_to.active_element]
        assert page.panel().get_attribute("id") == f"{role}-panel"
    page.driver.refresh()
    assert page.panel().get_attribute("id") == "hpc-panel"


def test_time_per_step(page, found):
    page.open(UNTRACED)
    chart = page.chart("hpc", "steps")
    for step in found["steps"][0], found["steps"][9]:
        parts = [mean(rank[key] for rank in step["ranks"])
                 for key in ("compute_s", "mpi_s", "io_s")]
        title, *lines = chart.tooltip_at(step["index"], 0.001)
        assert title.startswith(f"Step {step['index']},") and parts == list(map(amount, lines))
    assert chart.colour_at(10, parts[0] * 0.95) == BLUE
    assert chart.colour_at(10, parts[0] + parts[1] / 2) == ORANGE

    _, *lines = page.chart("developer", "phaseSteps").tooltip_at(10, 0.001)
    assert sum(amount(line).expected for line in lines) == approx(sum(parts), rel=6e-3)


def test_heat_map(page, found):
    page.open(UNTRACED, "--steps", "5:15")
    chart = page.chart("hpc", "heatMap")
    assert chart.range() == (4.5, 15.5)
    assert chart.colour_at(10, 0) == BRIGHTEST != chart.colour_at(11, 0)
    ranks = found["steps"][9]["ranks"]
    for quantity, key in [("Compute time", "compute_s"), ("MPI time", "mpi_s"),
                          ("I/O time", "io_s"), ("Cells", "cells"), ("Memory", "resident_bytes")]:
        chart.choose(quantity)
        for rank in ranks:
            who, when, value = chart.tooltip_at(10, rank["rank"])
            assert (who, when[:8]) == (f"Rank {rank['rank']}", "Step 10,")
            assert rank[key] == amount(value)
    chart.choose("Compute time against the mean")
    assert ranks[1]["compute_s"] / mean(rank["compute_s"] for rank in ranks) == amount(
        chart.tooltip_at(10, 1)[2])


def test_matrix(page, found):
    page.open(UNTRACED)
    chart = page.chart("hpc", "matrix")
    for quantity in "Bytes", "Messages":
        chart.choose(quantity)
        for sender in found["ranks"]:
            (peer,) = sender["peers"]
            pair, value = chart.tooltip_at(peer["rank"], sender["rank"])
            assert pair == f"Rank {sender['rank']} to rank {peer['rank']}"
            assert peer[quantity.lower()] == amount(value)
    assert chart.tooltip_at(0, 0) == []


def test_flame_graph_and_zooming(page, found):
    page.open(UNTRACED)
    chart = page.chart("developer", "flameGraph")
    root, first, second = [scope for scope in found["scopes"] if not scope["parent"]][:3]
    whole, inside = approx((0, root["time_s"])), first["time_s"] + second["time_s"] / 2
    assert chart.range() == whole
    name, total, own, mpi, *_ = chart.tooltip_at(inside, 1.5)
    assert (name, second["name"]) == ("p equation", "p")
    assert [second[key] for key in ("time_s", "self_s", "mpi_s")] == list(
        map(amount, (total, own, mpi)))
    assert chart.tooltip_at(inside, 2.5)[0] == "p solver" and chart.colour_at(inside, 2.1) == BLUE

    chart.drag(inside, inside, 1.5)
    assert chart.range() == approx((first["time_s"], first["time_s"] + second["time_s"]))
    chart.figure.find_element(By.TAG_NAME, "button").click()
    assert chart.range() == whole
    chart.drag(0.1, 0.2, 0.5)
    assert chart.range() == approx((0.1, 0.2), abs=0.002)
    chart.canvas.send_keys("0+", Keys.LEFT, Keys.LEFT)
    assert chart.range() == approx((0, root["time_s"] / 2))


def test_timeline_shows_the_exported_traces_longest_wait(page, tmp_path):
    case = traced_cavity(tmp_path)
    page.open(case)
    chart = page.chart("hpc", "timeline")
    step = re.match(r"Timeline of step (\d+)", chart.figure.text)[1]
    events = json.loads(run(["foamscope", "export", "--perfetto", "-", "--steps", step, case],
                            ROOT).stdout)["traceEvents"]
    wait = max((event for event in events if event.get("cat") == "wait"), key=lambda e: e["dur"])
    rank, middle = wait["pid"] - 1, (wait["ts"] + wait["dur"] / 2) * 1e-6
    pixel = chart.range()[1] / 500
    chart.drag(max(middle - 8 * pixel, 0), min(middle + 8 * pixel, chart.range()[1]), rank)
    who, length, _ = chart.tooltip_at(middle, rank)
    assert who == f"Rank {rank} waits for rank {1 - rank}"
    assert wait["dur"] * 1e-6 == amount(length)
    assert chart.colour_at(middle, rank + 0.3) == RUST


def test_what_was_not_measured_is_a_sentence(page, tmp_path):
    page.open(generated(tmp_path, ranks=1, steps=1, trace_interval=0))
    text = page.show("hpc").text
    assert "No step was traced" in text and "No point-to-point message" in text
    assert len(page.all("#hpc-panel canvas")) == 2

    data = UNTRACED.read_bytes()
    (tmp_path / "begun.fscope").write_bytes(data[:next(reader.blocks(data)).end])
    page.open(tmp_path / "begun.fscope")
    assert all("was recorded" in page.show(role).text for role in ROLES)
    assert page.all("canvas") == []


def test_one_slow_rank_of_4096_stays_visible(page, tmp_path):
    page.open(generated(tmp_path, ranks=4096, steps=8, iterations=1, trace_interval=0,
                        slow_rank=2777, slowdown=1.5))
    chart = page.chart("hpc", "heatMap")
    row = 2777 // 32 * 32 + 15.5
    assert chart.tooltip_at(4, row)[0] == "Rank 2777"
    assert sum(chart.colour_at(4, row)[:2]) > sum(chart.colour_at(4, row + 32)[:2]) + 100
    chart.choose("MPI time, the least in each row")
    assert chart.tooltip_at(4, row)[0] == "Rank 2777"
    sender, receiver = re.findall(r"\d+", page.chart("hpc", "matrix").tooltip_at(row, row)[0])
    assert int(sender) // 32 == int(receiver) // 32 == 2777 // 32


def test_the_page_does_not_grow_with_the_steps(page, tmp_path):
    capture = generated(tmp_path, ranks=1, steps=20_000, iterations=1, write_interval=12_345,
                        trace_interval=0)
    page.open(capture)
    assert page.file.stat().st_size < 400_000
    (step,) = report(capture, "--per-step", "--steps", "12345")["steps"]
    title, *_, longest = page.chart("hpc", "steps").tooltip_at(12_345, 0.001)
    assert title.startswith("Steps 12329 to 12395")
    assert step["ranks"][0]["wall_s"] == amount(longest)


def test_a_change_is_copied(page, tmp_path):
    capture = generated(tmp_path, ranks=4, steps=20, write_interval=1, trace_interval=0)
    page.open(capture)
    page.driver.execute_cdp_cmd("Browser.grantPermissions", {
        "permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]})
    page.all("#engineer-panel .change button")[0].click()
    copied = page.driver.execute_async_script("navigator.clipboard.readText().then(arguments[0])")
    assert copied == report(capture)["findings"][0]["change"]["text"].rstrip("\n")


def test_nothing_sticks_out_of_a_narrow_window(page):
    page.resize(360)
    page.open(UNTRACED)
    for role in ROLES:
        page.show(role)
        assert page.driver.execute_script("return document.documentElement.scrollWidth") <= 360


def test_names_stay_text(page, tmp_path):
    name = b"</script></title><!--<script><img src=x>\"'&amp;{{charts}}\\\xff\x00\xc3\xa9"
    text = "</script></title><!--<script><img src=x>\"'&amp;{{charts}}\\??é"
    capture = generated(tmp_path, ranks=2, steps=3, trace_interval=1)
    case = report(capture)["run"]["case"].encode()
    page.open(rename(capture, dict.fromkeys([case, b"node000", b"p", b"MPI_Allreduce"], name)))
    assert page.driver.title == f"{text} · foamscope"
    assert page.chart("developer", "flameGraph").tooltip_at(0.001, 1.5)[0] == f"{text} equation"
    page.show("hpc")
    assert text in [cell.text for cell in page.all("#hpc-panel td:first-child")]
    assert (len(page.all("script")), page.all("img")) == (3, [])


def test_the_policy_stops_other_scripts_and_any_request(page):
    page.open(UNTRACED)
    outcome = page.driver.execute_async_script("""
        const script = document.createElement('script');
        script.textContent = 'window.hasRun = true';
        document.body.append(script);
        fetch('data:,').then(() => 'fetched', () => 'refused')
            .then((result) => arguments[0]([window.hasRun, result]));""")
    assert outcome == [None, "refused"]
    assert "Content Security Policy" in page.console()[0]


def test_a_log_has_charts_of_its_time_and_iterations(page):
    page.open(ROOT / "analysis/log/tests/samples/slow_steps")
    assert page.chart("engineer", "iterations").tooltip_at(2, 100) == ["Step: 2", "Iterations: 314"]
    assert page.chart("hpc", "steps").tooltip_at(2, 0.5)[1] == "On the CPU: 1.57 s"
    assert "What a log cannot tell" in page.panel().text
