"""foamscope export, against the JSON report and a program's own account of its messages."""

import csv
import json
import re
from collections import Counter, defaultdict, namedtuple
from decimal import Decimal

import pytest
from pytest import approx

import checks
from captures import UNTRACED, generated, rename, traced_cavity
from harness.programs import ROOT, built, mpirun, report, run

Event = namedtuple("Event", "kind rank time text")
ALL = ["--csv", "out/csv", "--perfetto", "out/trace.json", "--otf2", "out/otf2"]


def export(folder, *arguments, check=True, wrapper=()):
    return run([*wrapper, "foamscope", "export", *arguments], folder, check)


def table(folder, name):
    with open(folder / f"{name}.csv", newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file, strict=True)
    return [dict(zip(header, row, strict=True)) for row in rows]


def assert_same(rows, entries, columns):
    """Each column that the JSON also has is equal to it; `columns` are some that must be."""
    assert rows and set(columns.split()) <= rows[0].keys() & entries[0].keys()
    for row, entry in zip(rows, entries, strict=True):
        for key in row.keys() & entry.keys():
            if entry[key] is None or isinstance(entry[key], str):
                assert row[key].lstrip("'") == (entry[key] or "").rstrip("\n"), key
            else:
                assert float(row[key]) == approx(entry[key], rel=1e-9, abs=0), key


def perfetto(capture, *flags):
    """The slices, and each message's two ends. Each gets the slice that it lies in as "parent"."""
    text = export(ROOT, "--perfetto", "-", *flags, capture).stdout
    events = [event for event in json.loads(text, parse_float=Decimal)["traceEvents"]
              if event["ph"] != "M"]
    stacks, messages = defaultdict(list), defaultdict(dict)
    for event in sorted(events, key=lambda event: (event["ts"], -event.get("dur", 0))):
        stack = stacks[event["pid"]]
        event.update(rank=event["pid"] - 1, end=event["ts"] + event.get("dur", 0))
        while stack and stack[-1]["end"] <= event["ts"] and stack[-1]["ts"] < event["ts"]:
            stack.pop()
        assert not stack or event["end"] <= stack[-1]["end"], "slices overlap"
        event["parent"] = stack[-1] if stack else None
        if event["ph"] != "X":
            assert messages[event["id"]].setdefault(event["ph"], event) is event
        elif event["dur"] > 0:
            stack.append(event)
    return ([event for event in events if event["ph"] == "X"],
            [(ends["s"], ends["f"]) for ends in messages.values()])


def otf2(folder, capture, *flags):
    """The events as otf2-print reads them, once it has found no fault in the archive."""
    export(folder, "--otf2", "otf2", *flags, capture)
    result = run(["otf2-print", "-Werror", "otf2/traces.otf2"], folder)
    assert result.stderr == "" and "INVALID" not in result.stdout
    events = [Event(kind, int(rank), int(time), text) for kind, rank, time, text
              in re.findall(r"^([A-Z]\w+) +(\d+) +(\d+) *(.*)", result.stdout, re.M)]
    stacks = defaultdict(list)
    for event in events:
        if event.kind == "ENTER":
            stacks[event.rank].append(event.text)
        elif event.kind == "LEAVE":
            assert stacks[event.rank].pop() == event.text
    assert stacks and not any(stacks.values())
    return events


def regions(events):
    return Counter(event.text.split('"')[1] for event in events if event.kind == "ENTER")


def otf2_messages(events, kinds):
    """(sender, receiver, communicator, tag, bytes), in order for each of the first four."""
    messages = []
    for event in events:
        if event.kind in kinds:
            partner, *channel = re.search(
                r'\("rank (\d+)".*Communicator: "(.*?)".*Tag: (\d+), Length: (\d+)',
                event.text).groups()
            ends = event.rank, int(partner)
            messages.append((*(ends if "SEND" in event.kind else ends[::-1]), *channel))
    return messages


@pytest.fixture(scope="module")
def cavity(tmp_path_factory):
    return traced_cavity(tmp_path_factory.mktemp("export"))


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    """A run of every wrapped MPI call, with the program's own counts beside it."""
    folder = tmp_path_factory.mktemp("known")
    run([*mpirun(2), "foamscope", "run", "--trace", "all", "--", built("testing/known_traffic")],
        folder)
    return folder


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    return generated(tmp_path_factory.mktemp("cluster"), ranks=8, ranks_per_host=4, steps=12,
                     iterations=2, trace_interval=4, write_interval=1, slow_rank=5, slowdown=2,
                     clock_offset=100)


def assert_has_the_calls_of(folder, exported):
    """A loop of polls, or one that packs, is traced as one call."""
    made = checks.read_counts(folder.glob("expected.*"), "call")
    assert exported.keys() - {"run"} == made.keys()
    for name, (count, _) in made.items():
        loops = re.match("MPI_(Test|Im?probe|Request_get_status|Pack|Unpack)", name)
        assert exported[name] <= count if loops else exported[name] == count, name


def sent_by(folder, rank):
    return checks.read_counts([folder / f"expected.{rank}"], "peer")


@pytest.mark.parametrize("flags", [[], ["--steps", "3:7", "--ranks", "1"]], ids=["all", "selected"])
def test_csv_has_the_reports_figures(cavity, tmp_path, flags):
    export(tmp_path, "--csv", ".", *flags, cavity)
    found = report(cavity, "--per-step", *flags)
    assert_same(table(tmp_path, "ranks"), found["ranks"], "rank host cells mpi_s wait_s caused_s")
    assert_same(table(tmp_path, "calls"), found["mpi"], "call calls bytes time_s")
    assert_same(table(tmp_path, "scopes"), found["scopes"], "name parent entries self_s wait_s")
    assert_same(table(tmp_path, "waits"), found["waits"]["states"], "kind culprit scope time_s")
    assert_same(table(tmp_path, "equations"),
                [part for field in found["equations"] for part in field["parts"]], "iterations")
    assert_same(table(tmp_path, "peers"),
                [{**peer, "rank": rank["rank"], "peer": peer["rank"]}
                 for rank in found["ranks"] for peer in rank["peers"]], "peer messages bytes")
    rank_steps = [{**rank, "step": step["index"], "time": step["time"]}
                  for step in found["steps"] for rank in step["ranks"]]
    assert_same(table(tmp_path, "rank_steps"), sorted(rank_steps, key=lambda row: row["rank"]),
                "rank step time compute_s")
    assert_same(table(tmp_path, "steps"),
                [{"step": step["index"], "wall_s": max(rank["wall_s"] for rank in step["ranks"]),
                  "iterations": sum(solved["iterations"] for solved in step["equations"])}
                 for step in found["steps"]], "step wall_s iterations")


def test_csv_of_findings(cluster, tmp_path):
    export(tmp_path, "--csv", ".", cluster)
    assert_same(table(tmp_path, "findings"),
                [{**found, "change_text": (found["change"] or {}).get("text")}
                 for found in report(cluster)["findings"]], "id gain_s advice change_text")


def test_csv_leaves_what_was_not_measured_empty(tmp_path):
    export(tmp_path, "--csv", ".", UNTRACED)
    assert [(row["wait_s"], row["parcels"]) for row in table(tmp_path, "ranks")] == [("", "")] * 2
    assert (tmp_path / "waits.csv").read_bytes().endswith(b",time_s,estimated\r\n")


def test_perfetto_has_each_call_and_message_of_a_program(known):
    slices, messages = perfetto(known)
    assert_has_the_calls_of(known, Counter(piece["name"] for piece in slices
                                           if piece["cat"] == "mpi"))
    for rank in 0, 1:
        sizes = [start["args"]["bytes"] for start, _ in messages if start["rank"] == rank]
        assert {str(1 - rank): (len(sizes), sum(sizes))} == sent_by(known, rank)
    for start, end in messages:
        assert start["ts"] <= end["ts"] and start["rank"] != end["rank"]
        sending, receiving = (
            event["parent"]["parent"] if event["parent"]["cat"] == "wait" else event["parent"]
            for event in (start, end))
        assert re.search("[Ss]end|Start", sending["name"])
        assert re.search("[Rr]ecv|Wait|Test|[Mm]probe", receiving["name"])


def test_perfetto_has_a_solvers_steps_scopes_and_waits(cavity):
    slices, _ = perfetto(cavity, "--steps", "2:9")
    found = report(cavity, "--steps", "2:9")
    assert [piece["name"] for piece in slices if piece["rank"] == 1 and not piece["parent"]] == [
        f"step {step}" for step in range(2, 10)]
    assert Counter(piece["name"] for piece in slices if piece["cat"] == "mpi") == {
        call["call"]: call["calls"] for call in found["mpi"]}

    solves = [piece for piece in slices if piece["name"] == "p solver"]
    scope = checks.scope_paths(found)["run/p/p"]
    assert {piece["parent"]["name"] for piece in solves} == {"p equation"}
    assert len(solves) == 2 * scope["entries"]
    assert float(sum(piece["dur"] for piece in solves)) / 2e6 == approx(scope["time_s"], rel=0.01)
    for rank in found["ranks"]:
        waits = [piece for piece in slices
                 if piece["cat"] == "wait" and piece["rank"] == rank["rank"]]
        assert {piece["name"] for piece in waits} == {f"waiting for rank {1 - rank['rank']}"}
        assert float(sum(piece["dur"] for piece in waits)) / 1e6 == approx(rank["wait_s"], rel=0.01)


def test_otf2_has_each_call_message_and_collective_of_a_program(known, tmp_path):
    events = otf2(tmp_path, known)
    assert_has_the_calls_of(known, regions(events))
    sent = otf2_messages(events, ["MPI_SEND", "MPI_ISEND"])
    assert sorted(sent) == sorted(otf2_messages(events, ["MPI_RECV", "MPI_IRECV"]))
    for rank in 0, 1:
        sizes = [int(message[-1]) for message in sent if message[0] == rank]
        assert {str(1 - rank): (len(sizes), sum(sizes))} == sent_by(known, rank)

    def requests(kind):
        return sorted(event.text.split("Request: ")[1] for event in events if event.kind == kind)

    for start, end in [("MPI_ISEND", "MPI_ISEND_COMPLETE"), ("MPI_IRECV_REQUEST", "MPI_IRECV"),
                       ("NON_BLOCKING_COLLECTIVE_REQUEST", "NON_BLOCKING_COLLECTIVE_COMPLETE")]:
        assert requests(start) == requests(end) != []

    for kind in "MPI_COLLECTIVE_END", "NON_BLOCKING_COLLECTIVE_COMPLETE":
        world = [event.text for event in events if event.kind == kind and "WORLD" in event.text]
        for operation, root, size in [("BCAST", '1 ("rank 1"', 28), ("REDUCE", '1 ("rank 1"', 12),
                                      ("SCATTER", '1 ("rank 1"', 16), ("ALLREDUCE", "NONE", 16),
                                      ("EXSCAN", "NONE", 24), ("REDUCE_SCATTER", "NONE", 12)]:
            texts = [text for text in world if f"Operation: {operation}," in text]
            assert sum(f"Root: {root}" in text and f"Sent: {size}," in text
                       for text in texts) == 2, operation


def test_otf2_has_a_solvers_steps_and_scopes(cavity, tmp_path):
    events = otf2(tmp_path, cavity, "--steps", "2:9")
    found, entered = report(cavity, "--steps", "2:9"), regions(events)
    assert all(entered[call["call"]] == call["calls"] for call in found["mpi"])
    assert entered["p solver"] == 2 * checks.scope_paths(found)["run/p/p"]["entries"]
    assert [int(event.text.split()[-1]) for event in events
            if event.kind == "PARAMETER_INT64" and event.rank == 1] == list(range(2, 10))


def test_selected_ranks_on_two_hosts_keep_their_numbers_and_only_their_messages(cluster, tmp_path):
    slices, messages = perfetto(cluster, "--ranks", "3:5")
    pairs = Counter((start["rank"], end["rank"]) for start, end in messages)
    assert {piece["rank"] for piece in slices} == {3, 4, 5}
    assert pairs.keys() == {(rank["rank"], peer["rank"]) for rank in report(cluster)["ranks"][3:6]
                            for peer in rank["peers"] if 3 <= peer["rank"] <= 5} != set()
    events = otf2(tmp_path, cluster, "--ranks", "3:5")
    assert Counter(sent[:2] for sent in otf2_messages(events, ["MPI_SEND", "MPI_ISEND"])) == pairs
    definitions = run(["otf2-print", "-G", "otf2/traces.otf2"], tmp_path).stdout
    assert re.findall(r'^LOCATION_GROUP.*"rank (\d)".*"node::(\w+)"', definitions, re.M) == [
        ("3", "node000"), ("4", "node001"), ("5", "node001")]


def test_otf2_of_more_ranks_than_open_files(tmp_path):
    capture = generated(tmp_path, ranks=64, steps=1, iterations=1, trace_interval=1)
    export(tmp_path, "--otf2", "otf2", capture, wrapper=["prlimit", "--nofile=32"])
    assert len(list(tmp_path.glob("otf2/traces/*.evt"))) == 64
    assert run(["otf2-print", "--silent", "-Werror", "otf2/traces.otf2"], tmp_path).stderr == ""


@pytest.mark.parametrize("start", ["=", "+", "-", "@", " ="])
def test_names_stay_text(tmp_path, start):
    name, text = start.encode() + b'1,";\\\r\xff\xc3\xa9', start + '1,";\\??é'
    capture = rename(generated(tmp_path, ranks=2, steps=1, iterations=1, trace_interval=1),
                     {b"p": name, b"node000": name})
    export(tmp_path, "--csv", ".", capture)
    assert table(tmp_path, "ranks")[0]["host"] == "'" + text
    assert "'" + text in [row["field"] for row in table(tmp_path, "equations")]
    assert f"{text} solver" in [piece["name"] for piece in perfetto(capture)[0]]
    assert any(f"{text} solver" in event.text for event in otf2(tmp_path, capture))


def test_a_capture_that_was_cut_short_is_exported_with_a_warning(cavity, tmp_path):
    (file,) = cavity.rglob("*.fscope")
    (tmp_path / "cut.fscope").write_bytes(file.read_bytes()[:-30])
    warnings = export(tmp_path, *ALL, "cut.fscope").stderr.splitlines()[:-3]
    assert warnings == [f"foamscope: cut.fscope: {problem}"
                        for problem in report(tmp_path / "cut.fscope")["problems"]] != []
    assert regions(otf2(tmp_path, "cut.fscope"))["p solver"] > 0


def test_all_formats_at_once(cluster, tmp_path):
    assert export(tmp_path, *ALL, cluster).stderr.count("foamscope: wrote out/") == 3
    export(tmp_path, "--chrome", "again.json", cluster)
    assert (tmp_path / "again.json").read_bytes() == (tmp_path / "out/trace.json").read_bytes()


@pytest.mark.parametrize("mine", ["out/csv/peers.csv", "out/trace.json", "out/otf2/traces.def",
                                  "out/otf2/traces/notes", "out"])
def test_nothing_is_replaced(cluster, tmp_path, mine):
    (tmp_path / mine).parent.mkdir(parents=True, exist_ok=True)
    (tmp_path / mine).write_text("mine")
    before = set(tmp_path.rglob("*"))
    result = export(tmp_path, *ALL, cluster, check=False)
    assert result.returncode == 2
    assert f"cannot write {mine.removesuffix('/notes')}:" in result.stderr
    assert set(tmp_path.rglob("*")) == before and (tmp_path / mine).read_text() == "mine"


@pytest.mark.parametrize("flag", ["--csv", "--perfetto", "--otf2"])
@pytest.mark.parametrize("options, cause", [("ro", "Read-only"), ("size=8k", "No space left")])
def test_a_bad_disk_is_an_error_and_keeps_no_half_export(cluster, tmp_path, flag, options, cause):
    script = 'mount -t tmpfs -o "$0" none disk && { "$@"; echo $?; ls -A disk; }'
    (tmp_path / "disk").mkdir()
    result = export(tmp_path, flag, "disk/out", cluster,
                    wrapper=["unshare", "--map-root-user", "--mount", "sh", "-c", script, options])
    assert result.stdout == "2\n"
    assert "cannot write disk/out" in result.stderr and cause in result.stderr


@pytest.mark.parametrize("arguments, says", [
    ([UNTRACED], "needs a format"),
    (["--csv", "", UNTRACED], "empty"),
    (["--csv", "-", UNTRACED], "name a directory"),
    (["--csv", "out", "absent"], "absent: no such file"),
    (["--csv", "out", "--steps", "9:1", UNTRACED], "--steps"),
    (["--otf2", "out", UNTRACED], "no traces"),
    ([*ALL, UNTRACED], "trace all;"),
    (["--perfetto", "-", UNTRACED], "no traces"),
])
def test_bad_usage_leaves_nothing(tmp_path, arguments, says):
    result = export(tmp_path, *arguments, check=False)
    assert (result.returncode, result.stdout, list(tmp_path.iterdir())) == (2, "", [])
    assert says in result.stderr


def test_selected_steps_without_traces(cluster, tmp_path):
    result = export(tmp_path, "--perfetto", "out", "--steps", "7", cluster, check=False)
    assert result.returncode == 2 and "selected steps" in result.stderr


def test_help_has_an_example():
    assert "\n  foamscope export --csv" in export(ROOT, "--help").stdout
