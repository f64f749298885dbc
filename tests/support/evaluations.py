"""Questions whose answer is their own number, and seats that get them right or wrong at will."""

import json
import re

from moothall.application.messages.evaluation import Assignment, Evaluate, GetEvaluation
from moothall.application.messages.fields import parse

MODELS = ["openai:a", "openai:b", "openai:c"]


def numbered(count, first=1):
    return [
        {"question": f"What is item #{n}?", "answer": str(n)} for n in range(first, first + count)
    ]


def saved(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return str(path)


def number_in(request):
    return int(re.search(r"item #(\d+)", request.user)[1])


def is_blind(request):
    return request.form == "answer" and "rebuttals" not in request.user


def seats(blind, revised=None):
    """From a model's letter and a question's number, each gives a short answer or a Response."""

    def script(request):
        if request.form != "answer":
            return None
        answering = blind if is_blind(request) else revised or blind
        short = answering(request.body["model"], number_in(request))
        if isinstance(short, int | str):
            return {"full_answer": "My working.", "short_answer": str(short)}
        return short

    return script


def all_right(model, number):
    return number


def assignment(rows, models=MODELS, set_up=None, **fields):
    questions = [{"line": line, **row} for line, row in enumerate(rows, 1)]
    fields = {"file": "sums.jsonl", "name": "sums", **fields}
    return parse(
        Assignment, questions=questions, set_up={"models": models, **(set_up or {})}, **fields
    )


def run(desk, rows, **fields):
    return desk.execute(Evaluate(assignment=assignment(rows, **fields)))


def evaluate(desk, rows, **fields):
    return desk.query(GetEvaluation, name=run(desk, rows, **fields).name)


def marks(figures):
    return figures.right, figures.wrong, figures.undecided, figures.failed
