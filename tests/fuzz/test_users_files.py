"""The files that people write or edit by hand."""

from contextlib import suppress
from itertools import count
from pathlib import Path

import tomli_w
import yaml
from hypothesis import given
from hypothesis import strategies as st

from moothall.adapters.exports.decision_files import export_decision
from moothall.adapters.exports.decision_search import search_decisions
from moothall.adapters.formats.protocol_file import read_protocol
from moothall.application.catalogue import protocols
from moothall.application.messages.queries import ListProtocols
from moothall.domain.errors import InvalidInput, MoothallError
from moothall.domain.protocols.definition import Form
from support.decisions import decide
from support.mutating import as_bytes, garbled, mutated
from support.tiers import isolate, plan

PROTOCOLS = [
    info.definition.model_dump(mode="json", exclude_none=True)
    for info in protocols(ListProtocols()).protocols
]
PROTOCOL_WORDS = (
    *(form.value for form in Form),
    *("opening", "round", "closing", "all", "majority", "any", "none", "unanimous"),
)

TIER = {
    "wind": {"provider": "cli", "cli": "claude", "model": "big", "cli_args": {"n": 2, "v": True}},
    "wall": {"provider": "openrouter", "model": "v/m", "timeout": 500, "role": "critic"},
    "door": {"provider": "offline", "prompt_file": "./door.md"},
    "settings": {
        "consensus_required": True,
        "max_refinement_loops": 2,
        "max_turns": 12,
        "provider_timeout": 60,
        "context_turns": 3,
        "primer_tier": "literacy",
        "fallback": {"enabled": True, "provider": "openrouter", "model": "v/f", "timeout": 30},
    },
}
TIER_WORDS = ("cli", "agent", "offline", "ollama", "none", "~nobody/x", "&a ", "*a", "<<: ", "? ")
TIER_WORDS += (
    "!!binary ",
    "!!set ",
    "!!timestamp ",
    "!!float ",
    "!!int ",
    '"\\U99999999"',
    "---\n",
)
OCTAVE_WORDS = ("STATUS::", "DECIDED_AT::", "THREAD_ID::", "TAGS::[", "===END===", "//", "quokka")


def as_toml(document):
    """TOML has no null."""

    def written(value):
        if isinstance(value, dict):
            return {key: written(item) for key, item in value.items() if item is not None}
        return [written(v) for v in value if v is not None] if isinstance(value, list) else value

    return tomli_w.dumps(written(document))


def test_a_protocol_file_is_refused_or_runs_to_an_end_that_replays(desk):
    path, numbers, ran = Path("protocol.toml"), count(), []

    @given(st.sampled_from(PROTOCOLS), st.data())
    def check(definition, data):
        spoiled = mutated(definition, PROTOCOL_WORDS).map(as_toml)
        path.write_bytes(
            as_bytes(data.draw(st.one_of(spoiled, garbled(as_toml(definition)), spoiled)))
        )
        name = f"d{next(numbers)}"
        try:
            protocol = read_protocol(path)
            if protocol.by_hand:
                desk.open(protocol, id=name)
            else:
                desk.ask(models=["offline"], protocol=protocol, id=name, max_turns=12)
        except InvalidInput:
            return
        ran.append(name)
        assert (desk.show(name).status == "active") == protocol.by_hand
        assert desk.replay(name).problem is None

    check()
    assert len(ran) > 10


def test_a_tiers_file_gives_a_command_or_a_refusal(monkeypatch, tmp_path):
    isolate(monkeypatch, tmp_path)
    Path("door.md").write_text("Decide.")
    spoiled, planned = mutated({"standard": TIER}, TIER_WORDS).map(yaml.safe_dump), []

    @given(
        st.one_of(spoiled, garbled(yaml.safe_dump({"standard": TIER}), TIER_WORDS)),
        st.sampled_from(["standard", "speed"]),
    )
    def check(written, mode):
        Path("tiers.yaml").write_bytes(as_bytes(written))
        with suppress(MoothallError):
            planned.append(plan(mode=mode).command.model_dump_json())

    check()
    assert len(planned) > 10


def test_an_edited_decision_file_never_stops_a_search_or_an_export(desk):
    debate = decide(desk, "d", "The quokka plan", tags=["wombat"])
    own = export_decision(debate)
    written = own.read_text("utf-8")
    foreign = written.replace(debate.stream, "").replace('"d"', '"other"')

    @given(st.sampled_from([written, foreign]).flatmap(lambda text: garbled(text, OCTAVE_WORDS)))
    def check(edited):
        for path in own.parent.iterdir():
            path.unlink()
        own.write_bytes(as_bytes(edited))
        found = search_decisions(desk.client, "quokka")["results"]
        assert "d" in [result["thread_id"] for result in found]
        assert debate.stream in export_decision(debate).read_text("utf-8")

    check()
