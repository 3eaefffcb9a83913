"""foamscope compare --html, in headless Chromium. Expected figures come from its JSON."""

import json

from captures import generated, rename
from harness.programs import ROOT, run

STORED = ROOT / "analysis/findings/tests/fixtures"


def opened(page, *captures):
    found = run(["foamscope", "compare", "--json", "--html", page.file, *captures], ROOT).stdout
    page.driver.get(page.file.as_uri())
    return json.loads(found)


def test_scaling_is_plotted_and_names_stay_text(page, tmp_path):
    captures = [generated(tmp_path / str(ranks), ranks=ranks, cells=8000 // ranks, steps=12)
                for ranks in (2, 4, 8)]
    rename(captures[1], {b"GAMG": b"</script><b>"})
    points = opened(page, *captures)["scaling"]["points"]
    assert len(page.all("canvas")) == 4
    assert page.chart("compare", "curves").tooltip_at(3, 1) == [
        "Ranks: 8", f"Measured: {points[2]['speedup']:.2f} ×", "Ideal: 4.00 ×"]
    assert "</script><b>" in page.panel().text and page.all("b") == []


def test_two_runs_are_plotted_by_step_or_whole(page):
    opened(page, STORED / "oversolved.fscope", STORED / "oversolved.cured.fscope")
    lines = page.chart("compare", "curves").tooltip_at(7, 0.01)
    assert [line.split(": ")[0] for line in lines] == ["Step", "A", "B"] and lines[0] == "Step: 7"

    found = opened(page, STORED / "blocks-by-turns.fscope", STORED / "blocks-by-turns.cured.fscope")
    drawn = page.chart("compare", "curves").script("return chart.data.datasets[1].data[1].y")
    assert drawn == found["sides"][1]["time_s"]
