"""Measures a capture's files from their block headers, as docs/format.md gives them."""

import struct
from collections import Counter
from pathlib import Path

EVENTS = 3


def bytes_by_block_kind(folder: Path) -> Counter[int]:
    sizes: Counter[int] = Counter()
    for file in folder.rglob("*.fscope"):
        data, at = file.read_bytes(), 0
        while at < len(data):
            kind, stored = struct.unpack_from("<6xH16xI", data, at)
            sizes[kind] += 40 + stored
            at += 40 + stored
    return sizes
