"""`ask --edit`: stepping through what was drawn from the question."""

import sys
from typing import Any

from moothall.adapters.cli.output.terminal import complain, console, say
from moothall.adapters.formats.styled import safe
from moothall.application.catalogue import intake
from moothall.application.messages.commands import Ask
from moothall.application.messages.fields import parse
from moothall.application.messages.queries import ReadMessage
from moothall.domain.errors import InvalidInput
from moothall.domain.parsing.question import split_list

_LISTS = ("goals", "constraints")


def edit_brief(command: Ask) -> Ask:
    say("Enter keeps a value. Lists are parted by commas, and - empties one.", "dim", stderr=True)
    for name, drawn in vars(intake(ReadMessage(topic=command.topic))).items():
        given = getattr(command, name)
        command = _edit(command, name, drawn if given is None else given)
    return command


def _edit(command: Ask, name: str, current: Any) -> Ask:
    shown = ", ".join(current) if name in _LISTS else current
    while True:
        console(stderr=True).print(safe(f"{name} [{shown}]: "), end="", soft_wrap=True)
        typed = sys.stdin.readline().strip()
        if not sys.stdin.isatty():
            say(typed, stderr=True)
        if not typed:
            return command
        value = split_list(typed) if name in _LISTS else typed.lower() if name == "kind" else typed
        try:
            return parse(Ask, **(vars(command) | {name: value}))
        except InvalidInput as error:
            complain(str(error))
