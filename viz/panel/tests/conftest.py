"""One ParaView window for all the panel's tests."""

import contextlib
import json
import os
import socket
import subprocess
import textwrap
import time
from pathlib import Path

import pytest


class Window:
    """Any other method is the function of that name in inside.py."""

    def __init__(self, channel):
        self.channel = channel

    def run(self, code, **given):
        """Gives the value of the code's last line."""
        request = {"code": textwrap.dedent(code), "given": given}
        print(json.dumps(request, default=os.fspath), file=self.channel, flush=True)
        answer = json.loads(self.channel.readline() or '{"error": "ParaView has ended"}')
        assert "error" not in answer, answer["error"]
        return answer["value"]

    def __getattr__(self, name):
        return lambda *a, **k: self.run(f"{name}(*a, **k)", a=a, k=k)

    def wait_until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, self.texts()
            time.sleep(0.03)

    def wait_for(self, words, path=""):
        self.wait_until(lambda: any(words in text for text in self.texts(path)))


@contextlib.contextmanager
def open_window(display, folder):
    ours, theirs = socket.socketpair()
    ours.settimeout(120)
    command = ["paraview", "--dr", f"--script={Path(__file__).with_name('inside.py')}"]
    env = {**os.environ, "DISPLAY": display, "WINDOW_SOCKET": str(theirs.fileno()),
           "HOME": str(folder), "XDG_RUNTIME_DIR": str(folder)}
    with subprocess.Popen(command, env=env, cwd=folder, pass_fds=[theirs.fileno()]) as process:
        theirs.close()
        try:
            with ours, ours.makefile("rw") as channel:
                yield Window(channel)
            assert process.wait(60) == 0, "ParaView did not end in order"
        finally:
            process.kill()


@pytest.fixture(scope="session")
def one_window(display, tmp_path_factory):
    with open_window(display, tmp_path_factory.mktemp("window")) as window:
        window.arrange()
        yield window


@pytest.fixture
def window(one_window):
    """With nothing open."""
    yield one_window
    one_window.delete_all()
    one_window.choose("role", "Engineer")
    one_window.wait_for("No capture is open")
