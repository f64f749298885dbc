import pytest

from moothall.adapters.formats import questions_file
from moothall.adapters.formats.questions_file import read_questions
from moothall.domain.errors import InvalidInput

MEANT = [
    ("Où est le café, Zoë?", "1,000", (), None),
    ('Which "one"?\nPick.', "B", ("red", "green"), "Some notes."),
]
CSV = (
    "question,answer,options,context\n"
    '"Où est le café, Zoë?","1,000",,\n'
    '"Which ""one""?\nPick.",B,red|green,Some notes.\n'
)
SEMICOLONS = (
    "ID; Answer ;QUESTION;Options;context;;\n"
    "1;1,000;Où est le café, Zoë?;;;;\n;;;;;;\n"
    '2;B;"Which ""one""?\nPick.";"red\ngreen";Some notes.;;\n'
)
JSON_LINES = (
    '{"Question": "Où est le café, Zoë?", "answer": "1,000", "options": [], "context": null}\n\n'
    '{"id": 2, "question": "Which \\"one\\"?\\nPick.", "answer": "B", "options": ["red", "green"], '
    '"context": "Some notes."}'
)
FILES = {
    "clean": CSV.encode(),
    "Excel's UTF-8": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "Excel on Windows": CSV.replace("\n", "\r\n").encode("cp1252"),
    "an old Mac": CSV.replace("\n", "\r").encode(),
    "blank lines": f"\n,,,\n{CSV}\n\n".encode(),
    "a JSON list in a cell": CSV.replace("red|green", '"[""red"", ""green""]"').encode(),
    "a title": f"[Draft] Our questions,,,\n\n{CSV}".encode(),
    "semicolons": SEMICOLONS.encode(),
    "a separator hint": f"sep=;\n{SEMICOLONS}".encode(),
    "Unicode text": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "JSON Lines": JSON_LINES.encode(),
    "JSON Lines from PowerShell": JSON_LINES.replace("\n", "\r\n").encode("utf-16"),
}


def read(tmp_path, data):
    (path := tmp_path / "q.txt").write_bytes(data if isinstance(data, bytes) else data.encode())
    return [(q.question, q.answer, q.options, q.context) for q in read_questions(path)]


@pytest.mark.parametrize("kind", FILES)
def test_a_file_as_it_is_really_saved_reads_as_a_clean_one(tmp_path, kind):
    assert read(tmp_path, FILES[kind]) == MEANT


def test_a_number_or_a_truth_value_is_a_key(tmp_path):
    keys = ["0", "1.10", "12345678901234567890", "false"]
    rows = "\n".join(f'{{"question": "Q\u2028?", "answer": {key}}}' for key in keys)
    assert [answer for _, answer, *_ in read(tmp_path, rows)] == [*keys[:3], "no"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "q.txt holds no questions"),
        ("question,answer\n", "q.txt holds no questions"),
        ("prompt,answer\nWhy?,1", "line 1: It is not JSON Lines, and no header names"),
        ('question,answer\n"Two\nlines?",1\nWhy?,\n', "line 4: `answer` is required"),
        ("question,answer\nHow many?,1,000", "line 2: It has too many cells"),
        ('question,answer\nA?,1\n"Why?,1\nB?,2', "line 3: A quoted cell is not closed"),
        ("question;answer\nHow far?;1,125", "line 2: The answer 1,125 could be 1125 or 1.125"),
        ("question,answer,Answer\nWhy?,1,2", "line 2: `answer` is given twice"),
        ('question,answer,options\nWhy?,a,"a, b"', "line 2: `options` needs two or more"),
        ('{"question": "A?", "answer": 1}\n{"question": ', "line 2: Each line must be one whole"),
        ('[{"question": "A?", "answer": 1}]', "line 1: Each line must be one whole"),
        ('{"question": "A?", "answer": [1]}', "line 1: `answer` is not valid"),
        ("question,answer\n" + "x" * 12_001 + ",1", "line 2: `question` is over the limit"),
        (b"PK\x03\x04\x14\x00\x06\x00\x08\x00\x00\x00!\x00\xa4\x9d\x81" * 9, "it is not text"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_row_is_named(tmp_path, text, message):
    with pytest.raises(InvalidInput, match=message):
        read(tmp_path, text)


def test_truth_values_are_options(tmp_path):
    row = '{"question": "So?", "answer": true, "options": [true, false]}'
    assert read(tmp_path, row) == [("So?", "yes", ("true", "false"), None)]


def test_there_is_a_limit_on_questions(tmp_path, monkeypatch):
    monkeypatch.setattr(questions_file, "MAX_QUESTIONS", 2)
    assert len(read(tmp_path, "question,answer\n" + "Why?,1\n" * 2)) == 2
    with pytest.raises(InvalidInput, match="line 4: The file is over the limit of 2 questions"):
        read(tmp_path, "question,answer\n" + "Why?,1\n" * 3)
