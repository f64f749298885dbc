import json
from typing import get_args

import pytest
import rfc8785
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from moothall.domain.errors import Damaged, NewerVersion
from moothall.domain.events import EVENT_TYPES, Event, RunPaused, SettingsChanged
from moothall.domain.events.envelope import digest, seal, unseal
from moothall.domain.events.fields import Actor, CallSettings
from moothall.domain.events.registry import KNOWN_TYPES


def models_in(annotation):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
        for field in annotation.model_fields.values():
            yield from models_in(field.annotation)
    for argument in get_args(annotation):
        yield from models_in(argument)


def test_a_field_that_may_be_null_defaults_to_it():
    """Null is stored by leaving the key out, so any other default would change it on reading."""
    nullable = {
        (model.__name__, name): field.default
        for event in EVENT_TYPES.values()
        for model in models_in(event)
        for name, field in model.model_fields.items()
        if type(None) in get_args(field.annotation)
    }
    assert ("Limits", "rounds") in nullable
    assert {key for key, default in nullable.items() if default is not None} == set()


@pytest.mark.parametrize("event", EVENT_TYPES.values())
def test_only_events_without_floats_or_free_keys_take_the_quick_encoder(event):
    schema = json.dumps(event.model_json_schema())
    assert event.has_floats == ('"type": "number"' in schema)
    assert schema.count('"additionalProperties"') == schema.count('"additionalProperties": false')


@given(st.text(), st.floats(0, 1e6))
def test_stored_bytes_are_canonical_and_read_back_equal(name, seconds):
    actor = Actor(kind="person", name=name, via="test")
    for event in (
        RunPaused(cause="error", absent=(name,)),
        SettingsChanged(settings=CallSettings(timeout=seconds)),
    ):
        envelope = seal(event, stream="s", seq=1, at="t", actor=actor, prev=None)
        assert envelope.stored == rfc8785.dumps(json.loads(envelope.stored))
        assert unseal(envelope.stored) == envelope


def stored(**changes):
    actor = Actor(kind="person", name="tester", via="test")
    envelope = seal(RunPaused(cause="error"), stream="s", seq=1, at="t", actor=actor, prev=None)
    return rfc8785.dumps(json.loads(envelope.stored) | changes)


@pytest.mark.parametrize(
    "changes",
    [
        {"type": "run.slept"},
        {"v": 2},
        {"data": {"cause": "error", "mood": "calm"}},
        {"data": {"cause": "lunch"}},
    ],
)
def test_a_type_shape_field_or_value_from_a_later_version_says_to_upgrade(changes):
    with pytest.raises(NewerVersion, match="upgrade"):
        unseal(stored(**changes))


@pytest.mark.parametrize(
    "changes", [{"v": 0}, {"type": 7}, {"data": {"caus": "error"}}, {"seq": []}]
)
def test_what_no_version_would_write_is_damage(changes):
    with pytest.raises(Damaged):
        unseal(stored(**changes))


def test_earlier_shapes_are_upcast_step_by_step_and_keep_their_bytes(monkeypatch):
    class Third(Event):
        type, shape = "run.paused", 3

        causes: tuple[str, ...]

        @classmethod
        def upcast(cls, shape, data):
            return {"why": data["cause"]} if shape == 1 else {"causes": [data["why"]]}

    first, second = stored(), stored(v=2, data={"why": "error"})
    monkeypatch.setitem(KNOWN_TYPES, Third.type, Third)
    for old in (first, second):
        read = unseal(old)
        assert (read.event, read.stored, read.hash) == (Third(causes=["error"]), old, digest(old))
