"""What the tests of foamscope map share."""

import itertools
import json
import random

from harness.programs import run
from reporting import PLAIN


def attempt(folder, *arguments):
    return run(["foamscope", "map", *arguments], folder, check=False, env=PLAIN)


def printed(folder, *arguments):
    result = attempt(folder, *arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


def said(folder, *arguments):
    """The text, however it was wrapped and aligned."""
    return " ".join(printed(folder, *arguments).split())


def mapped(folder, *arguments):
    return json.loads(printed(folder, "--json", *arguments))


def refusal(folder, *arguments):
    result = attempt(folder, *arguments)
    assert (result.returncode, result.stdout) == (2, "")
    return result.stderr


def commands_in(text):
    return [line.strip() for line in text.rsplit(":\n", 1)[1].splitlines()]


def save_graph(path, size, edges, loads=None):
    """In METIS's format. `edges` has a weight for each pair."""
    lines = [[] if loads is None else [loads[vertex]] for vertex in range(size)]
    for (one, other), weight in edges.items():
        lines[one] += [other + 1, weight]
        lines[other] += [one + 1, weight]
    path.write_text(f"{size} {len(edges)} {'001' if loads is None else '011'}\n"
                    + "".join(" ".join(map(str, line)) + "\n" for line in lines))
    return path


def shuffled_grid(width, height):
    chance = random.Random(width * height)
    ranks = chance.sample(range(width * height), width * height)
    return {(ranks[x + width * y], ranks[x + dx + width * (y + dy)]): chance.randint(1, 9)
            for x, y in itertools.product(range(width), range(height))
            for dx, dy in ((1, 0), (0, 1)) if x + dx < width and y + dy < height}


def save_hwloc(path, sockets):
    """`sockets` has, for each, the CPUs of each of its cores."""

    def nest(kind, parts):
        return f'<object type="{kind}">{"".join(parts)}</object>\n'

    def core(cpus):
        return nest("Core", (f'<object type="PU" os_index="{cpu}"/>' for cpu in cpus))

    machine = nest("Machine", (nest("Package", map(core, cores)) for cores in sockets))
    path.write_text(f'<?xml version="1.0"?>\n<topology version="2.0">{machine}</topology>\n')
    return path


def seats(result):
    return [(rank["host"], rank["core"]) for rank in result["ranks"]]


def files_of(folder):
    return {path.relative_to(folder): path.read_bytes()
            for path in folder.rglob("*") if path.is_file()}
