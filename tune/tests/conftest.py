import pytest

from harness.cases import Case
from harness.programs import run


@pytest.fixture
def cavity(tmp_path):
    """Alone in its folder, so that a scratch copy left beside it shows."""
    (tmp_path / "cases").mkdir()
    return Case.meshed("cavity", tmp_path / "cases/cavity")


@pytest.fixture
def foam_value():
    return lambda case, file, entry: run(
        ["foamDictionary", "-value", "-entry", entry, file], case.path).stdout.strip()


@pytest.fixture
def contents():
    return lambda folder: {
        str(path.relative_to(folder)): path.is_file() and path.read_bytes()
        for path in folder.rglob("*") if "foamScope.backup" not in path.parts}
