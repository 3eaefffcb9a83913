"""The manual page and the completions, held against --help."""

import re

import pytest

from harness.programs import ROOT, built, run


@pytest.fixture(scope="module")
def flags():
    def help_of(*command):
        return run(["foamscope", *command, "--help"], ROOT).stdout

    names = re.findall(r"^  (\w+) ", help_of().split("Subcommands:")[1].split("\n\n")[0], re.M)
    assert {"report", "run"} <= set(names)
    return {name: {flag for line in re.findall(r"^  (-\S+)", help_of(name), re.M)
                   for flag in line.split(",")} for name in names}


def offered(*words):
    script = ('source "$0"; compopt() { :; }; COMP_WORDS=(foamscope "$@"); COMP_CWORD=$#; '
              '_foamscope; echo "${COMPREPLY[@]}"')
    completion = built("share/bash-completion/completions/foamscope")
    return set(run(["bash", "-uc", script, completion, *words], ROOT).stdout.split())


def test_the_page_has_each_commands_flags_and_example(flags):
    page = run(["man", "--warnings", "-l", built("share/man/man1/foamscope.1")], ROOT,
               env={"MANWIDTH": "200", "LC_ALL": "C.UTF-8"})
    assert page.stderr == ""
    parts = re.split(r"^   foamscope (\w+)$", page.stdout, flags=re.M)
    sections = dict(zip(parts[1::2], parts[2::2]))
    assert sections.keys() == flags.keys()
    for name, text in sections.items():
        assert flags[name] - {"-h", "--help"} <= set(re.findall(r"-[-\w]+", text))
        assert f"foamscope {name}" in text.split("Example")[1]
    assert "--nodes 'n[1-4]'" in sections["map"]


def test_bash_offers_commands_and_their_flags(flags):
    assert offered("") >= flags.keys() and offered("rep") == {"report"}
    for name, expected in flags.items():
        assert offered(name, "-") == expected
    assert offered("report", "--steps", "-") == offered("run", "--", "ls", "-") == set()
    assert "foamscope" in offered("run", "--", "foamsc")


def test_zsh_is_given_the_same_flags(flags):
    script = ('_arguments() { print -rl -- "$@" }; complete() { source $file }; file=$0; '
              "words=(foamscope $1 -); CURRENT=3; complete")
    for name, expected in flags.items():
        specifications = run(["zsh", "-fc", script, built("share/zsh/site-functions/_foamscope"),
                              name], ROOT).stdout
        assert set(re.findall(r"^\*?(-[-\w]+)=?\[", specifications, re.M)) == expected
