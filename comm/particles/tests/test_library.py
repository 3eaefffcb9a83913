"""The particle library under mpirun, in a user's build, and as the monitor sees it."""

import re
from pathlib import Path

import pytest
from pytest import approx

import checks
from harness.programs import ROOT, built, mpirun, report, run

MISUSES = {
    "struct S { double* p; }; DESCRIBE(&S::p)": "a pointer means nothing on another rank",
    "struct S { std::array<int*, 2> p[2]; }; DESCRIBE(&S::p)": "a pointer means nothing",
    "struct S { int a, b; }; DESCRIBE(&S::a, &S::b, &S::a)": "a member is described twice",
    "struct S { int a; }; DESCRIBE()": "at least one member",
    "struct S { int a; };": "this type is not described",
    "struct S { std::vector<int> v; }; DESCRIBE(&S::v)": "this type is not described",
    "struct S { const int a = 1; }; DESCRIBE(&S::a)": "a const or volatile member",
    "struct S { static int a; }; DESCRIBE(&S::a)": "only data that is not static",
    "struct O { int a; }; struct S { int a; }; DESCRIBE(&O::a)": "belongs to another struct",
    "struct S { S(int); int a; }; DESCRIBE(&S::a)": "needs a default constructor",
}


@pytest.mark.parametrize("ranks, tests", [
    (1, "-SeveralRanks.*"), (2, "-Huge.*"),
    pytest.param(5, "-Huge.*", marks=pytest.mark.many_ranks)])
def test_every_rank_passes_the_unit_tests(tmp_path, ranks, tests):
    result = run([*mpirun(ranks), built("testing/particles_test"), f"--gtest_filter={tests}",
                  "--gtest_brief=1", "--gtest_color=no"], tmp_path)
    # The ranks' lines may cut into each other, between "[  PASSED  ]" and this.
    passed = re.findall(r"(\d+) tests\.", result.stdout)
    assert len(passed) == ranks and min(map(int, passed)) >= 20
    assert "leaked" not in result.stderr  # MPICH's word for a datatype that was not freed.


def test_misuse_stops_plain_mpicxx_with_its_reason(tmp_path):
    lines = ["#include <foamscope/particles.h>",
             "#define DESCRIBE(...) "
             "template <> struct foamscope::particles::Description<S> : Members<__VA_ARGS__> {};"]
    for index, misuse in enumerate(MISUSES):
        lines += ["#undef S", f"#define S S{index}", f'#line 1 "case{index}"',
                  f"{misuse} static_assert(sizeof(foamscope::particles::Datatype<S>) > 0);"]
    (tmp_path / "misuse.cpp").write_text("\n".join(lines) + "\n")
    errors = run(["mpicxx", "-fsyntax-only", "misuse.cpp"], tmp_path, check=False).stderr
    parts = re.split(r"^case(\d+):", errors, flags=re.M)
    for index, reason in enumerate(MISUSES.values()):
        said = [text for case, text in zip(parts[1::2], parts[2::2]) if int(case) == index]
        assert re.search(f"static assertion failed: .*{reason}", "".join(said)), index


def test_the_tutorial_builds_against_an_installed_copy_that_was_moved(tmp_path):
    run(["cmake", "--install", built("."), "--component", "particles", "--prefix",
         tmp_path / "first"], tmp_path)
    prefix = (tmp_path / "first").rename(tmp_path / "my prefix")
    clean = {"CPLUS_INCLUDE_PATH": str(tmp_path / "nothing")}
    run(["cmake", "-G", "Ninja", "-S", ROOT / "tutorials/particles", "-B", "build",
         f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_NO_SYSTEM_FROM_IMPORTED=ON",
         "-DMPI_CXX_SKIP_MPICXX=ON", "-DCMAKE_CXX_EXTENSIONS=OFF", "-DCMAKE_CXX_STANDARD=17",
         "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Werror"],
        tmp_path, env=clean)
    run(["cmake", "--build", "build"], tmp_path, env=clean)
    headers = run(["ninja", "-C", "build", "-t", "deps"], tmp_path).stdout.splitlines()
    ours = [Path(line.strip()) for line in headers if "include/foamscope/" in line]
    assert ours and all(prefix in header.parents for header in ours)
    assert "checksum" in run([*mpirun(2), "build/tube", "auto", "3", "100"], tmp_path).stdout


def record(folder, *arguments):
    run([*mpirun(2), "foamscope", "run", "--trace", "all", "--", built("testing/packing_program"),
         *arguments], folder)
    found = report(folder)
    checks.assert_time_adds_up(found)
    return found, {part["name"]: part for part in found["packing"]["parts"]}


def test_the_monitor_counts_each_methods_bytes_and_packing(tmp_path):
    found, parts = record(tmp_path)
    calls, packed = checks.calls_of(found), 4 + 13_000
    assert calls["MPI_Isend"] == calls["MPI_Recv"] == (3, 13_000 + packed + 13_000)
    assert calls["MPI_Pack"] == calls["MPI_Unpack"] == (2, packed)
    assert {name: (part["calls"], part["bytes"]) for name, part in parts.items()} == {
        "MPI_Pack": (2, packed), "MPI_Unpack": (2, packed), "particle packing": (7, None),
        "particle unpacking": (3, None)}
    assert all(part["time_s"] > 0 for part in parts.values())
    assert 2 * found["packing"]["time_s"] == approx(sum(p["time_s"] for p in parts.values()))
    for role, words in [("engineer", "Packing and unpacking"), ("developer", "particle packing"),
                        ("hpc", "particle packing")]:
        assert words in run(["foamscope", "report", "--full", "--role", role], tmp_path).stdout


def test_a_loop_of_packing_neither_floods_the_trace_nor_counts_as_waiting(tmp_path):
    found, parts = record(tmp_path, "loop")
    assert [(part["calls"], part["bytes"]) for part in parts.values()] == [(200_000, 2_600_000)] * 2
    assert found["trace"]["events"] < 100 and found["trace"]["matched_share"] > 0.99
    waits = {call["call"]: call["wait_s"] for call in found["waits"]["calls"]}
    assert waits["MPI_Pack"] == waits["MPI_Unpack"] == 0
    state = found["waits"]["states"][0]
    assert (state["kind"], state["call"], state["culprit"]) == ("late_sender", "MPI_Recv", 1)
    assert state["time_s"] > 0.1
