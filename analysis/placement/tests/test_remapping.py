"""From a run on the test cluster, through the report and foamscope map, to a better run."""

import pytest

from harness.cluster import cluster
from harness.placements import cube, in_blocks, mapped, written_fields
from harness.programs import report


@pytest.mark.many_ranks
def test_the_printed_command_takes_traffic_off_the_link_and_changes_no_result(tmp_path):
    case = in_blocks(cube(tmp_path / "case", 32, 1), 32, (4, 1, 1), [0, 2, 1, 3])
    # Each message takes a turn of the scheduler on a busy machine.
    case.append("system/fvSolution", "solvers { p { maxIter 10; } pFinal { maxIter 10; } }")
    with cluster("2,2", rate_mbit=0) as hosts:
        hosts.run(case.command(), case.path)
        first_bytes, first_fields = hosts.link_bytes(), written_fields(case)
        for file in first_fields:
            (case.path / file).unlink()
        found = mapped(case, case.path)
        hosts.run(["sh", "-c", found["commands"][-1]], case.path)
        second_bytes = hosts.link_bytes(since=first_bytes)

    # Of the three borders between the slabs, all crossed the link, and now one does.
    assert second_bytes["node0"].sent / first_bytes["node0"].sent == pytest.approx(1 / 3, abs=0.1)
    assert [rank["host"] for rank in report(case.path)["ranks"]] == [
        rank["host"] for rank in found["ranks"]]
    assert len(first_fields) == 12 and written_fields(case) == first_fields
