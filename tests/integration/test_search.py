import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from moothall.application.messages.fields import parse
from moothall.application.messages.search import Search
from moothall.domain.errors import InvalidInput
from support.decisions import decide
from support.desk import QUESTION, bytes_in, database
from support.model_server import sensible


def find(desk, query, **filters):
    return desk.services.search.find(parse(Search, query=query, **filters)).hits


def ids(desk, query, **filters):
    return [hit.id for hit in find(desk, query, **filters)]


def test_fields_rank_by_weight_even_when_every_decision_matches(desk):
    decide(desk, "anchors", anchors=["kafka"])
    decide(desk, "topic", topic="Kafka matter")
    decide(desk, "tags", tags=["kafka"])
    decide(desk, "synthesis", synthesis="Kafka.")
    decide(desk, "rationale", speech="Kafka.")
    hits = find(desk, "kafka")
    assert [hit.id for hit in hits] == ["anchors", "topic", "tags", "synthesis", "rationale"]
    assert [hit.score * 15 for hit in hits] == pytest.approx([15, 10, 8, 5, 2], abs=0.01)
    assert [hit.matched for hit in hits] == [[hit.id] for hit in hits]


def test_a_word_common_in_topics_still_beats_its_one_use_in_a_lighter_field(desk):
    for n in range(6):
        decide(desk, f"topic-{n}", topic="Kafka matter", speech="Filler words. " * 500 * n + ".")
    decide(desk, "synthesis", synthesis="Kafka.")
    assert ids(desk, "kafka") == [*(f"topic-{n}" for n in reversed(range(6))), "synthesis"]


TOPICS = {
    "hyphen": "Rename the foo-bar service",
    "apart": "A bar with no foo",
    "quote": "What\u2019s the team\u2019s plan",
    "cpp": "Rewrite it in C++17",
    "c": "Rewrite it in C",
    "sharp": "Port to C#/F#",
    "han": "如何降低云成本和API延迟",
    "kana": "データベースを移行する",
    "hangul": "비용을 줄이자",
    "russian": "Окончательное РЕШЕНИЕ: ёлка",
    "french": "Le café de Zürich",
    "hindi": "अंतिम निर्णय",
    "thai": "การลดต้นทุนระบบ",
    "stem": "Caching NOT queues",
}
QUERIES = {
    "foo-bar": "hyphen",
    "foo bar": "hyphen apart",
    "what's": "quote",
    "team's": "quote",
    "C++": "cpp",
    "c": "c",
    "c#": "sharp",
    "成本": "han",
    "云": "han",
    "迟": "han",
    "api": "han",
    "本成": "",
    "ﾃﾞｰﾀﾍﾞｰｽ": "kana",
    "비용": "hangul",
    "решение": "russian",
    "елка": "russian",
    "CAFE zurich": "french",
    "निर्णय": "hindi",
    "ต้นทุน": "thai",
    "cached": "stem",
    "NOT": "stem",
    '"queue': "stem",
    "the queue, or ports?": "stem sharp",
    '"': "",
    "* ( ^ words:": "",
}


@pytest.fixture
def library(desk):
    for name, topic in TOPICS.items():
        decide(desk, name, topic)
    return desk


def test_queries_in_any_script_find_what_they_should(library):
    found = {query: set(ids(library, query)) for query in QUERIES}
    assert found == {query: set(names.split()) for query, names in QUERIES.items()}
    assert library.verify().ok


def test_no_query_raises(library):
    syntax = st.text("\"'*^:()-+#._ \x00\ud800cs成\u0301\u093f")

    @given(st.one_of(st.text(), syntax).filter(str.strip))
    def check(query):
        find(library, query)
        library.services.search.similar(query)

    check()


def test_a_hit_says_what_was_decided_and_quotes_the_match(desk, server):
    speech = "Straße filler. " * 100 + "The Crème pipelines stall. " + "Tail words. " * 100
    decide(desk, "long", speech=speech, synthesis="Lend.")
    (hit,) = find(desk, "pipeline")
    assert "The Crème pipelines stall." in hit.snippet
    assert len(hit.snippet) < 210
    assert (hit.synthesis, hit.score, hit.protocol) == ("Lend.", 1, "mediated")

    server.script = lambda request: sensible(request, "Valkey")
    debate = desk.ask("Which cache?", options=["Valkey", "Memcached"])
    (hit,) = find(desk, "valkey")
    assert (hit.outcome, hit.matched[0]) == ("Valkey", "synthesis")
    assert (hit.synthesis, hit.decided_at) == (debate.decision.summary, debate.decision.decided_at)


def test_only_concluded_debates_are_found_and_filters_narrow_them(desk):
    desk.open(id="open")
    desk.open(id="abandoned")
    desk.force_close(id="abandoned")
    decide(desk, "withdrawn", QUESTION)
    desk.force_close(id="withdrawn")
    day = desk.ask(id="council").decision.decided_at
    assert set(ids(desk, "queue")) == {"withdrawn", "council"}
    assert ids(desk, "queue", status="force_closed") == ["withdrawn"]
    assert ids(desk, "queue", protocol="Council") == ids(desk, "queue", since=day) == ["council"]
    assert "council" in ids(desk, "queue", since=day[:10], until=day[:10])
    assert ids(desk, "queue", until="2001-01-01") == []
    with pytest.raises(InvalidInput, match="`since` must be a date"):
        find(desk, "queue", since="last week")


def test_skipping_the_hopeless_changes_no_result(desk):
    lot, words = random.Random(1), [f"w{n}" for n in range(30)]

    def text(length):
        return " ".join(lot.choices(words, [1 / n for n in range(1, 31)], k=length))

    for n in range(60):
        decide(desk, f"d{n}", text(4), text(lot.randint(5, 60)), text(8))
    for query in [text(4) for _ in range(20)]:
        assert find(desk, query, limit=3) == find(desk, query, limit=1000)[:3]


@pytest.mark.parametrize("rebuilt", [False, True])
@pytest.mark.parametrize(
    ("field", "target"),
    [
        ("topic", {"section": "topic"}),
        ("speech", {"turn": 0}),
        ("synthesis", {"section": "synthesis"}),
    ],
)
def test_erased_words_leave_the_index_and_the_file(desk, field, target, rebuilt):
    words = [b"qzebrax", b"hunter2", "秘密".encode()]
    for n in range(40):
        decide(desk, f"d{n}", **{field: "QZebraX-Hunter2 秘密" if n == 7 else f"Other {n}"})
    if rebuilt:
        desk.rebuild()
    assert ids(desk, "qzebrax") == ["d7"]
    assert desk.redact(id="d7", **target).scrub == "done"
    assert ids(desk, "qzebrax 秘密") == []
    # The index stores only what a word does not share with the one before it.
    assert [word for word in words if word[1:] in bytes_in(desk.home).lower()] == []
    assert desk.verify().ok


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE search_words SET words = 'forged'",
        "UPDATE search_words SET stems = ' forg '",
        "DELETE FROM search_words",
        "INSERT INTO search_words VALUES (3, 'tags', 999, 1, '', ' forg ', 'forged')",
        "INSERT INTO search_postings VALUES (0, x'00')",
        "DELETE FROM searchable",
    ],
)
def test_a_damaged_index_is_caught_and_rebuilt(desk, statement):
    decide(desk, "d", "Kafka")
    with database(desk.home) as connection:
        connection.execute(statement)
    with type(desk)(desk.home) as fresh:
        assert "rebuild" in fresh.verify().problems[0].problem
        fresh.rebuild()
        assert fresh.verify().ok
        assert ids(fresh, "kafka forged") == ["d"]


def test_verifying_does_not_wait_for_a_writer(desk):
    decide(desk, "d")
    with database(desk.home) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert desk.verify().ok


def test_only_decisions_on_much_the_same_topic_are_similar(desk):
    topics = {
        "same": QUESTION,
        "reworded": "Is a queue better for the batch job?",
        "office": "Should we move our office to a new city?",
        "designer": "Should we hire a designer?",
        "rust": "我们应该使用Rust吗",
    }
    for name, topic in topics.items():
        decide(desk, name, topic)

    def similar(topic, **options):
        return [hit.id for hit in desk.services.search.similar(topic, **options)]

    assert similar(QUESTION) == ["same", "reworded"]
    assert similar(QUESTION, exclude="same") == ["reworded"]
    assert similar("Should we be hiring designers?") == ["designer"]
    for topic in ("Should we hire a lawyer?", "Should we?", "我们应该使用Java吗"):
        assert similar(topic) == []
    for n in range(4):
        decide(desk, f"again-{n}", QUESTION)
    assert similar(QUESTION) == ["again-3", "again-2", "again-1"]


def test_search_and_erasure_reach_across_full_segments_of_the_index(desk):
    for n in range(100):
        decide(desk, f"d{n}", topic=f"Queue zq{n}x", speech=f"Foo bar \u6210\u672c zs{n}x.")
    for query in ("queues", '"foo bar"', "\u6210"):
        assert len(ids(desk, query, limit=100)) == 100
    for n in (3, 99):  # the one in a full segment, the other after it
        assert ids(desk, f"zq{n}x") == ids(desk, f"zs{n}x") == [f"d{n}"]
        desk.redact(id=f"d{n}", section="topic")
        assert (ids(desk, f"zq{n}x"), ids(desk, f"zs{n}x")) == ([], [f"d{n}"])
        assert f"zq{n}x".encode() not in bytes_in(desk.home)
    assert desk.verify().ok
    with database(desk.home) as connection:
        change = "UPDATE search_postings SET lines = x'' WHERE instr(lines, CAST('zq5x' AS BLOB))"
        assert connection.execute(change).rowcount == 1
    assert "rebuild" in desk.verify().problems[0].problem
    desk.rebuild()
    assert ids(desk, "zq5x") == ["d5"]
