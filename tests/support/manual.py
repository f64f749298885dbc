"""The manual's pages, and the examples in them."""

import re

from support.command_line import ROOT

PAGES = [
    path.relative_to(ROOT).as_posix()
    for path in (ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md")))
]


def read(page):
    return (ROOT / page).read_text("utf-8")


def examples(page, language, under=None):
    """The page's code blocks in one language, or only those of its section `## under`."""
    text = read(page)
    if under:
        text = text.split(f"\n## {under}\n")[1].split("\n## ")[0]
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
