"""Writes and erasures in a seeded muddle, after which the store's folder is searched."""

import gzip
import random
import re
from pathlib import Path

import pytest

from moothall.application.messages.agents import AddAgent, RemoveAgent
from moothall.application.messages.commands import CloseDebate, DeleteDebate
from moothall.application.messages.erasure import RedactMatching
from moothall.application.messages.queries import ListDebates
from moothall.application.messages.search import Search
from support.desk import Desk, bytes_in

STORES = Path(__file__).parents[1] / "compatibility/stores"
MARK = re.compile(rb"zq\d{5}x")
STEPS = 700


class Muddle:
    """Each text repeats a mark of its own, at any length, so that pages split and overflow."""

    def __init__(self, desk, seed):
        self.desk, self.chance = desk, random.Random(seed)
        self.marks = (f"zq{n:05}x" for n in self.chance.sample(range(100_000), 10 * STEPS))
        self.open, self.turns, self.whole, self.erased = [], {}, {}, set()

    def words(self, stream=None):
        mark = next(self.marks)
        self.whole.setdefault(stream, []).append(mark)
        return mark, f"{mark} " * self.chance.choice([1, 3, 20, 90, 250, 700])

    def begin(self):
        (name, _), (_, topic) = self.words(), self.words()
        stream = self.desk.open(id=name, topic=topic, key=name).stream
        self.whole[stream] = self.whole.pop(None)
        self.open.append(stream)

    def say(self):
        stream = self.chance.choice(self.open)
        mark, words = self.words(stream)
        self.turns[mark] = stream, self.desk.say("A", words, id=stream).turn_index

    def close(self):
        stream = self.open.pop(self.chance.randrange(len(self.open)))
        self.desk.do(CloseDebate, id=stream, synthesis=self.words(stream)[1])

    def redact(self):
        mark = self.chance.choice(list(self.turns))
        stream, index = self.turns.pop(mark)
        assert self.desk.redact(id=stream, turn=index).scrub == "done"
        self.erased.add(mark)

    def match(self):
        mark = self.chance.choice(list(self.turns))
        self.desk.execute(RedactMatching(text=mark, erase=True, reason="private"))
        self.erased.add(mark)

    def delete(self):
        stream = self.chance.choice(list(self.whole))
        assert self.desk.do(DeleteDebate, id=stream, reason="unwanted").scrub == "done"
        self.erased.update(self.whole.pop(stream))
        self.open = [each for each in self.open if each != stream]

    def agent(self):
        self.desk.execute(AddAgent(name="passing", model="offline"))
        self.desk.execute(RemoveAgent(name="passing"))

    def step(self):
        """True if it erased something."""
        weights = {self.begin: 16, self.say: 40, self.close: 14, self.agent: 1}
        erasing = {self.redact: 12, self.match: 2, self.delete: 4} if len(self.turns) > 5 else {}
        (act,) = self.chance.choices(*zip(*(weights | erasing).items(), strict=True))
        (act if self.open else self.begin)()
        return act in erasing

    def marks_on_disk(self):
        return {mark.decode() for mark in MARK.findall(bytes_in(self.desk.home))}


def unpack(name, home):
    home.mkdir()
    packed = (STORES / name / "moothall.db.gz").read_bytes()
    (home / "moothall.db").write_bytes(gzip.decompress(packed))


@pytest.mark.parametrize(("seed", "released"), [(1, None), (2, "v1-protocols")])
def test_no_erased_byte_is_left_at_any_point(home, seed, released):
    if released:
        unpack(released, home)
    with Desk(home) as desk:
        muddle = Muddle(desk, seed)
        for step in range(STEPS):
            if muddle.step():
                assert not muddle.erased & muddle.marks_on_disk(), step
            if step % 50 == 0:
                desk.query(Search, query="anything")  # a search brings the index up to date
            if step == STEPS // 2:
                desk.rebuild()
        kept = {mark for marks in muddle.whole.values() for mark in marks} - muddle.erased
        assert (len(muddle.erased) > 100, muddle.marks_on_disk()) == (True, kept)
        assert desk.verify().ok


def test_nothing_is_left_of_what_the_release_itself_wrote(home):
    unpack("v1-protocols", home)
    with Desk(home) as desk:
        debates = desk.query(ListDebates, limit=1000).debates
        texts = {text for d in debates for text in desk.log(d.stream).texts.values() if text}
        for debate in debates:
            desk.do(DeleteDebate, id=debate.stream, reason="unwanted")
        on_disk = bytes_in(home)
        left = [text for text in texts if len(text) > 20 and text[:40].encode() in on_disk]
        assert (len(texts) > 100, left, b"nightli" in on_disk) == (True, [], False)
        assert desk.verify().ok
