"""Checks that the product's #include lines go one way, as docs/architecture.md says.

usage: check_layers.py [ROOT]

Tests and benchmarks may include anything.
"""

import re
import sys
from pathlib import Path
from typing import Iterator

SOURCES = {".c", ".cpp", ".h", ".C", ".H"}
INCLUDE = re.compile(r'^\s*#\s*include\s*[<"]([^>"]+)[>"]', re.MULTILINE)
ROW = re.compile(r"^\| (`[^|]+/`) \|[^|]*\|([^|]*)\|$", re.MULTILINE)

# Other people's headers, as the table names them.
FOREIGN = {
    "MPI": re.compile(r"mpi\.h|(opal|ompi)/.*|opal_config\.h"),
    "OpenFOAM": re.compile(r"[^/]+\.H"),
    "ParaView": re.compile(r"(vtk|pq)[A-Z]\w*\.h|Q[A-Zt]\w*"),
}


def read_table(page: Path) -> dict[str, set[str]]:
    """What each folder may use beside itself. A folder without a row goes by the one above it."""
    return {folder: set(re.findall(r"[\w/.]+", uses))
            for folders, uses in ROW.findall(page.read_text())
            for folder in re.findall(r"`([^`]+)`", folders)}


def layer_of(path: str, table: dict[str, set[str]]) -> str:
    return max((folder for folder in table if path.startswith(folder)), key=len, default="")


def circles(table: dict[str, set[str]]) -> Iterator[str]:
    """A row may use only rows above it, so there can be none."""
    rows = list(table)
    for index, folder in enumerate(rows):
        for use in sorted(table[folder] - set(FOREIGN)):
            if layer_of(use, table) not in rows[:index]:
                yield f"docs/architecture.md: {folder} uses {use}, which is in no row above it"


def product_files(root: Path) -> Iterator[Path]:
    for top in sorted(root.iterdir()):
        if top.name not in {"build", "run", "tutorials"} and not top.name.startswith("."):
            for path in sorted(top.rglob("*")):
                file = path.relative_to(root)
                if file.suffix in SOURCES and not {"tests", "benchmarks"} & set(file.parts):
                    yield file


def faults(root: Path) -> Iterator[str]:
    table = read_table(root / "docs/architecture.md")
    yield from circles(table)
    for file in product_files(root):
        layer = layer_of(str(file), table)
        if not layer:
            yield f"{file}: its folder has no row in docs/architecture.md"
            continue
        for header in INCLUDE.findall((root / file).read_text()):
            if ".." in Path(header).parts:
                yield f"{file}: name {header} from the root"
            elif (root / header).is_file():
                if not {header, layer_of(header, table)} & {layer, *table[layer]}:
                    yield f"{file}: {layer} may not include {header}"
            else:
                for name, pattern in FOREIGN.items():
                    if pattern.fullmatch(header) and name not in table[layer]:
                        yield f"{file}: {layer} may not include {name}'s {header}"


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]) if sys.argv[1:] else Path.cwd())) or None)
