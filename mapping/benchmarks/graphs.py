"""The traffic graphs that the mapper is measured on."""

import math
import os
import random
import re
import shutil
from collections import defaultdict
from dataclasses import dataclass
from itertools import product
from pathlib import Path

from harness.programs import run


@dataclass(frozen=True)
class Graph:
    size: int
    edges: dict[tuple[int, int], int]  # Each once, with its weight.

    def shuffled(self) -> "Graph":
        new = random.Random(1).sample(range(self.size), self.size)
        return Graph(self.size, {(new[a], new[b]): w for (a, b), w in self.edges.items()})

    def write(self, file: Path) -> None:
        """In Scotch's format."""
        arcs: list[list[str]] = [[] for _ in range(self.size)]
        for (a, b), weight in self.edges.items():
            arcs[a].append(f"{weight} {b}")
            arcs[b].append(f"{weight} {a}")
        lines = [f"{len(own)} {' '.join(own)}\n" for own in arcs]
        file.write_text(f"0\n{self.size} {2 * len(self.edges)}\n0 010\n{''.join(lines)}")

    @staticmethod
    def read(file: Path) -> "Graph":
        """What write() wrote."""
        rows = [list(map(int, line.split())) for line in file.read_text().splitlines()[3:]]
        return Graph(len(rows), {(a, b): weight for a, row in enumerate(rows)
                                 for weight, b in zip(row[1::2], row[2::2]) if a < b})


def grid(*sides: int) -> Graph:
    size = math.prod(sides)
    strides = [math.prod(sides[:axis]) for axis in range(len(sides))]
    return Graph(size, {(vertex, vertex + stride): 1 for vertex in range(size)
                        for side, stride in zip(sides, strides)
                        if vertex // stride % side < side - 1}).shuffled()


def geometric(size: int, dimensions: int) -> Graph:
    """Random points, joined to some 10 others nearby; the nearer, the heavier."""
    rng = random.Random(size)
    radius = (10 / size / {2: math.pi, 3: 4 / 3 * math.pi}[dimensions]) ** (1 / dimensions)
    points = [[rng.random() / radius for _ in range(dimensions)] for _ in range(size)]
    boxes: dict[tuple[int, ...], list[int]] = defaultdict(list)
    edges = {}
    for vertex, point in enumerate(points):
        for box in product(*(range(int(x) - 1, int(x) + 2) for x in point)):
            for other in boxes[box]:
                if (apart := math.dist(point, points[other])) < 1:
                    edges[other, vertex] = math.ceil(20 * (1 - apart))
        boxes[tuple(map(int, point))].append(vertex)
    return Graph(size, edges)


def scale_free(size: int) -> Graph:
    """Each new vertex joins up to 3 older ones, chosen by their degrees."""
    rng = random.Random(size)
    ends = [0]
    edges = {}
    for vertex in range(1, size):
        for other in sorted(set(rng.choices(ends, k=3))):
            edges[other, vertex] = rng.randint(1, 10)
            ends += [other, vertex]
    return Graph(size, edges).shuffled()


def castellated(surface: str) -> str:
    return ("mkdir -p constant/triSurface && "
            f'cp "$FOAM_TUTORIALS"/resources/geometry/{surface}.obj.gz constant/triSurface && '
            "echo 'snap false; addLayers false;' >> system/snappyHexMeshDict && "
            "surfaceFeatureExtract && blockMesh && snappyHexMesh -overwrite")


MESHING = {"pitzDaily": "blockMesh", "windAroundBuildings": castellated("buildings"),
           "motorBike": castellated("motorBike")}


def decomposition(tutorial: str, ranks: int, work: Path) -> Graph:
    """The faces between the subdomains that decomposePar's scotch method makes, as numbered."""
    case = work / tutorial
    if not (case / "meshed").exists():
        shutil.rmtree(case, ignore_errors=True)
        tutorials = Path(os.environ["FOAM_TUTORIALS"])
        shutil.copytree(tutorials / "incompressible/simpleFoam" / tutorial, case)
        run(["bash", "-ec", f"{MESHING[tutorial]} && touch meshed"], case, timeout_s=3600)
    (case / "system/decomposeParDict").write_text(
        "FoamFile { version 2.0; format ascii; class dictionary; object d; }\n"
        f"numberOfSubdomains {ranks}; method scotch;\n")
    log = run(["decomposePar", "-force", "-no-fields"], case, timeout_s=3600).stdout
    for folder in case.glob("processor*"):
        shutil.rmtree(folder)
    parts = re.split(r"^Processor \d+$", log, flags=re.MULTILINE)[1:]
    assert len(parts) == ranks, f"decomposePar's log names {len(parts)} subdomains"
    return Graph(ranks, {
        (rank, int(other)): int(faces) for rank, part in enumerate(parts)
        for other, faces in re.findall(r"shared with processor (\d+) = (\d+)", part)
        if rank < int(other)})
