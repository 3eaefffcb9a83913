"""Records the captures in fixtures/, from real runs. It needs two idle cores, Open MPI, and root
or user namespaces.

    scripts/with-env python3 analysis/findings/tests/record_fixtures.py [NAME...]

NAME.fscope is a run with one fault planted. NAME.cured.fscope is its twin: the same case after the
finding's change has been pasted into it, or, where there is nothing to paste, without the fault.
"""

import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[3] / "scripts"))

from harness.cases import Case, block_mesh  # noqa: E402
from harness.cluster import cluster  # noqa: E402
from harness.placements import cube, in_blocks, mapped  # noqa: E402
from harness.programs import built, report, run  # noqa: E402

FIXTURES = Path(__file__).parent / "fixtures"
NO_WRITING = "writeControl timeStep; writeInterval 1000000;"
GAMG = "solver GAMG; smoother GaussSeidel;"
TCP = "--mca btl self,tcp --mca btl_tcp_if_include lo --mca oob_tcp_if_include lo"
SCENES = {}


@dataclass
class Scene:
    name: str
    folder: Path
    case: Case = None
    finding: dict = None
    runner: object = run

    def set_up(self, tutorial, control, cells=None, solvers="", trace_mib=0.02):
        self.case = Case.meshed(tutorial, self.folder / tutorial)
        if cells:
            self.shell(block_mesh(cells))
        self.case.control(f"{self.case.tutorial.short_run} {control}")
        self.case.add_functions(
            f"foamScope {{ type foamScope; libs (foamScope); traceBudget {trace_mib}; }}")
        self.case.append("system/fvSolution", f"solvers {{ {solvers} }}")

    def shell(self, script):
        self.runner(["bash", "-ec", script], self.case.path)

    def decompose(self, method="method scotch;", ranks=2):
        (self.case.path / "system/decomposeParDict").write_text(
            "FoamFile { version 2.0; format ascii; class dictionary; object decomposeParDict; }\n"
            f"numberOfSubdomains {ranks}; {method}\n")
        self.shell("decomposePar -force")
        self.case = replace(self.case, ranks=ranks)

    def solve(self, flags="", around="{}"):
        program = self.case.tutorial.solver
        parallel = f"mpirun -n {self.case.ranks} {flags} {program} -parallel"
        self.shell(around.format(parallel if self.case.ranks > 1 else program))

    def record(self, suffix="", **how):
        shutil.rmtree(self.case.captures, ignore_errors=True)
        self.solve(**how)
        fixture = FIXTURES / f"{self.name}{suffix}.fscope"
        hosts = sorted(self.case.captures.glob("*/*.fscope"))
        fixture.write_bytes(b"".join(host.read_bytes() for host in hosts))
        return fixture

    def record_fault(self, rule, **how):
        self.pick_finding(rule, self.record(**how))

    def pick_finding(self, rule, fixture):
        found = [each for each in report(fixture)["findings"] if each["id"] == rule]
        if not found:
            raise RuntimeError(f"{self.name}: {rule} did not fire")
        self.finding = found[0]

    def record_twin(self, **how):
        """Pastes the finding's change, as a user would."""
        where, text = self.finding["change"]["where"], self.finding["change"]["text"]
        if where == "launcher":
            how["around"] = text
        elif where == "command line":
            self.shell(text)
        else:
            self.case.append(where, text)
        if where == "system/decomposeParDict":
            self.shell("decomposePar -force")
            self.case = replace(self.case, ranks=len(list(self.case.path.glob("processor*"))))
        self.record(".cured", **how)

    def record_pair(self, rule, **how):
        self.record_fault(rule, **how)
        self.record_twin(**how)

    def warm_up(self, until, then):
        """Runs to a time at which the flow has developed. What is recorded starts from there."""
        self.case.control(f"endTime {until}; writeControl adjustable; writeInterval {until};")
        self.solve()
        self.case.control(f"startFrom latestTime; endTime {then}; {NO_WRITING}")


def scene(function):
    SCENES[function.__name__.replace("_", "-")] = function
    return function


def cut(parts):
    return f"method hierarchical; coeffs {{ n ({parts}); }}"


def pitz_daily(s, steps, **options):
    s.set_up("pitzDaily", f"endTime {steps}; {NO_WRITING}", **options)


def cavity(s, side, steps, pressure="", depth=1):
    """The lid-driven cavity, at a Courant number of 0.5."""
    step = 0.05 / side
    s.set_up("cavity", f"deltaT {step}; endTime {steps * step}; {NO_WRITING}",
             f"{side} {side} 1", f"p {{ {pressure} }} pFinal {{ {pressure} }}")
    if side > 50 or depth > 1:
        s.case.append("system/fvSolution",
                      "solvers { U { solver PBiCGStab; preconditioner DILU; } }")
    if depth > 1:
        s.shell("sed -i s/empty/symmetry/ system/blockMeshDict 0/*; "
                + block_mesh(f"{side} {side} {depth}"))


@contextmanager
def busy_program(cpu):
    with subprocess.Popen(["taskset", "-c", cpu, "sh", "-c", "while :; do :; done"]) as program:
        try:
            yield
        finally:
            program.kill()


def own_network(shaping="true"):
    """Runs a command where the loopback device is its own, and can be slowed."""
    return f"unshare -rn sh -ec 'ip link set lo up; {shaping}; {{}}'"


@scene
def uneven_cells(s):
    pitz_daily(s, 50)
    s.decompose("method scotch; scotchCoeffs { processorWeights (3 1); }")
    s.record_pair("load-imbalance")


def spray(s, ranks, **options):
    """The spray, in more parcels and without its chemistry, cut into slices across its path."""
    s.set_up("aachenBomb", "", "10 10 30", **options)
    s.case.append("constant/chemistryProperties", "chemistry off;")
    s.case.append("constant/sprayCloudProperties", "subModels { injectionModels { model1 { "
                  "parcelsPerSecond 100000000; minParticlesPerParcel 1e-9; } } }")
    s.decompose(cut(f"1 {ranks} 1"), ranks)


@scene
def uneven_parcels(s):
    spray(s, 2)
    s.warm_up(8e-5, 1.4e-4)
    s.record_fault("load-imbalance")
    s.shell("reconstructPar -latestTime")
    s.record_twin()


@scene
def parcels_on_one_of_eight(s):
    spray(s, 8, trace_mib=0.001)
    s.warm_up(8e-5, 1e-4)
    s.record_fault("load-imbalance")
    before, after = s.finding["change"]["text"].split("# Let the solver run")
    s.case.control("endTime 8.5e-5; writeControl timeStep; writeInterval 1;")
    s.shell(f"{before} mpirun -n 8 sprayFoam -parallel\n#{after}")
    s.case.control(f"endTime 1e-4; {NO_WRITING}")
    s.record(".cured")


@scene
def uneven_chemistry(s):
    s.set_up("counterFlowFlame2D", "", "100 10 1")
    s.decompose(cut("2 1 1"))
    s.warm_up(0.1, 0.11)
    s.case.append("constant/chemistryProperties",
                  "chemistryType { solver ode; } odeCoeffs { relTol 1e-6; }")
    s.record_fault("load-imbalance")
    s.shell("reconstructPar -latestTime")
    # The flame lies along y, so n is reordered as the change's comment says.
    s.finding["change"]["text"] = s.finding["change"]["text"].replace("(2 1 1)", "(1 2 1)")
    s.record_twin()


@scene
def uneven_refinement(s):
    s.set_up("damBreakWithObstacle", "")
    s.decompose(cut("1 2 1"))
    s.warm_up(0.05, 0.09)
    s.record_pair("load-imbalance")


@scene
def shared_core(s):
    pitz_daily(s, 50)
    s.decompose()
    with busy_program("1"):
        s.record_fault("slow-rank")
    s.record(".cured")


@scene
def tiny_mesh(s):
    cavity(s, 10, 100)
    s.decompose()
    s.record_pair("too-few-cells-per-rank")


@scene
def tcp_within_host(s):
    cavity(s, 50, 40)
    s.decompose()
    s.record_fault("reduction-latency", flags=TCP, around=own_network())
    s.record_twin()


@scene
def scattered_parts(s):
    pitz_daily(s, 30)
    s.decompose("method random;")
    s.record_pair("halo-volume")


@scene
def narrow_link(s):
    """Emulated: TCP over a loopback device that is limited to 200 Mbit/s."""
    cavity(s, 36, 2, depth=36)
    s.decompose(cut("2 1 1"))
    shaping = ("ip link set lo mtu 1500; "
               "tc qdisc add dev lo root tbf rate 200mbit burst 4k latency 1s")
    s.record_fault("halo-volume", flags=TCP, around=own_network(shaping))
    s.record_twin()


@contextmanager
def slabs_on_two_hosts(s, numbers, side, steps, rate_mbit):
    """Emulated: four slabs of a cube, on two hosts of the test cluster."""
    whole = cube(s.folder / "cavity", side, steps, "traceBudget 0.01;")
    whole.control(NO_WRITING)
    s.case = in_blocks(whole, side, (4, 1, 1), numbers)
    with cluster("2,2", rate_mbit) as hosts:
        s.runner = hosts.run
        yield


@scene
def neighbours_apart(s):
    with slabs_on_two_hosts(s, [0, 2, 1, 3], 40, 2, 100):
        s.record_fault("poor-placement", flags="--bind-to core")
        s.record(".cured", around=mapped(s.case, s.case.path)["commands"][-1])


@scene
def neighbours_together(s):
    with slabs_on_two_hosts(s, [0, 1, 2, 3], 40, 2, 100):
        s.record(flags="--bind-to core")


@scene
def fast_links(s):
    with slabs_on_two_hosts(s, [0, 2, 1, 3], 80, 1, 0):
        s.record(flags="--bind-to core")


def record_blocks(s, name, pattern, start="mpirun -n 2 foamscope run -- large_blocks ..."):
    """No tutorial sends much one way, so this is a program of ours. Its blocks have 4 MiB."""
    command = start.replace("large_blocks ...", f"{built('testing/large_blocks')} {pattern}")
    run(["bash", "-ec", f"rm -rf postProcessing; {command} {4 << 20} 1000"], s.folder)
    (host,) = s.folder.glob("postProcessing/foamScope/*/*.fscope")
    return Path(shutil.copy(host, FIXTURES / f"{name}.fscope"))


@scene
def blocks_by_turns(s):
    s.pick_finding("large-local-messages", record_blocks(s, s.name, "turns"))
    record_blocks(s, s.name + ".cured", "turns", s.finding["change"]["text"])


@scene
def blocks_exchanged(s):
    record_blocks(s, s.name, "exchange")


@scene
def large_coarsest_level(s):
    pitz_daily(s, 30, solvers="p { nCellsInCoarsestLevel 5000; }")
    s.record_pair("gamg-coarsest-level")


@scene
def unpreconditioned(s):
    pitz_daily(s, 15, solvers="p { solver PCG; preconditioner none; }")
    s.record_pair("linear-solver-cost")


@scene
def oversolved(s):
    pitz_daily(s, 20, solvers="p { relTol 0; }")
    s.record_pair("linear-solver-cost")


@scene
def needless_digits(s):
    cavity(s, 50, 30, "tolerance 1e-30; relTol 0;")
    s.record_pair("linear-solver-cost")


@scene
def unreachable_tolerance(s):
    cavity(s, 40, 20, GAMG + " tolerance 1e-30; relTol 0; maxIter 100;")
    s.record_pair("max-iterations-hit")


@scene
def low_iteration_limit(s):
    pitz_daily(s, 20, solvers="p { maxIter 1; }")
    s.record_pair("max-iterations-hit")


@scene
def shuffled_mesh(s):
    cavity(s, 200, 4, GAMG)
    s.shell("renumberMesh -overwrite -renumber-method random")
    s.record_pair("mesh-ordering")


@scene
def writing_each_step(s):
    s.set_up("pitzDaily", "endTime 20; writeInterval 1; functions { streamlines { enabled no; } }")
    s.decompose()
    s.record_pair("write-cost")


@scene
def streamlines_each_step(s):
    pitz_daily(s, 20)
    s.case.add_functions("streamlines { writeControl timeStep; }")
    s.record_pair("function-object-cost")


@scene
def output_on_master(s):
    pitz_daily(s, 20)
    s.case.add_functions("pictures { type vtkWrite; libs (utilityFunctionObjects); format ascii; "
                         "boundary no; fields (U p); }")
    s.decompose()
    s.record_pair("function-object-cost")


@scene
def mesh_moved_each_corrector(s):
    s.set_up("mixerVesselAMI2D", f"endTime 0.03; {NO_WRITING}")
    s.case.append("system/fvSolution",
                  "PIMPLE { moveMeshOuterCorrectors yes; nOuterCorrectors 6; correctPhi no; }")
    s.record_pair("mesh-motion-cost")


@scene
def refining_each_step(s):
    s.set_up("damBreakWithObstacle", "")
    s.warm_up(0.05, 0.09)
    s.record_pair("mesh-motion-cost")


@scene
def text_mesh(s):
    cavity(s, 70, 1, GAMG + " relTol 0.5;", depth=70)
    s.record_pair("startup-cost")


@scene
def unbound(s):
    pitz_daily(s, 50)
    s.decompose()
    s.record_pair("unbound-ranks", flags="--bind-to none")


@scene
def four_ranks_on_two_cores(s):
    pitz_daily(s, 40, trace_mib=0.005)
    s.decompose(ranks=4)
    s.record_pair("oversubscribed")


@scene
def two_ranks_on_one_core(s):
    pitz_daily(s, 40)
    s.decompose()
    s.record_fault("oversubscribed", flags="--bind-to none --mca mpi_yield_when_idle 1",
                   around="taskset -c 0 {}")
    s.record_twin()


def keep_every_step(s, base, *fields):
    """An exact window keeps each step's fields. Based on time, it also sums them all anew."""
    averages = " ".join(f"{field} {{ mean on; prime2Mean off; base {base}; windowType exact; "
                        "window 100000; allowRestart no; }" for field in fields)
    s.case.add_functions("average { type fieldAverage; libs (fieldFunctionObjects); "
                         f"writeControl writeTime; fields ({averages}); }}")


@scene
def growing_memory(s):
    cavity(s, 120, 32, GAMG)
    keep_every_step(s, "iteration", "U", "p", "phi")
    s.record_pair("memory-growth")


@scene
def growing_average(s):
    cavity(s, 20, 400)
    keep_every_step(s, "time", "U", "p", "phi")
    s.record_pair("slowdown-over-time")


def stock(name, tutorial, control="", ranks=2):
    def record(s):
        s.set_up(tutorial, control, trace_mib=0.05)
        if ranks > 1:
            s.decompose()
        s.record()

    SCENES[name] = record


stock("pitzDaily-serial", "pitzDaily", "endTime 100; writeInterval 100;", ranks=1)
stock("pitzDaily", "pitzDaily", "endTime 100; writeInterval 100;")
stock("aachenBomb", "aachenBomb", "endTime 1.5e-4; writeInterval 1.5e-4;")
stock("counterFlowFlame2D", "counterFlowFlame2D")
stock("mixerVesselAMI2D", "mixerVesselAMI2D", "endTime 0.1; writeInterval 0.1;")
stock("damBreakWithObstacle", "damBreakWithObstacle", "endTime 0.08; writeInterval 0.08;")
stock("motorBike", "motorBike")


def main(names):
    if unknown := set(names) - set(SCENES):
        sys.exit(f"unknown: {' '.join(sorted(unknown))}\nchoose from: {' '.join(SCENES)}")
    for name in names or SCENES:
        print(name, flush=True)
        with tempfile.TemporaryDirectory() as folder:
            SCENES[name](Scene(name, Path(folder)))


if __name__ == "__main__":
    main(sys.argv[1:])
