import functools

import pytest

from harness.cases import Case
from harness.programs import built

pytest.register_assert_rewrite("checks")


def pytest_collection_modifyitems(config, items):
    """The tests that need every stack built run only when -m names them."""
    if "all_stacks" not in config.option.markexpr:
        marked = [item for item in items if item.get_closest_marker("all_stacks")]
        config.hook.pytest_deselected(items=marked)
        items[:] = [item for item in items if item not in marked]


@pytest.fixture(scope="session")
def meshed(tmp_path_factory):
    return functools.cache(lambda name: Case.meshed(name, tmp_path_factory.mktemp(name) / name))


@pytest.fixture
def short_case(meshed, tmp_path):
    """Makes a copy of a tutorial that runs for a few steps."""

    def make(name, ranks=1, folder="case"):
        case = meshed(name).copy(tmp_path / folder)
        case.control(case.tutorial.short_run)
        return case.decomposed(ranks)

    return make


@pytest.fixture
def action():
    """Makes the entry of a testAction function object."""
    library = built("testing/libtestAction.so")
    return lambda name, entries: f'{name} {{ type testAction; libs ("{library}"); {entries} }}'
