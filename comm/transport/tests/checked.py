"""Starts the program in program/, and reads what it prints."""

import json
import re

from harness.programs import ROOT, built

HEADER = (ROOT / "comm/transport/tests/program/checks.h").read_text()
ALL = re.findall(r"^void (\w+)\(\);", HEADER, re.MULTILINE)
CHECKS = [name for name in ALL if not name.startswith("forbid") and name != "beyond_2_gib"]
# Open MPI chooses the messages of these, or they do not count all of theirs.
NOT_COUNTED = ("collectives", "unusual_memory")
NEVER = 2**64 - 1


def program(*arguments):
    return [built("testing/transport_checks"), *arguments]


def passed(output, *names):
    results = [json.loads(line) for line in output.splitlines() if line.startswith('{"check"')]
    assert [(found["check"], found["failures"]) for found in results] == [
        (name, 0) for name in names], output
    return {found["check"]: found for found in results}


def engines_of(*results):
    return {engine for found in results for engine, moved in found["moved"].items() if moved}


def assert_all_carried(results, engines):
    for name, found in results.items():
        moved = sum(found["moved"].values())
        assert moved > found["due"] if name in NOT_COUNTED else moved == found["due"], found
    assert engines_of(*results.values()) == engines


def warnings(output):
    return [line for line in output.splitlines() if "foamscope: warning" in line]
