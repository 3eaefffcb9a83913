"""What the tests of foamscope report share."""

from pathlib import Path

import reference_reader as reader
from harness.programs import ROOT, run

FIXTURES = Path(__file__).parent / "fixtures"
CAPTURE = FIXTURES / "v1/pitzDaily.fscope"
DATA = CAPTURE.read_bytes()
BLOCKS = list(reader.blocks(DATA))
ROLES = ["engineer", "developer", "hpc"]
PLAIN = {"LC_ALL": "C", "COLUMNS": "", "NO_COLOR": "", "TERM": "xterm"}


def foamscope(*arguments, **env):
    return run(["foamscope", *arguments], ROOT, check=False, env={**PLAIN, **env})


def text(*arguments, **env):
    result = foamscope("report", *arguments, **env)
    assert result.returncode == 0, result.stderr
    return result.stdout


def words(*arguments, **env):
    """The report, however it was wrapped and aligned."""
    return " ".join(text(*arguments, **env).split())


def saved(folder, data, name="host.fscope"):
    (folder / name).write_bytes(data)
    return folder / name


def with_run_facts(folder, **facts):
    """A copy of the stored capture, with these entries in its section `run`."""
    content = b"\x01" + reader.encode_string(b"run") + bytes([len(facts)])
    for key, value in facts.items():
        content += reader.encode_string(key.encode()) + reader.encode_string(value)
    return saved(folder, DATA + reader.encode_block(BLOCKS[0], content, reader.FACTS))
