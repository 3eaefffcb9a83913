import functools

import pytest

from harness.cases import IS_V1912, Case
from harness.programs import built

pytest.register_assert_rewrite("checks")


def pytest_collection_modifyitems(config, items):
    """Leaves out what v1912 cannot do, and what needs every stack built unless -m names it."""
    unwanted = {"after_v1912"} if IS_V1912 else set()
    if "all_stacks" not in config.option.markexpr:
        unwanted.add("all_stacks")
    left_out = [item for item in items if unwanted & {mark.name for mark in item.iter_markers()}]
    config.hook.pytest_deselected(items=left_out)
    items[:] = [item for item in items if item not in left_out]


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
