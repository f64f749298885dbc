"""What earlier versions stored. Never rewrite a folder in stores/ to make these pass."""

import gzip
import json
import shutil
from pathlib import Path

import pytest

from moothall.adapters.formats.bundle import verify_bundle_file
from moothall.application.agents.registry import agent_named
from moothall.application.messages.court_table import ListDiscussions
from moothall.application.messages.evaluation import GetEvaluation
from moothall.application.messages.search import Search
from moothall.domain.events.registry import KNOWN_TYPES
from support.desk import Desk, database
from support.proofs import against, checkpoint, second_verifier
from support.subsets import assert_subset

STORES = sorted(path.parent for path in Path(__file__).parent.glob("stores/*/seen.json"))
each_store = pytest.mark.parametrize("folder", STORES, ids=lambda folder: folder.name)


def unpack(folder, home):
    shutil.copytree(folder, home)
    (home / "moothall.db").write_bytes(gzip.decompress((folder / "moothall.db.gz").read_bytes()))
    return json.loads((folder / "seen.json").read_text("utf-8"))


@each_store
def test_the_store_opens_whole_verifies_and_goes_on(folder, home):
    seen = unpack(folder, home)
    with Desk(home) as desk:
        for _ in ("as it was stored", "rebuilt"):
            assert desk.verify().problems == []
            for then in seen["debates"]:
                assert_subset(then, desk.show(then["id"]).model_dump(mode="json"), then["id"])
                assert desk.replay(then["id"]).problem is None
            for then in seen.get("evaluations", ()):
                now = desk.query(GetEvaluation, name=then["name"])
                assert_subset(then, now.model_dump(mode="json"), then["name"])
            assert [hit.id for hit in desk.services.search.find(Search(query="Sundays")).hits] == [
                "d"
            ]
            assert len(desk.query(ListDiscussions)) == seen["discussions"]
            desk.rebuild()

        assert desk.services.api_keys.authenticate(seen["api_key"]).actor.name == "reader"
        with desk.services.store.reading() as snapshot:
            ada = agent_named(snapshot, "Ada", None)
            assert desk.services.agents.access(snapshot, ada.stream).token == "sk-kept"
        assert desk.open("mediated", id="open", key="once").version == 2
        desk.say("Wind", id="open")
        desk.redact(id="council", turn=0)
        assert desk.verify().ok
        for note in (seen["checkpoint"], checkpoint(desk).note):
            assert against(desk, note, seen["verifier_key"]).authentic


@each_store
def test_the_bundle_verifies(folder):
    key = json.loads((folder / "seen.json").read_text("utf-8"))["verifier_key"]
    assert verify_bundle_file(folder / "bundle.json", key).authentic
    assert second_verifier(str(folder / "bundle.json"), key) == 0


def test_every_kind_of_event_is_in_some_store(tmp_path):
    kept = set()
    for folder in STORES:
        unpack(folder, tmp_path / folder.name)
        with database(tmp_path / folder.name) as connection:
            kept.update(kind for (kind,) in connection.execute("SELECT topic FROM events"))
    assert kept == set(KNOWN_TYPES)
