"""The table of models against the lists that the vendors ship in their SDKs."""

from typing import get_args

import pytest
from anthropic._data import DEPRECATED_MODELS
from anthropic.types import Model as AnthropicModel
from google.genai._gaos.types.interactions.model import Model as GeminiModel
from openai.types import ChatModel

from moothall.adapters.current_models import CURRENT_MODELS
from moothall.adapters.web.presets import PRESETS


def names_in(alias):
    if isinstance(alias, str):
        return {alias}
    return {name for part in get_args(alias) for name in names_in(part)}


LISTED = {
    "openai": names_in(ChatModel),
    "anthropic": names_in(AnthropicModel) - set(DEPRECATED_MODELS),
    "gemini": names_in(GeminiModel),
}


@pytest.mark.parametrize("provider", LISTED)
def test_each_model_is_in_its_sdks_list(provider):
    assert set(CURRENT_MODELS[provider]) <= LISTED[provider]


@pytest.mark.parametrize("name", CURRENT_MODELS["openrouter"])
def test_each_of_openrouters_is_in_its_makers_list(name):
    maker, model = name.split("/")
    assert (model.replace(".", "-") if maker == "anthropic" else model) in LISTED[maker]


def test_the_dashboard_offers_the_same_models():
    assert {kind: p.models for kind, p in PRESETS.items() if p.hosted} == CURRENT_MODELS
