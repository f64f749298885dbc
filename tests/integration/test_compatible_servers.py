"""How servers that speak Chat Completions depart from OpenAI's own."""

import json

import pytest

from moothall.application.ports.providers import ProviderFailure
from moothall.domain.errors import InvalidInput
from support.calls import call, prompt, registry
from support.model_server import Response, completion, sensible
from support.wires import Said

MODEL = "openai:m"
BALLOT = '{"reasons": ["It pays."], "conditions": [], "vote": "support"}'
ANALYSIS = "<|channel|>analysis<|message|>We must think."
FINAL = "<|channel|>final<|message|>"


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def read(request, server):
    """`read(answer)` gives the reply, having checked that just its text was heard live."""

    def read(answer, asked=None):
        server.script, heard = lambda _: answer, []
        reply = call(MODEL, asked, heard.append if request.param else None)
        assert "".join(heard) == (reply.text if request.param else "")
        return reply

    return read


def text_part(words):
    return {"type": "text", "text": words}


def thinking_part(words):
    return {"type": "thinking", "thinking": [text_part(words)]}


def test_mistrals_parts_are_read_apart(read):
    reference = {"type": "reference", "reference_ids": [1]}
    reply = read(
        completion([thinking_part("Hm."), text_part("Yes, "), reference, text_part("go.")])
    )
    assert (reply.text, reply.reasoning) == ("Yes, go.", "Hm.")


def test_mistrals_stream_changes_from_parts_to_plain_text(server):
    class InParts(Said):
        def chunks(self):
            return [[thinking_part("H")], [thinking_part("m."), text_part("Yes, ")], "go."]

    server.script, heard = lambda _: InParts(None), []
    reply = call(MODEL, on_text=heard.append)
    assert (reply.text, reply.reasoning, heard) == ("Yes, go.", "Hm.", ["Yes, ", "go."])


def test_a_structured_answer_that_comes_as_reasoning_is_read(read):
    reply = read(Said("", reasoning=BALLOT), prompt(ballot=True))
    assert (reply.text, reply.reasoning) == (BALLOT, "")


@pytest.mark.parametrize(
    ("said", "ballot"),
    [
        (Said("", reasoning=BALLOT), False),
        (Said("", reasoning=BALLOT, finish="length"), True),
        (Said("", reasoning=f"Perhaps {BALLOT}, or not."), True),
        (Said('{"vote": "oppose"}', reasoning=BALLOT), True),
    ],
    ids=["no schema", "cut off", "a draft", "answered"],
)
def test_other_reasoning_is_never_the_answer(read, said, ballot):
    reply = read(said, prompt(ballot=ballot))
    assert (reply.text, reply.reasoning) == (said.text, said.reasoning)


@pytest.mark.parametrize(
    "text",
    [
        f"{ANALYSIS}<|end|><|start|>assistant{FINAL}Go ahead.",
        f"\n<|start|>assistant{ANALYSIS}<|end|><|start|>assistant{FINAL}Go ahead.<|return|>",
        f"{ANALYSIS}{FINAL}Go ahead.",
        f"{ANALYSIS}<|end|><|channel|>final <|constrain|>json<|message|>Go ahead.",
        f"{ANALYSIS}<|end|>Go ahead.",
        "analysisWe must think.assistantfinalGo ahead.",
    ],
)
def test_channel_markup_is_taken_apart(read, text):
    reply = read(Said(text))
    assert (reply.text, reply.reasoning) == ("Go ahead.", "We must think.")


@pytest.mark.parametrize(
    "text", [ANALYSIS, f"{ANALYSIS}<|end|><|start|>assistant<|channel|>", "analysisWe must think."]
)
def test_analysis_that_was_cut_off_is_no_speech(read, text):
    reply = read(Said(text, finish="length"))
    assert (reply.text, reply.reasoning, reply.truncated) == ("", "We must think.", True)


@pytest.mark.parametrize("finish", ["stop", "length"])
@pytest.mark.parametrize(
    "text", ["analysis of the logs shows a leak.", "an", f"The server sends `{ANALYSIS}<|end|>`."]
)
def test_speech_that_only_looks_like_markup_is_kept_whole(read, text, finish):
    assert read(Said(text, finish=finish)).text == text


@pytest.mark.parametrize("dialect", ["mistral", "lm studio", "gpt-oss"])
def test_a_council_decides_and_no_reasoning_reaches_a_prompt(desk, server, dialect):
    def script(request):
        answer = sensible(request)
        text = answer if isinstance(answer, str) else json.dumps(answer)
        return {
            "mistral": completion([thinking_part("We must think."), text_part(text)]),
            "lm studio": Said("", reasoning=text) if request.format else Said(text),
            "gpt-oss": Said(f"{ANALYSIS}<|end|><|start|>assistant{FINAL}{text}"),
        }[dialect]

    server.script = script
    debate = desk.ask()
    assert (debate.status, debate.decision.outcome, debate.failures) == ("decided", "go", [])
    words = [turn.content for turn in debate.transcript] + [r.user for r in server.requests]
    assert [text for text in words if "We must think" in text or "<|" in text] == []


@pytest.mark.parametrize(
    ("message", "window"),
    [
        ("n_keep: 5228 >= n_ctx: 4096", 4096),
        ("Cannot truncate prompt with n_keep (15028) >= n_ctx (7424)", 7424),
        ("... is greater than the context length (n_keep: 13055>= n_ctx: 4096). Try to", 4096),
        ("However, the model is loaded with context length of only 7866 tokens, which", 7866),
        ("The number of tokens to keep is greater than the context length. Try to", None),
    ],
)
def test_lm_studios_refusals_name_the_window(server, message, window):
    server.script = lambda _: Response({"error": message}, 400)
    with pytest.raises(ProviderFailure) as raised:
        call(MODEL)
    assert (raised.value.fault, raised.value.window) == ("too_long", window)


def test_a_prompt_is_fitted_to_lm_studios_window(desk, server):
    def script(request):
        tokens = len(request.system + request.user) // 4
        refusal = Response({"error": f"n_keep: {tokens} >= n_ctx: 4096"}, 400)
        speech = (
            "Many words. " * 2000 if request.seat != "Door" and request.form == "speech" else None
        )
        return refusal if tokens >= 4096 else speech

    server.script = script
    debate = desk.ask(protocol="dialectic")
    assert debate.status == "decided", debate.failures
    assert {event.data["fault"] for event in desk.events("attempt.failed")} == {"too_long"}
    assert server.requests[-1].body["max_tokens"] <= 2048


@pytest.mark.parametrize("host", ["r.openai.azure.com", "r.services.ai.azure.com"])
@pytest.mark.parametrize(
    "path", ["", "/", "/v1", "/openai", "/openai/v1/", "/openai/v1/chat/completions"]
)
def test_azures_urls_are_tidied_to_its_v1_api(host, path):
    assert registry().base_url(MODEL, f"https://{host}{path}") == f"https://{host}/openai/v1"


@pytest.mark.parametrize(
    "path",
    [
        "/openai/deployments/d",
        "/openai/deployments/d/chat/completions?api-version=2025-01-01-preview",
        "/openai/responses?api-version=2025-04-01-preview",
    ],
)
def test_azures_dated_urls_are_answered_with_the_one_that_works(path):
    with pytest.raises(
        InvalidInput, match=r"https://r\.openai\.azure\.com/openai/v1, .*DEPLOYMENT"
    ):
        registry().base_url(MODEL, f"https://r.openai.azure.com{path}")
