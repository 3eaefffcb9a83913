"""How a report reaches a terminal, Markdown and a file."""

import fcntl
import html
import json
import os
import pty
import re
import struct
import subprocess
import termios

import pytest

from harness.programs import run
from reporting import CAPTURE, DATA, PLAIN, ROLES, foamscope, saved, text, with_run_facts

COLOUR = re.compile(r"\x1b\[\d+m")


def on_terminal(stream, *arguments, columns=0, **env):
    """What a real terminal gets as `stream`, and what a pipe gets as the other."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, columns, 0, 0))
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, stream: theirs}
    with subprocess.Popen(["foamscope", "report", *arguments, CAPTURE],
                          env={**os.environ, **PLAIN, **env}, **streams) as process:
        os.close(theirs)
        shown = b""
        with pytest.raises(OSError):  # The only sign that a terminal's other end has closed.
            while True:
                shown += os.read(ours, 4096)
        os.close(ours)
        piped = (process.stdout or process.stderr).read()
    assert process.returncode == 0
    return shown.decode().replace("\r\n", "\n"), piped.decode()


@pytest.mark.parametrize("role", ROLES)
def test_a_terminal_gets_the_same_text_in_colour(role):
    shown, _ = on_terminal("stdout", "--role", role)
    assert COLOUR.search(shown)
    assert COLOUR.sub("", shown).split() == text("--role", role, CAPTURE).split()


@pytest.mark.parametrize("flags, env", [
    ([], {"NO_COLOR": "1"}), ([], {"TERM": "dumb"}), (["--markdown"], {}), (["--json"], {})])
def test_no_colour(flags, env):
    assert on_terminal("stdout", *flags, **env)[0] == text(*flags, CAPTURE)


def test_text_is_wrapped_to_the_terminal():
    shown, _ = on_terminal("stdout", columns=60, NO_COLOR="1")
    assert 50 < max(map(len, shown.splitlines())) <= 60
    assert shown == text(CAPTURE, COLUMNS="60")


def test_only_a_utf8_locale_gets_more_than_ascii(tmp_path):
    file = with_run_facts(tmp_path, case="Düse".encode())
    plain = text(file, LC_ALL="C", LANG="en_GB.UTF-8")
    assert plain.isascii() and "###" in plain and "D?se" in plain
    rich = text(file, LC_ALL="", LC_CTYPE="", LANG="de_DE.utf8")
    assert "███" in rich and "Düse" in rich


def test_progress_is_erased_and_stays_off_standard_output():
    shown, piped = on_terminal("stderr", "--json")
    assert re.search(r"\rfoamscope: [\w ]+: \d+%", shown)
    assert re.search(r"\r +\r$", shown) and "\n" not in shown
    assert json.loads(piped)["schema"] == 1


def rendered(markdown):
    return subprocess.run(
        ["cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough"],
        input=markdown, capture_output=True, text=True, check=True).stdout


def test_markdown_has_the_terminals_tables():
    page = rendered(text("--role", "developer", "--markdown", CAPTURE))
    rows = [" ".join(re.findall(r"<td[^>]*>(.*?)</td>", row)) for row in page.split("<tr>")]
    [row] = [row for row in rows if row.startswith("p GAMG")]
    assert row in [" ".join(line.split())
                   for line in text("--role", "developer", CAPTURE).splitlines()]


@pytest.mark.parametrize("name", [
    "(U|k|epsilon).*", "<b>x</b> &amp; `y` *z* _w_ ~~v~~", "[a](b) ![c](d) \\", "# 1. - x #",
    "https://example.invalid www.example.invalid"])
def test_names_stay_text_in_markdown(tmp_path, name):
    def page_with(value):
        file = with_run_facts(tmp_path, program=value.encode(), mpi=value.encode())
        return rendered(text("--role", "hpc", "--markdown", file))

    page = page_with(name)
    assert re.findall(r"<[^>]*>", page) == re.findall(r"<[^>]*>", page_with("plain"))
    assert f"<h1>{name}: " in html.unescape(page) and f">{name}</td>" in html.unescape(page)


def test_html_replaces_the_file_that_a_link_names(tmp_path):
    old = saved(tmp_path, b"old", "page.html")
    old.chmod(0o640)
    (tmp_path / "link.html").symlink_to(old)
    assert text("--html", tmp_path / "link.html", CAPTURE) == ""
    assert old.read_text() == text("--html", "-", CAPTURE) and "pitzDaily" in old.read_text()
    assert old.stat().st_mode & 0o777 == 0o640
    assert sorted(os.listdir(tmp_path)) == ["link.html", "page.html"]


@pytest.mark.parametrize("name, says", [
    ("host.fscope", "capture"), ("renamed", "capture"), ("new.fscope", "capture"),
    (".", "directory"), ("absent/page.html", "No such file"), ("renamed/page", "Not a directory")])
def test_a_bad_output_file_is_refused(tmp_path, name, says):
    files = [saved(tmp_path, DATA), saved(tmp_path, DATA, "renamed")]
    result = foamscope("report", "--html", tmp_path / name, CAPTURE)
    assert result.returncode == 2 and str(tmp_path) in result.stderr and says in result.stderr
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == dict.fromkeys(files, DATA)


def test_a_failed_write_keeps_the_old_file(tmp_path):
    old = saved(tmp_path, b"old", "page.html")
    script = 'trap "" XFSZ; ulimit -f 1; foamscope report --html page.html "$0"'
    result = run(["sh", "-c", script, CAPTURE], tmp_path, check=False)
    assert result.returncode == 2 and "page.html: File too large" in result.stderr
    assert list(tmp_path.iterdir()) == [old] and old.read_bytes() == b"old"
