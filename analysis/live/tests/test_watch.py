"""foamscope watch, on a real solver that is killed and restarted, and on a pseudo-terminal."""

import contextlib
import fcntl
import json
import os
import re
import select
import shutil
import signal
import struct
import subprocess
import termios
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from harness.cases import Case
from harness.programs import ROOT, built, mpirun, report, run

EACH_STEP = "foamScope { type foamScope; libs (foamScope); flushInterval 0; }"
WATCH = ["foamscope", "watch", "--interval", "0.02"]
SECOND_SCREEN, FIRST_SCREEN = "\033[?1049h", "\033[?25h\033[?1049l"


class Output:
    def __init__(self, process, descriptor):
        self.process, self.descriptor, self.bytes = process, descriptor, b""

    @property
    def text(self):
        return self.bytes.decode(errors="replace")

    def until(self, look):
        deadline = time.monotonic() + 60
        while not (found := look()):
            assert time.monotonic() < deadline, self.text[-3000:]
            if select.select([self.descriptor], [], [], 0.02)[0]:
                self.bytes += os.read(self.descriptor, 1 << 16)
        return found

    def status(self, wanted):
        return self.until(lambda: next(
            filter(wanted, map(json.loads, self.text.split("\n")[:-1])), None))

    def frame(self):
        """The rows of the last drawing that is whole."""
        frames = [frame for frame in self.text.split("\033[1;1H") if "tells more" in frame]
        return [re.sub(r"\033\[[?\d;]*[a-zA-Z]", "", row)
                for row in re.split(r"\033\[\d+;1H", frames[-1])] if frames else []

    def bytes_read(self):
        return int(re.search(r"rchar: (\d+)", Path(f"/proc/{self.process.pid}/io").read_text())[1])


@contextlib.contextmanager
def watching(*arguments):
    with subprocess.Popen([*WATCH, *arguments], stdout=subprocess.PIPE) as process:
        try:
            yield Output(process, process.stdout.fileno())
        finally:
            process.kill()


def once(path):
    return json.loads(run([*WATCH, "--once", "--json", path], ROOT).stdout)


def action(name, entries):
    return f'{name} {{ type testAction; libs ("{built("testing/libtestAction.so")}"); {entries} }}'


def steps_in(log):
    return [float(value) for value in re.findall(r"^Time = (\S+)", log, re.M)]


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    """Two ranks, of which one is slow, are killed in step 101. One rank then runs to the end."""
    folder = tmp_path_factory.mktemp("watch")
    serial = Case.meshed("cavity", folder / "case")
    case = serial.decomposed(2)
    case.control("endTime 0.6; writeInterval 1000;")
    case.add_functions(EACH_STEP, action("slow", "step 3; rank 1; action sleep; seconds 1;"),
                       action("crash", "step 101; rank 0; action kill; meet true;"))
    with watching("--json", case.path) as lines, watching(case.path) as log:
        lines.status(lambda status: status["state"] == "waiting")
        log.until(lambda: "Waiting" in log.text)
        first_log = case.solve(check=False).stdout
        killed = lines.status(lambda status: status["step"] == 100)
        log.until(lambda: "step 100," in log.text)
        shutil.copytree(case.captures / "0", folder / "killed")

        case.add_functions("crash { enabled false; }")
        second_log = serial.solve().stdout
        last = lines.status(lambda status: status["state"] == "finished")
        log.until(lambda: "Finished" in log.text)
        return SimpleNamespace(
            case=case, first_log=first_log, second_log=second_log, killed=killed, last=last,
            killed_capture=folder / "killed", lines=lines, log=log.text,
            exits=[lines.process.wait(60), log.process.wait(60)])


def test_a_running_job_agrees_with_its_log_and_the_report(story):
    status, found = story.killed, report(story.killed_capture)
    assert status["simulated_time"] == pytest.approx(steps_in(story.first_log)[-2])
    assert (status["end_time"], status["run"]["ranks"]) == (0.6, 2)
    assert status["run"]["steps"] == found["run"]["steps"] == 100
    assert status["recent"]["slowest_rank"]["rank"] == 1
    assert status["recent"]["steps_per_s"] < 100  # One of them slept for a second.
    assert status["remaining_s"] == pytest.approx(20 * found["run"]["wall_s"] / 100, rel=0.5)
    for part in ("compute_s", "mpi_s", "io_s"):
        assert status["whole"][part] == pytest.approx(found["time"][part])


def test_a_restart_is_followed_to_its_end(story):
    last, found = story.last, report(story.case.path)
    restart = story.lines.status(lambda status: status["events"])
    assert restart["events"][0]["kind"] == "restarted" and restart["capture"].endswith("0_1")
    assert story.exits == [0, 0]
    assert last["run"]["steps"] == len(steps_in(story.second_log)) == 120
    assert (last["run"]["ranks"], last["remaining_s"], last["problems"]) == (1, None, [])
    assert last["whole"]["wall_s"] == pytest.approx(found["run"]["wall_s"])
    assert last["whole"]["compute_s"] == pytest.approx(found["time"]["compute_s"])
    assert last["verdict"] == found["verdict"]
    assert [each["id"] for each in last["findings"]] == [each["id"] for each in found["findings"]]


def test_plain_lines_tell_the_story(story):
    assert re.search("Waiting.*type foamScope.*icoFoam on case: 2 cores.*slowest core 1.*restarted"
                     ".*1 core\n.*step 120, time 0.6 of 0.6.*Finished", story.log, re.S)
    assert "\033" not in story.log


def test_a_killed_job_is_silent_and_is_left_untouched(story, tmp_path):
    (file,) = shutil.copytree(story.killed_capture, tmp_path / "copy").iterdir()
    hour_ago = int(time.time()) - 3600
    for path in (file, file.parent):
        os.utime(path, (hour_ago, hour_ago))
    status = once(file.parent)
    assert (status["state"], status["remaining_s"]) == ("silent", None)
    assert status["quiet_s"] >= 3600
    assert file.stat().st_mtime == file.parent.stat().st_mtime == hour_ago


def test_an_abort_ends_the_watch(story, tmp_path):
    case = story.case.copy(tmp_path / "case")
    case.add_functions(action("crash", "enabled true; step 2; action fatal; errors strict;"))
    with watching("--json", "--follow", case.path) as lines:
        lines.status(lambda status: status["state"] == "finished")
        case.solve(check=False)
        assert lines.status(lambda status: status["state"] == "aborted")["step"] == 1
    assert "Aborted" in run([*WATCH, case.path], ROOT).stdout


def test_only_new_bytes_are_read(story, tmp_path):
    (source,) = story.killed_capture.iterdir()
    data = source.read_bytes()
    cut = len(data) * 9 // 10
    file = tmp_path / source.name
    file.write_bytes(data[:cut])
    with watching("--json", tmp_path) as lines:
        lines.status(lambda status: status["step"])
        before = lines.bytes_read()
        assert before >= cut
        time.sleep(0.3)
        with open(file, "ab") as out:
            out.write(data[cut:])
        assert lines.status(lambda status: status["step"] == 100)["problems"] == []
        # One search for the capture may still have been due, which reads a buffer's worth.
        allowed = 2 * (len(data) - cut) + 2 * 8192
        assert 0 < lines.bytes_read() - before < allowed < cut


def test_a_program_without_steps(tmp_path):
    run([*mpirun(2), "foamscope", "run", "--", built("testing/delays"), "5", "1"], tmp_path)
    status = once(tmp_path)
    assert (status["state"], status["step"], status["recent"]) == ("finished", None, None)
    assert status["whole"]["mpi_s"] == pytest.approx(report(tmp_path)["time"]["mpi_s"])
    assert "Slowest rank" in run([*WATCH, "--once", "--role", "HPC"], tmp_path).stdout


@pytest.mark.parametrize("how", [b"q", b"\x03", signal.SIGTERM])
def test_the_screen_follows_a_resize_and_is_put_back(story, how):
    ours, theirs = os.openpty()
    modes = termios.tcgetattr(theirs)

    def resize(rows, columns):
        fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", rows, columns, 0, 0))

    def as_in_a_shell():
        fcntl.ioctl(0, termios.TIOCSCTTY, 0)
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    resize(30, 100)
    process = subprocess.Popen(
        ["foamscope", "watch", "--interval", "1000", story.case.path], stdin=theirs, stdout=theirs,
        env={**os.environ, "TERM": "xterm"}, start_new_session=True, preexec_fn=as_in_a_shell)
    try:
        screen = Output(process, ours)
        screen.until(lambda: len(screen.frame()) == 30)
        assert screen.text.startswith(SECOND_SCREEN) and termios.tcgetattr(theirs) != modes
        assert screen.frame()[0] == "icoFoam on case: 1 core, finished"
        assert any("Linear solvers" in row for row in screen.frame())
        resize(10, 44)
        screen.until(lambda: len(screen.frame()) == 10)
        assert max(map(len, screen.frame())) <= 44 and "0.6 of 0.6" in "".join(screen.frame())
        if isinstance(how, bytes):
            os.write(ours, how)
        else:
            process.send_signal(how)
        screen.until(lambda: screen.text.endswith(FIRST_SCREEN))
        assert process.wait(60) == {b"q": 0, b"\x03": -signal.SIGINT}.get(how, -signal.SIGTERM)
        assert termios.tcgetattr(theirs) == modes
    finally:
        process.kill()
        os.close(ours)
        os.close(theirs)


@pytest.mark.parametrize("arguments, cause", [
    (["absent"], "absent: No such file"), (["README.md"], "README.md: not a case"),
    (["--interval", "nan"], "--interval"), (["--role", "boss"], "engineer")])
def test_bad_input_is_refused(arguments, cause):
    result = run(["foamscope", "watch", *arguments], ROOT, check=False)
    assert result.returncode == 2 and cause in result.stderr
