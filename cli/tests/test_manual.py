"""The manual's links lead somewhere, and its commands use flags that exist."""

import functools
import re
import shlex

import pytest

from harness.programs import ROOT, run

PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("tutorials/*/README.md")])
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def prose(page):
    return FENCED.sub("", page.read_text())


def anchors(page):
    """As GitHub makes them."""
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)}


def links(page):
    for target in re.findall(r"\]\(([^)]+)\)", prose(page)):
        if "://" not in target:
            file, _, anchor = target.partition("#")
            yield (page.parent / file).resolve() if file else page, anchor


@functools.cache
def help_of(*command):
    return run(["foamscope", *command, "--help"], ROOT).stdout


def commands(page):
    """The arguments of each `foamscope` in a shell block or in backquotes."""
    blocks = [text for kind, text in FENCED.findall(page.read_text()) if kind == "sh"]
    for text in blocks + re.findall(r"`([^`]+)`", prose(page)):
        for rest in re.findall(r"(?:^|[ /])foamscope ([a-z][^|>#\n]*)", text, re.MULTILINE):
            yield shlex.split(rest.split(" -- ")[0])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_a_page(page):
    for file, anchor in links(page):
        assert file.exists() and (not anchor or anchor in anchors(file)), (file, anchor)
    for name, *arguments in commands(page):
        assert re.search(rf"^  {name} ", help_of(), re.MULTILINE), name
        known = re.findall(r"-[\w-]+", help_of(name))
        for flag in arguments:
            assert not flag.startswith("-") or flag.split("=")[0] in ["-", "--", *known], flag


def test_the_readme_leads_to_every_page_and_picture():
    reached = {file for file, _ in links(ROOT / "README.md")}
    assert set(ROOT.glob("docs/*.md")) <= reached
    assert set(ROOT.glob("docs/images/*")) <= {file for page in PAGES for file, _ in links(page)}
