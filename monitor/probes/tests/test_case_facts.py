"""What the function object reads from a case, against the case's own files and log."""

import re

import checks
import reference_reader
from harness.cases import IS_V1912, MONITOR
from harness.programs import report


def sections_of(case, name):
    data = next(case.captures.glob("*/*.fscope")).read_bytes()
    return [entries for block in reference_reader.blocks(data)
            if block.kind == reference_reader.FACTS
            for section, entries in reference_reader.facts(block.content) if section == name]


def labels_of(file):
    return [int(label) for label in file.read_text().split("(")[-1].split(")")[0].split()]


def limit_hits_of(case):
    return {row["field"]: row["limit_hits"] for row in report(case.path)["equations"]}


def test_settings(short_case):
    # v1912 hangs when it polls beside an AMI, with or without foamScope.
    switch = "nProcsSimpleSum" if IS_V1912 else "nPollProcInterfaces"
    case = short_case("mixerVesselAMI2D", 2)
    case.control("endTime 0.001; adjustTimeStep yes; writeFormat binary; purgeWrite 3;"
                 f"OptimisationSwitches {{ {switch} 2; }}")
    case.add_functions(MONITOR, "info { type timeInfo; libs (utilityFunctionObjects);"
                       "writeControl timeStep; writeInterval 7; }")
    case.append("system/decomposeParDict", "coeffs { processorWeights (3 1.5); }")
    case.append("constant/dynamicMeshDict", f'table "{case.path}/motion.dat"; inner {{ n 4; }}')
    case.solve()
    [run], [control], [mesh], [algorithm] = (
        sections_of(case, name) for name in ("run", "control", "mesh", "algorithm"))
    assert (run["dimensions"], run["processor_weights"]) == ("2", "3 1.5")
    assert control.items() >= {
        "endTime": "0.001", "adjustTimeStep": "true", "writeFormat": "binary", "purgeWrite": "3",
        switch: "2", "fileHandler": "uncollated"}.items()
    assert {"name": "info", "type": "timeInfo", "writeControl": "timeStep",
            "writeInterval": "7"} in sections_of(case, "function")
    assert (mesh["type"], mesh["set.inner.n"]) == ("dynamicMotionSolverFvMesh", "4")
    assert "set.table" not in mesh
    assert (algorithm["name"], algorithm["set.nOuterCorrectors"]) == ("PIMPLE", "2")


def test_face_span_and_solves_that_stop_at_max_iter(short_case):
    case = short_case("pitzDaily")
    case.add_functions(MONITOR)
    case.append("system/fvSolution", """solvers {
        p { maxIter 5; }
        k { solver smoothSolver; smoother GaussSeidel; nSweeps -3; maxIter 2; tolerance 0; }
        U { type coupled; solver PBiCCCG; preconditioner DILU; maxIter 1;
            tolerance (1e-30 1 1); relTol (0 0 0); } }""")
    log = case.solve().stdout
    solves = re.findall(r"for p, Initial residual = (\S+), Final residual = (\S+),", log)
    short = sum(float(final) >= 0.1 * float(initial) for initial, final in solves)
    hits = limit_hits_of(case)
    assert 0 < short < len(solves)
    assert (hits["p"], hits["k"], hits["epsilon"], hits["Ux"], hits["Uy"]) == (short, 0, 0, 12, 0)

    found = report(case.path)
    owners, neighbours = (
        labels_of(case.path / "constant/polyMesh" / name) for name in ("owner", "neighbour"))
    assert found["ranks"][0]["internal_faces"] == len(neighbours)
    assert found["ranks"][0]["face_span"] == sum(neighbours) - sum(owners[:len(neighbours)])
    iterations = next(row["iterations"] for row in found["equations"] if row["field"] == "p")
    assert checks.scope_paths(found)["run/p/p/coarsest level"]["entries"] == iterations
