"""Captures for the tests of the exports and of the HTML page."""

import zstandard

import reference_reader as reader
from harness.cases import Case
from harness.programs import ROOT, built, run

UNTRACED = ROOT / "cli/tests/fixtures/v1/pitzDaily.fscope"


def generated(folder, **options):
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    run([built("testing/generate_capture"), *flags, folder / "capture"], ROOT)
    return folder / "capture"


def traced_cavity(folder):
    """Ten real steps of icoFoam on two ranks, all traced."""
    case = Case.meshed("cavity", folder / "cavity")
    case.control(case.tutorial.short_run)
    case.add_functions("foamScope { type foamScope; libs (foamScope); trace all; }")
    case.decomposed(2).solve()
    return case.path


def rename(capture, names):
    """Replaces whole strings in the facts and records of a capture directory."""
    for file in capture.iterdir():
        data, renamed = file.read_bytes(), b""
        while data:
            _, _, kind, rank, ranks, run_id, size, length, _ = reader.HEADER.unpack_from(data)
            block, data = data[:40 + size], data[40 + size:]
            if kind in (reader.FACTS, reader.RECORDS):
                content = zstandard.ZstdDecompressor().decompress(block[40:], length)
                for old, new in names.items():
                    content = content.replace(reader.encode_string(old), reader.encode_string(new))
                like = reader.Block(0, 0, kind, rank, ranks, run_id, b"")
                block = reader.encode_block(like, content, kind)
            renamed += block
        file.write_bytes(renamed)
    return capture
