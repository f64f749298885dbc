"""Reading files, folders and patterns as context."""

import io
from pathlib import Path

import docx
import pytest

from moothall.adapters.context.documents import text_of
from moothall.adapters.context.paths import read_context
from moothall.domain.errors import InvalidInput
from support.browser import new_tab
from support.command_line import ROOT

PICTURE = ROOT / "docs/images/tui.png"


def tree(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())


def names(*paths):
    return [document.name for document in read_context(paths).documents]


def printed(browser, html):
    with new_tab(browser, "http://127.0.0.1") as tab:
        tab.page.set_content(html)
        return tab.page.pdf()


def test_a_folder_keeps_relative_paths_and_says_what_it_left_out():
    tree(
        {
            ".gitignore": "\ufeff*.log\r\nbuild/\r\n",
            "app/.gitignore": "!keep.log\n/local.py\n",
            **dict.fromkeys(("app/a.py", "app/keep.log", "app/run.log", "app/local.py"), "x"),
            **dict.fromkeys(("app/deep/local.py", "app/build/out.py", "app/.env"), "x"),
            "app/empty.py": " \n",
            "app/logo.png": PICTURE.read_bytes(),
            "../secret.txt": "x",
        }
    )
    Path("app/link.txt").symlink_to("../../secret.txt")
    context = read_context(["app"])
    assert [d.name for d in context.documents] == ["app/a.py", "app/deep/local.py", "app/keep.log"]
    assert context.left_out == {
        **dict.fromkeys(("app/.env", "app/.gitignore"), "it is hidden"),
        **dict.fromkeys(("app/build/", "app/local.py", "app/run.log"), "it is in .gitignore"),
        "app/empty.py": "it is blank",
        "app/link.txt": "it is a link or a special file",
        "app/logo.png": "it is not text, PDF or Word (.docx)",
    }
    assert names("app/**/*.py") == ["app/a.py", "app/deep/local.py"]
    assert names("app/.env", "app/build", "app/.env") == ["app/.env", "app/build/out.py"]


def test_a_path_from_elsewhere_keeps_nothing_above_it(tmp_path):
    tree({tmp_path / "else/notes/a.md": "x", "here/[id].md": "x"})
    assert names(tmp_path / "else/notes", Path("here/[id].md").absolute()) == [
        "notes/a.md",
        "here/[id].md",
    ]


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("gone.md", "No such file"),
        ("*.rs", "matches no file"),
        ("bare", "holds no file"),
        ("fake.pdf", "fake.pdf: it is a damaged PDF"),
        ("fake.docx", "fake.docx: it is a damaged or locked Word file"),
    ],
)
def test_what_is_named_and_gives_nothing_is_refused(path, cause):
    tree({"bare/.hidden": "x", "fake.pdf": "x", "fake.docx": "x"})
    with pytest.raises(InvalidInput, match=cause):
        read_context([path])


def test_the_limits_are_two_thousand_files_and_ten_megabytes(desk):
    tree({f"many/{n}.txt": f"{n:04} " * 1000 for n in range(2000)})
    documents = read_context(["many"]).documents
    desk.open(context=documents)
    assert sum(len(document.text) for document in desk.show().context) == 10_000_000
    tree({"one.txt": "x", "big.txt": "\u00e9" * 5_000_001})
    with pytest.raises(InvalidInput, match="2,000 files"):
        read_context(["many", "one.txt"])
    with pytest.raises(InvalidInput, match="10 MB"):
        read_context(["big.txt"])
    with pytest.raises(InvalidInput, match="10 MB"):
        desk.open(id="over", context=["x" * 5_000_001] * 2)


def test_this_repository_as_a_folder(desk, server, monkeypatch):
    monkeypatch.chdir(ROOT)
    documents = read_context(["."]).documents
    assert {"README.md", "domain/voting/schulze.py"} <= {document.name for document in documents}
    assert not any(document.name.startswith(".") for document in documents)
    assert desk.ask("Review this.", protocol="review", context=documents).decision.outcome == "go"
    assert "def places(" in server.requests[0].user


def test_a_pdf_that_chromium_printed(browser):
    html = "<h1>Lease</h1><p>Rent is 1,200 € a month.<p style='break-before: page'>Notice is due."
    text = " ".join(text_of("lease.pdf", printed(browser, html)).split())
    assert text == "[Page 1] Lease Rent is 1,200 € a month. [Page 2] Notice is due."


def test_a_scanned_pdf_is_refused_by_name_and_a_scanned_page_is_reported(browser):
    picture = "<svg style='display: block; break-before: page'><circle r='99'/></svg>"
    tree(
        {
            "in/scan.pdf": printed(browser, picture),
            "in/part.pdf": printed(browser, f"Words.{picture}"),
        }
    )
    with pytest.raises(InvalidInput, match=r"in/scan\.pdf: it is a scanned PDF"):
        read_context(["in/scan.pdf"])
    assert list(read_context(["in"]).left_out) == ["1 of the pages of in/part.pdf", "in/scan.pdf"]


def test_a_word_file_keeps_its_order_and_its_tables_rows():
    word, saved = docx.Document(), io.BytesIO()
    word.add_heading("Größen")
    for cell, text in zip(word.add_table(1, 2).rows[0].cells, ("Rent", "1,200"), strict=True):
        cell.text = text
    word.add_paragraph("Signed.")
    word.save(saved)
    assert text_of("Lease.DOCX", saved.getvalue()) == "Größen\nRent | 1,200\nSigned."
