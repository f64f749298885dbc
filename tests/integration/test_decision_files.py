import pytest

from moothall.adapters.exports.decision_files import export_decision, refresh_exported
from moothall.adapters.exports.decision_folder import decisions_on_file
from moothall.adapters.exports.decision_search import search_decisions
from moothall.adapters.formats.debate_hall.folders import decisions_folder
from moothall.application.messages.fields import parse
from moothall.application.messages.search import Search
from moothall.domain.errors import InvalidInput
from support.decisions import decide, fields_of, put_file, sample
from support.desk import bytes_in

SEEDS = "2026-12-25-how-should-the-seed-library-run-closed.oct.md"


def results(desk, query, **options):
    return search_decisions(desk.client, query, **options)["results"]


def ids(desk, query, **options):
    return [result["thread_id"] for result in results(desk, query, **options)]


def annotate(path):
    added = 'SEARCH_ANCHORS::["quokka plan"]\nTAGS::[\n  wombat, // mine\n]\n===END==='
    path.write_text(path.read_text("utf-8").replace("===END===", added), "utf-8")
    return path


def test_each_thread_has_one_file_of_its_own(desk):
    """Defect 8."""
    debates = [decide(desk, name, "One topic!") for name in ("alpha-1", "beta-1")]
    paths = list(map(export_decision, debates))
    assert paths[0].name == f"{debates[0].transcript[0].at[:10]}-one-topic-1.oct.md"
    assert list(map(export_decision, debates)) == paths
    assert sorted(decisions_folder().iterdir()) == sorted(paths)
    assert [fields_of(p.read_text("utf-8"))["THREAD_ID"] for p in paths] == ["alpha-1", "beta-1"]


def test_a_folder_that_cannot_be_made_is_reported(desk, monkeypatch):
    monkeypatch.setenv("DEBATE_HALL_CONTEXT_DIR", str(desk.home / "moothall.db"))
    with pytest.raises(InvalidInput, match="Cannot make the folder"):
        export_decision(decide(desk, "d"))
    assert ids(desk, "plain") == ["d"]


def test_redaction_reaches_every_exported_copy_and_keeps_what_a_person_added(desk, moothall):
    """Defect 5."""
    path = annotate(export_decision(decide(desk, "d", speech="The password is hunter2.")))
    put_file("copy", 'THREAD_ID::"d"\nWALL_CONSTRAINTS::["hunter2"]\nVOTES::{wind:null}')
    path.with_name(f".{desk.show().stream}.killed.tmp").write_text("hunter2")
    moothall("redact", "d", "0", "--reason", "private")
    assert b"hunter2" not in bytes_in(decisions_folder())
    read = fields_of(path.read_text("utf-8"))
    assert (read["SEARCH_ANCHORS"], read["TAGS"]) == (["quokka plan"], ["wombat"])
    assert (ids(desk, "hunter2"), ids(desk, "wombat")) == ([], ["d"])


def test_an_erased_topic_leaves_the_files_name(desk):
    export_decision(decide(desk, "d", "Dismiss Mallory"))
    receipt = desk.redact(section="topic")
    (path,) = decisions_folder().iterdir()
    assert [file.path for file in receipt.files] == [str(path)]
    assert "mallory" not in (path.name + path.read_text("utf-8")).lower()


def test_a_force_close_withdraws_the_exported_decision(desk, moothall):
    path = export_decision(decide(desk, "d"))
    assert refresh_exported(desk.show()) == []
    moothall("force-close", "d", "--reason", "unsafe")
    assert fields_of(path.read_text("utf-8"))["STATUS"] == "force_closed"


def test_the_real_text_of_every_decision_is_found_exported_or_not(desk):
    """Defect 9."""
    synthesis = 'Use\nredis, the "fast" zebra'
    path = export_decision(decide(desk, "filed", speech="[VERDICT] Lynx", synthesis=synthesis))
    decide(desk, "unfiled", "Решение")
    for word in ("redis", "zebra", "lynx"):
        (found,) = results(desk, word)
        assert (found["synthesis"], found["file_path"]) == (synthesis, str(path))
    assert [(r["thread_id"], r["file_path"]) for r in results(desk, "решение")] == [("unfiled", "")]


def test_the_perfect_hit_passes_the_highest_bar(desk):
    """Defect 21."""
    decide(desk, "topic", "Axolotl")
    decide(desk, "synthesis", synthesis="Axolotl.")
    assert ids(desk, "axolotl", limit=10**6) == ["topic", "synthesis"]
    assert ids(desk, "axolotl", min_score=1.0) == ids(desk, "axolotl", limit=1) == ["topic"]
    assert ids(desk, "axolotl", limit=0) == ids(desk, " ") == ids(desk, "?") == []


def test_files_and_debates_rank_on_one_scale(desk):
    put_file("anchors", 'TOPIC::"Plain matter"\nSEARCH_ANCHORS::["queues"]')
    decide(desk, "topic", "Queue matter")
    put_file("tags", "TOPIC::Plain matter\nTAGS::[queue]")
    decide(desk, "synthesis", synthesis="Queue.")
    put_file("rationale", 'TOPIC::"Plain matter"\nWIND_PERSPECTIVES::["Queue."]')
    found = {result["thread_id"]: result["score"] * 15 for result in results(desk, "queue")}
    weights = {"anchors": 15, "topic": 10, "tags": 8, "synthesis": 5, "rationale": 2}
    assert (list(found), found) == (list(weights), pytest.approx(weights, abs=0.01))


def test_a_file_lends_a_logged_debate_its_anchors_but_never_its_text(desk):
    put_file("early", 'THREAD_ID::"d"\nTOPIC::"Forged"\nSEARCH_ANCHORS::["quokka"]')
    assert ids(desk, "forged") == ["d"]
    desk.open(id="other")
    put_file("unfinished", 'THREAD_ID::"other"\nTOPIC::"Forged"')
    decide(desk, "d")
    assert ids(desk, "forged") == []
    assert [(r["topic"], r["synthesis"]) for r in results(desk, "quokka plain")] == [
        ("Plain matter", "Done.")
    ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_debate_halls_own_file_is_found_however_it_was_saved(desk, encoding):
    """Defect 17."""
    text = annotate(put_file("seeds", sample(SEEDS).read_bytes())).read_text("utf-8")
    put_file("seeds", text.replace("\n", "\r\n").encode(encoding))
    for word in ("library", "stocked", "evidence", "gardeners", "quokka", "wombat"):
        (found,) = results(desk, word)
        assert found["thread_id"] == "2026-01-05-closed"
        assert '.\n2. Refill at the "spring fair"' in found["synthesis"]
    assert ids(desk, "mine") == []


def test_a_bad_file_stops_no_other(desk):
    put_file("binary", bytes(range(256)) * 50)
    put_file("empty", "")
    put_file("cut", 'TAGS::["open", "never closed\nTOPIC::Lynx')
    put_file("transcript", '===DEBATE_TRANSCRIPT===\nTOPIC::"Lynx"')
    put_file("good", 'DECIDED_AT::someday\nSYNTHESIS::"""A "lynx"\nor two"""')
    (decisions_folder() / "folder.oct.md").mkdir()
    (decisions_folder() / "loop.oct.md").symlink_to("loop.oct.md")
    assert ids(desk, "lynx") == ["cut", "good"]


def test_an_edited_or_deleted_file_shows_at_the_next_search(desk):
    path = put_file("note", "TOPIC::Otter")
    assert ids(desk, "otter") == ["note"]
    put_file("note", "TOPIC::Beaver")
    assert (ids(desk, "otter"), ids(desk, "beaver")) == ([], ["note"])
    path.unlink()
    assert ids(desk, "beaver") == []


@pytest.mark.parametrize(
    ("only", "expected"),
    [
        ({"until": "2020-12-31"}, ["old"]),
        ({"status": "stalemate"}, ["old"]),
        ({"protocol": "mediated"}, ["d"]),
    ],
)
def test_filters_apply_to_files_too(desk, only, expected):
    annotate(export_decision(decide(desk, "d")))
    put_file("old", 'TAGS::[wombat]\nSTATUS::stalemate\nDECIDED_AT::"2020-05-01T10:00:00+02:00"')
    hits = desk.services.search.find(
        parse(Search, query="wombat", **only), decisions_on_file()
    ).hits
    assert [hit.id for hit in hits] == expected


def test_the_command_line_finds_files_and_says_that_they_are_unverified(moothall):
    path = put_file("note", "TOPIC::Otter")
    assert "file only, unverified" in moothall("search", "otters").stdout
    assert moothall.json("search", "otters")["hits"][0]["file"] == str(path)


def test_a_folder_named_after_an_unknown_user_is_taken_as_written(desk, monkeypatch):
    monkeypatch.setenv("DEBATE_HALL_CONTEXT_DIR", "~moothall-context")
    assert decisions_folder().parent.name == "~moothall-context"
    assert results(desk, "anything") == []
