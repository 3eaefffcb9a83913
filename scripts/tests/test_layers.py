"""The check of the dependencies' direction, on trees with planted faults."""

import pytest

from check_layers import faults

TABLE = """
| `low/` | The base | MPI |
| `low/inner/` | Its own row | |
| `high/` | On top | `low/` |
| `narrow/` | One header | `low/a.h` |
"""


def tree_with(root, file, text, table=TABLE):
    files = {"low/a.h": "", "low/b.h": "", "low/inner/c.h": "", "high/d.h": "",
             "docs/architecture.md": table, file: text}
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content)
    return list(faults(root))


@pytest.mark.parametrize("file, header, is_allowed", [
    ("high/x.cpp", '"low/a.h"', True),
    ("high/more/x.cpp", '"high/d.h"', True),
    ("low/x.cpp", '"high/d.h"', False),
    ("low/x.cpp", "<high/d.h>", False),
    ("low/x.cpp", '"../high/d.h"', False),
    ("low/tests/x.cpp", '"high/d.h"', True),
    ("high/x.cpp", '"low/inner/c.h"', False),
    ("narrow/x.cpp", '"low/a.h"', True),
    ("narrow/x.cpp", '"low/b.h"', False),
    ("low/x.cpp", "<mpi.h>", True),
    ("high/x.cpp", "<mpi.h>", False),
    ("high/x.cpp", '"Time.H"', False),
    ("high/x.cpp", "<vtkObject.h>", False),
    ("new/x.cpp", "<vector>", False),
])
def test_an_include_is_held_to_the_table(tmp_path, file, header, is_allowed):
    found = tree_with(tmp_path, file, f"#include {header}\n")
    assert [fault.split(":")[0] for fault in found] == ([] if is_allowed else [file])


def test_the_table_cannot_allow_a_circle(tmp_path):
    assert tree_with(tmp_path, "low/x.cpp", "", TABLE.replace("MPI", "`high/`")) == [
        "docs/architecture.md: low/ uses high/, which is in no row above it"]
