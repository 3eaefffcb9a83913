"""usage: fuzz_seeds.py CORPUS CAPTURE...  Writes each capture in both of the fuzzer's forms."""

import sys
from pathlib import Path

import reference_reader as reader

corpus = Path(sys.argv[1])
for number, capture in enumerate(sys.argv[2:]):
    data = Path(capture).read_bytes()
    bare = [bytes([block.kind + 4 * (block.rank % 2)]) + reader.encode_string(block.content)
            for block in reader.blocks(data)]
    for index, seed in enumerate([data, b"".join(bare), *bare]):
        (corpus / f"seed-{number}-{index}").write_bytes(seed)
