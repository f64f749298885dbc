from moothall.application.messages.queries import ListDebates
from moothall.application.read_models import queries


def test_a_tag_finds_its_debates_page_by_page_until_it_is_erased(desk, monkeypatch):
    monkeypatch.setattr(queries, "_BATCH", 2)
    tags = {
        "a": ["Größe"],
        "b": [],
        "c": ["other"],
        "d": ["x", "GRÖSSE"],
        "e": ["größe 2"],
        "f": ["größe"],
    }
    for name, own in tags.items():
        desk.open(id=name, tags=own)
    desk.force_close(id="d")

    def found(**fields):
        page = desk.query(ListDebates, **{"tag": " größe"} | fields)
        return "".join(debate.id for debate in page.debates), page.next_page_token

    first, token = found(limit=2)
    assert (first, found(limit=2, page_token=token)) == ("fd", ("a", None))
    assert found(status="force_closed") == ("d", None)
    desk.redact(id="f", all=True)
    assert found() == ("da", None)
    assert found(tag="[erased]") == ("", None)
