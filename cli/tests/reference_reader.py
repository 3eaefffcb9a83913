"""A reader that follows docs/format.md and shares nothing with the C++ one."""

import struct
from collections import namedtuple

import xxhash
import zstandard

HEADER = struct.Struct("<4sHHIIQIII")
MAGIC = b"\x89FSC"
FACTS, RECORDS = 1, 2

Block = namedtuple("Block", "start end kind rank ranks run_id content")
Records = namedtuple("Records", "first count scopes equations calls columns")


def blocks(data):
    """The blocks of an undamaged file."""
    start = 0
    while start < len(data):
        magic, version, kind, rank, ranks, run_id, stored_size, content_size, checksum = (
            HEADER.unpack_from(data, start))
        assert (magic, version) == (MAGIC, 1)
        assert data[start + 36:start + 40] == struct.pack(
            "<I", xxhash.xxh32_intdigest(data[start:start + 36]))
        end = start + 40 + stored_size
        assert xxhash.xxh32_intdigest(data[start + 40:end]) == checksum
        content = zstandard.ZstdDecompressor().decompress(data[start + 40:end], content_size)
        yield Block(start, end, kind, rank, ranks, run_id, content)
        start = end


def encode_block(like, content, kind, version=1):
    return framed(like, zstandard.ZstdCompressor().compress(content), len(content), kind, version)


def framed(like, stored, length, kind, version=1):
    header = HEADER.pack(MAGIC, version, kind, like.rank, like.ranks, like.run_id, len(stored),
                         length, xxhash.xxh32_intdigest(stored))
    return header + struct.pack("<I", xxhash.xxh32_intdigest(header)) + stored


def encode_string(data):
    size, prefix = len(data), b""
    while size >= 128:
        prefix += bytes([size % 128 + 128])
        size //= 128
    return prefix + bytes([size]) + data


class Cursor:
    def __init__(self, content):
        self.bytes = iter(content)

    def number(self):
        value = shift = 0
        for byte in self.bytes:
            value |= (byte % 128) << shift
            shift += 7
            if byte < 128:
                return value
        raise EOFError

    def string(self):
        return bytes(next(self.bytes) for _ in range(self.number())).decode()

    def list(self, item):
        return [item() for _ in range(self.number())]


def facts(content):
    at = Cursor(content)
    return at.list(lambda: (at.string(), dict(at.list(lambda: (at.string(), at.string())))))


def records(content):
    at = Cursor(content)
    first, count = at.number(), at.number()

    def column():
        key, values = (at.number(), at.number(), at.number()), [0]
        for _ in range(count):
            folded = at.number()
            values.append((values[-1] + (folded // 2 if folded % 2 == 0 else -(folded + 1) // 2))
                          % 2**64)
        return key, values[1:]

    return Records(first, count,
                   scopes=at.list(lambda: (at.number(), at.number(), at.string())),
                   equations=at.list(lambda: (at.string(), at.string(), at.string())),
                   calls=at.list(at.string),
                   columns=dict(at.list(column)))
