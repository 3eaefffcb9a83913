"""A developer's own code, built as a developer would: FOAMSCOPE_SCOPE, samples and counters."""

import re

import pytest

import checks
from harness.cases import MONITOR
from harness.programs import built, mpirun, report, run

STRICT = ["-O2", "-std=c++11", "-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wold-style-cast",
          "-Werror"]
SPIN = """
#include <foamscope/scope.h>
extern "C" void spin_in_library(double seconds);
"""
PROGRAM = SPIN + """
#include <thread>
extern "C" int MPI_Init(int*, char***);
extern "C" int MPI_Finalize();

static void __attribute__((noinline)) own_work() {
    FOAMSCOPE_SCOPE("own work");
    timespec begin, now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &begin);
    do {
        for (volatile int round = 0; round < 100000; round = round + 1) {}
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    } while ((now.tv_sec - begin.tv_sec) * 1000000000 + now.tv_nsec - begin.tv_nsec < 200000000);
}

int main() {
    FOAMSCOPE_SCOPE("before MPI");
    MPI_Init(nullptr, nullptr);
    std::thread([] { FOAMSCOPE_SCOPE("another thread"); }).join();
    try {
        FOAMSCOPE_SCOPE("model"); FOAMSCOPE_SCOPE("same line");
        spin_in_library(0.6);
        throw 1;
    } catch (int) {
    }
    own_work();
    return MPI_Finalize();
}
"""
# Stands between a solver and Time::run(), whose first call is what loads the function object.
MODEL = SPIN + """
bool run(const void* time) asm("_ZNK4Foam4Time3runEv");
bool run(const void* time) {
    {
        FOAMSCOPE_SCOPE("my model");
        spin_in_library(0.03);
    }
    return reinterpret_cast<decltype(&run)>(dlsym(RTLD_NEXT, "_ZNK4Foam4Time3runEv"))(time);
}
"""


def compiled(source, output, *flags, compiler="mpicxx"):
    (output.parent / "source.cpp").write_text(source)
    spin = built("testing/libspin.so")
    run([compiler, *STRICT, *flags, "source.cpp", spin, f"-Wl,-rpath,{spin.parent}", "-pthread",
         "-o", output], output.parent)
    return output


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return compiled(PROGRAM, tmp_path_factory.mktemp("program") / "app")


def times_of(found):
    return {row["component"]: row["time_s"] for row in found["components"]}


def test_a_program_runs_without_foamscope(program, tmp_path):
    assert "foamscope" not in run(["nm", "-D", program], tmp_path).stdout
    result = run([*mpirun(1), program], tmp_path)
    assert (result.stdout, result.stderr) == ("", "")


def test_scopes_can_be_compiled_away(tmp_path):
    source = SPIN + 'int main() { FOAMSCOPE_SCOPE("my model"); }'
    for flag, is_there in ("-DANY", True), ("-DFOAMSCOPE_NO_SCOPES", False):
        app = compiled(source, tmp_path / "app", flag, compiler="g++")
        assert (b"foamscope_enter_scope" in app.read_bytes()) == is_there


def test_scopes_and_shares_under_foamscope_run(program, tmp_path):
    run([*mpirun(2), "foamscope", "run", "--", program], tmp_path)
    found = report(tmp_path)
    scopes = checks.scope_paths(found)
    assert scopes.keys() == {"run", "run/model", "run/model/same line", "run/own work"}
    assert scopes["run/model"]["time_s"] >= 0.6 and scopes["run/own work"]["time_s"] >= 0.2
    assert times_of(found)["user:libspin.so"] == pytest.approx(0.6, abs=0.04)
    assert times_of(found)["program"] == pytest.approx(0.2, abs=0.04)
    own = next(row for row in found["functions"] if row["library"] == "app")
    assert (own["function"], own["time_s"]) == ("own_work", pytest.approx(0.2, abs=0.04))
    assert found["ranks"][0]["cpu_s"] >= 0.8


def test_a_library_that_was_loaded_before_the_function_object(short_case, tmp_path):
    model = compiled(MODEL, tmp_path / "libmodel.so", "-shared", "-fPIC", compiler="g++")
    case = short_case("cavity")
    case.add_functions(MONITOR)
    case.solve(wrapper=["env", f"LD_PRELOAD={model}"])
    found = report(case.path)
    # The first call comes before the monitor, and the last after the last step.
    assert checks.scope_paths(found)["run/my model"]["entries"] == found["run"]["steps"] == 10
    assert times_of(found)["user:libspin.so"] == pytest.approx(0.3, abs=0.07)


@pytest.mark.parametrize("name, end, components", [
    ("pitzDaily", 40, {"turbulence", "assembly", "linear_solvers"}),
    ("counterFlowFlame2D", 0.002, {"chemistry", "thermophysics", "assembly", "linear_solvers"})])
def test_models_get_their_share(short_case, name, end, components):
    case = short_case(name)
    case.control(f"endTime {end}; writeInterval 1000;")
    case.add_functions("foamScope { type foamScope; libs (foamScope); sampleRate 1000; }")
    case.solve()
    found = report(case.path)
    times = times_of(found)
    assert components <= times.keys()
    assert ("turbulence" in times) == ("turbulence" in components)
    assert not any(component.startswith("user:") for component in times)
    assert sum(times.values()) == pytest.approx(found["ranks"][0]["cpu_s"], rel=0.05)
    assert any(re.match(r"Foam::\w+::", row["function"] or "") for row in found["functions"])


def test_an_event_that_cannot_be_counted_is_one_warning(short_case):
    case = short_case("cavity", 2)
    case.add_functions(
        "foamScope { type foamScope; libs (foamScope); counters (NO_SUCH); sampleRate 0; }")
    warnings = checks.warnings(case.solve())
    assert len(warnings) == 1 and "NO_SUCH" in warnings[0]
    found = report(case.path)
    assert found["run"]["complete"] and "NO_SUCH" in found["counters"]["note"]
    assert [found["counters"]["events"], found["counters"]["ipc"], found["samples"]] == [None] * 3
    assert found["counters"]["voluntary_switches"] is not None
