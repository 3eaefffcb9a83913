"""Input past each stated limit is refused by name, in less memory than believing it would take."""

import gzip
import os

import pytest
import zstandard

import reference_reader as reader
from captures import UNTRACED
from harness.programs import run

MIB = 1 << 20
# The cap on processor time only ends a test that would go on for ever.
CAPS = ["prlimit", f"--as={384 * MIB}", "--cpu=20"]

GRAPH = "map --hierarchy 2:2 --graph input"
HOSTS = "map --graph pair --hostfile input"
HOST = "map --graph pair --nodes a,b --hwloc input"
NETWORK = "map --graph pair --nodes a,b --cores 1 --topology input"
MACHINE = f"report --machine input {UNTRACED.name}"
MATRIX = b"%%MatrixMarket matrix coordinate real general\n"


def hollow(size):
    """A file of zeros that takes no room."""
    def write(path):
        path.write_bytes(b"")
        os.truncate(path, size)
    return write


def endless(path):
    path.symlink_to("/dev/zero")


def bomb(head, filler, mib):
    """Gzip's members may follow each other."""
    def write(path):
        path.write_bytes(gzip.compress(head) + gzip.compress(filler * (MIB // len(filler))) * mib)
    return write


def block(claimed, mib):
    """A block of a capture whose content has so many MiB, whatever its header claims."""
    def write(path):
        packer = zstandard.ZstdCompressor().compressobj()
        stored = b"".join(packer.compress(bytes(MIB)) for _ in range(mib)) + packer.flush()
        like = reader.Block(0, 0, reader.FACTS, 0, 1, 1, b"")
        path.write_bytes(reader.framed(like, stored, claimed, reader.FACTS))
    return write


def in_case(name, content):
    def write(path):
        mesh = path / "processor0/constant/polyMesh"
        mesh.mkdir(parents=True)
        for file in ("boundary", "faces", "owner", "neighbour"):
            (mesh / file).write_text("0()")
        (mesh / name).write_bytes(content)
    return write


def chain(levels):
    return b"SwitchName=s0 Nodes=a,b\n" + b"".join(
        b"SwitchName=s%d Switches=s%d\n" % (level + 1, level) for level in range(levels))


CASES = {
    "vertices": (GRAPH, b"2000000000 1\n", "1048576"),
    "edges": (GRAPH, b"4 2000000000\n", "33554432"),
    "Scotch's vertices": (GRAPH, b"0\n2000000000 2\n0 000\n", "1048576"),
    "a matrix's entries": (GRAPH, MATRIX + b"4 4 2000000000\n", "entries"),
    "a graph's file": (GRAPH, hollow(4096 * MIB), "1024 MiB"),
    "a graph, unpacked": (GRAPH, bomb(b"2 1\n", b" ", 2048), "1024 MiB"),
    "a hostfile": (HOSTS, hollow(4096 * MIB), "64 MiB"),
    "a hostfile without end": (HOSTS, endless, "a device"),
    "a host's name": (HOSTS, b"a" * MIB, "255"),
    "hosts": (HOSTS, b"".join(b"h%d\n" % host for host in range(300_000)), "262144"),
    "a list of names": (NETWORK, b"SwitchName=s Nodes=n[0-99999]x[0-99999]\n", "262144"),
    "levels": (NETWORK, chain(50_000), "levels"),
    "a file that includes itself": (NETWORK, b"Include input\n", "64"),
    "nested XML": (HOST, b"<topology>" + b'<object type="Group">' * 500_000, "64"),
    "XML entities": (HOST, b'<!DOCTYPE t [<!ENTITY a "aaaa">]><topology>&a;</topology>', "entit"),
    "a machine file": (MACHINE, hollow(2 * MIB), "1 MiB"),
    "a nested machine file": (MACHINE, b"[" * 500_000, "JSON"),
    "a block's content": ("report input", block(512 * MIB, 512), "out of range"),
    "a block that lies": ("report input", block(100, 512), "damaged"),
    "a list in a mesh": ("map --by faces --hierarchy 2 input",
                         in_case("owner", b"2000000000{0}"), "2000000000 entries"),
    "a word in a mesh": ("map --by faces --hierarchy 2 input",
                         in_case("boundary", b"1(" + b"a" * MIB), "65536"),
}


@pytest.mark.parametrize("name", CASES)
def test_past_the_limit(tmp_path, name):
    command, content, cause = CASES[name]
    (tmp_path / "pair").write_text("2 1\n2\n1\n")
    (tmp_path / UNTRACED.name).symlink_to(UNTRACED)
    if callable(content):
        content(tmp_path / "input")
    else:
        (tmp_path / "input").write_bytes(content)
    result = run([*CAPS, "foamscope", *command.split()], tmp_path, check=False)
    assert (result.returncode, result.stdout) == (2, "")
    assert "input" in result.stderr and cause in result.stderr and len(result.stderr) < 500
