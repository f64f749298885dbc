import json
from typing import get_args

import pytest
import rfc8785
from hypothesis import given
from hypothesis import strategies as st
from pydantic import BaseModel

from moothall.domain.events import EVENT_TYPES, RunPaused, SettingsChanged
from moothall.domain.events.envelope import seal, unseal
from moothall.domain.events.fields import Actor, CallSettings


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
