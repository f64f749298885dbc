from typing import get_args

from pydantic import BaseModel

from moothall.domain.events import EVENT_TYPES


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
