"""Whatever reads a user's or a model's text must take linear time on a long run of one character.

The readers are found, not listed: every function in `MODULES` whose arguments can be made up.
"""

import inspect
import pkgutil
import string
import sys
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from itertools import product
from timeit import timeit

from moothall.adapters.providers.secret_filter import LiveSpeech, Secrets
from moothall.domain.choices import Choice
from moothall.domain.errors import MoothallError
from moothall.domain.parsing.prose_vote import VOTE_WORDS
from moothall.domain.protocols.definition import Form
from moothall.domain.search.phrase import Phrase
from moothall.domain.values import MAX_TEXT_CHARS

MODULES = (
    "domain",
    "application.messages",
    "application.search",
    "application.court_table",
    "adapters.formats",
    "adapters.mcp.names",
    "adapters.providers.failures",
    "adapters.providers.names",
    "adapters.providers.offline",
    "adapters.providers.http.channels",
    "adapters.providers.http.endpoints",
    "adapters.store.search.stems",
    "adapters.web.jinja",
)
# These take a path, a pattern, a separator or our own output.
NOT_READERS = ("given_key", "_folder", "_static", "_without", "sealed", "_filled_rows")
CHARACTERS = string.punctuation + " \t\n\ra0A\u00e9\u4e2d\u0301\u200b"
SHAPES = ("{}x", "I vote {}x", '{{"vote": "{}\n}}')
LONGER = 8
MOST_GROWTH = 2.5 * LONGER  # a quadratic reader grows 64 times
TOO_QUICK_TO_TELL = 0.002


def made_up(parameter, text):
    if parameter.annotation is bytes:
        return text.encode()
    return {
        str: text,
        str | None: text,
        int: 200,
        bool: False,
        Form: Form.PROPOSAL,
        Sequence[str]: ["Redis", "Kafka"],
        Iterable[str]: [text],
        Mapping[str, Choice]: VOTE_WORDS,
    }[parameter.annotation]


def call(function, parameters, text):
    given = {each.name: made_up(each, text) for each in parameters}
    named = {
        each.name: given.pop(each.name) for each in parameters if each.kind is each.KEYWORD_ONLY
    }
    return function(*given.values(), **named)


def modules():
    for name in MODULES:
        yield (top := import_module(f"moothall.{name}"))
        for found in pkgutil.walk_packages(getattr(top, "__path__", []), f"{top.__name__}."):
            yield import_module(found.name)


def functions():
    for module in modules():
        for name, function in inspect.getmembers(module, inspect.isfunction):
            parameters = inspect.signature(function).parameters.values()
            needed = [each for each in parameters if each.default is each.empty]
            with suppress(KeyError, TypeError):
                given = [made_up(each, "?") for each in needed]
                own = function.__module__ == module.__name__ and name not in NOT_READERS
                if own and ("?" in given or b"?" in given):
                    yield f"{module.__name__}.{name}", partial(call, function, needed)


def streamed(text):
    speech = LiveSpeech(lambda _: None, Secrets(["sk-secret-0123456789"]))
    for start in range(0, len(text), 20):
        speech.add(text[start : start + 20])


def seconds(read, text):
    """`timeit` holds back garbage collection, whose cost follows all that this process imported."""

    def work():
        with suppress(MoothallError, ValueError, LookupError):  # a refusal is an answer too
            result = read(text)
            if inspect.isgenerator(result):
                list(result)

    return timeit(work, timer=time.process_time, number=1)


def growth(read, shape, character):
    """Up to the limit on a text, but in two steps, since a quadratic reader takes minutes there."""
    times = 0.0
    for length in (MAX_TEXT_CHARS // LONGER, MAX_TEXT_CHARS):
        short, long = (shape.format(character * (length // n - 20)) for n in (LONGER, 1))
        slow = seconds(read, long)
        if slow < TOO_QUICK_TO_TELL:
            break
        times = slow / seconds(read, short)
        if times > MOST_GROWTH:  # noise does not come twice
            times = min(times, seconds(read, long) / seconds(read, short))
        if times > MOST_GROWTH:
            break
    return times


def worst_growth(read):
    worst = (0.0, "")
    for shape, character in product(SHAPES, CHARACTERS):
        worst = max(worst, (growth(read, shape, character), shape.format(character * 3)))
        if worst[0] > MOST_GROWTH:
            break
    return worst


def main():
    readers = dict(functions()) | {
        "a streamed reply": streamed,
        "--matching, in a text": Phrase("Jane Doe").is_in,
        "--matching, as the words": lambda text: Phrase(text).is_in(text),
    }
    wanted = {name: read for name, read in readers.items() if all(w in name for w in sys.argv[1:])}
    print(f"{len(wanted)} readers, on {len(CHARACTERS) * len(SHAPES)} runs {LONGER} times as long")
    worst = 0.0
    for name, read in wanted.items():
        times, text = worst_growth(read)
        worst = max(worst, times)
        if times > MOST_GROWTH:
            print(f"  {times:.0f} times as slow: {name} on {text!r}", flush=True)
    print(f"The worst was {worst:.1f} times as slow (at most {MOST_GROWTH:g}).")
    return int(worst > MOST_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
