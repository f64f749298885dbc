"""A `Providers` port whose models answer, fail, stall, truncate and babble as the seed says."""

import asyncio
import json
from dataclasses import dataclass

from moothall.application.ports.providers import ProviderFailure
from moothall.domain.events.fields import Fault, Usage
from moothall.domain.parsing.model_reply import Reply
from moothall.domain.protocols.definition import Form
from simulation.witness import ECHO

MISHAPS = ("fails", "is rate limited", "stalls", "truncates", "babbles", "refuses a long prompt")
FAULTS = tuple(f"model: {mishap}" for mishap in MISHAPS)

_FAILURES = (Fault.UNREACHABLE, Fault.SERVER_ERROR, Fault.MALFORMED, Fault.AUTH, Fault.REFUSED)
_BABBLE = (
    "",
    " \n",
    "<think>MARK I support it",
    "I'm sorry, I cannot help with that. MARK",
    'MARK {"vote": "support"} or rather {"vote": "oppose"}',
    '{"vote": ["support"], "summary": {"a": 1}, "reasons": 7, "note": "MARK"}',
    '{"summary": "MARK \\ud83d \\u0000", "critiques": [null, {"a": "\\udc00"}], "vote": 3}',
    "MARK \x00\ud800 \u202e```` " + "la " * 300,
    "MARK " + '{"a": [' * 40,
    "Support, or perhaps not. MARK",
    "MARK",
)
_CHOICES = {
    "short_answer": ("7", "$7.00", "8", "9", ""),
    "quote": ("Some background", "Some background", "Nowhere to be found"),
    "line": (1, 40),
}


@dataclass
class ScriptedProviders:
    world: object
    process: object
    default_model = "sim:one"
    default_models = (default_model,)

    def resolve(self, model, access=None):
        return model

    def list_price(self, model, prompt_tokens):
        return None

    def provider(self, model, access=None):
        return _Model(self.world, self.process, endpoint=model)

    async def aclose(self):
        pass


@dataclass
class _Model:
    world: object
    process: object
    endpoint: str
    window = None

    async def complete(self, prompt, settings, on_text=None):
        self.process.require_alive()
        world, rng = self.world, self.world.rng
        with world.witness.call(prompt) as mark:
            mishap = next((m for m in MISHAPS if world.strikes(f"model: {m}")), None)
            slow = settings.timeout * rng.uniform(0.7, 3)
            await asyncio.sleep(slow if mishap == "stalls" else rng.uniform(0, 0.3))
            text = _answer(prompt, mark, rng)
            match mishap:
                case "fails":
                    raise ProviderFailure(rng.choice(_FAILURES), mark, retry=rng.random() < 0.6)
                case "is rate limited":
                    wait = rng.choice([0, 0.2, 60])
                    raise ProviderFailure(Fault.RATE_LIMITED, mark, retry=True, wait=wait)
                case "refuses a long prompt":  # and quotes it, as some servers do
                    quoted = " ".join([ECHO, mark, *sorted(world.witness.marks_in(prompt.user))])
                    raise ProviderFailure(Fault.TOO_LONG, quoted, window=rng.choice([None, 512]))
                case "truncates":
                    return Reply(text[: rng.randrange(len(text))], truncated=True)
                case "babbles":
                    return Reply(rng.choice(_BABBLE).replace("MARK", mark))
            usage = rng.choice([None, Usage(input_tokens=200, output_tokens=50)])
            return Reply(text, reasoning=rng.choice(["", f"Thinking of {mark}."]), usage=usage)


def _answer(prompt, mark, rng):
    if prompt.schema is None:
        return f"We should adopt plan {mark} for the coming quarter."
    fields = _filled("reply", prompt.schema, mark, rng)
    thinking = f"<think>{mark}</think>" if prompt.cue.form is Form.BALLOT else ""
    return rng.choice(["", thinking]) + json.dumps(fields)


def _filled(name, shape, mark, rng):
    if name in _CHOICES:
        return rng.choice(_CHOICES[name])
    if "enum" in shape:
        return rng.choice([shape["enum"][0], *shape["enum"]])
    if shape["type"] == "object":
        return {key: _filled(key, each, mark, rng) for key, each in shape["properties"].items()}
    if shape["type"] != "array":
        return f"The {name} of plan {mark} deserve a careful look by the whole team."
    if letters := shape["items"].get("enum"):
        return rng.sample(letters, len(letters))
    first = _filled(name, shape["items"], mark, rng)
    if name == "findings":
        return [first] * rng.randrange(2)
    return [first, f"Next month somebody checks {name} against {mark}."]
