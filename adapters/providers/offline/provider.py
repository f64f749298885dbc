"""A deterministic, rule-based stand-in for a model. It shows how a debate runs; it cannot think."""

import hashlib
import json
import re
from collections.abc import Callable, Sequence
from statistics import fmean

from moothall.adapters.providers.offline import review
from moothall.adapters.providers.offline.keywords import Found, signals_in
from moothall.adapters.providers.offline.personas import MEANINGS, PERSONAS, Persona
from moothall.domain.choices import Vote
from moothall.domain.events.fields import CallSettings
from moothall.domain.parsing.model_reply import Reply
from moothall.domain.parsing.question import question_kind
from moothall.domain.prompts.prompt import Cue, Prompt
from moothall.domain.protocols.definition import Form
from moothall.domain.values import OFFLINE

_STANCES = {
    Vote.SUPPORT: "Go ahead, and {advice}.",
    Vote.CONDITIONAL: "Hold off for now: {advice}.",
    Vote.OPPOSE: "Do not do this as it stands: {advice}.",
}
_MOST_READ = 200_000  # characters
_WORTH_SAYING = 0.5
_SWAY = 0.3  # how far the other seats' scores pull a final vote


class OfflineProvider:
    endpoint = OFFLINE
    window = None

    async def complete(
        self, prompt: Prompt, settings: CallSettings, on_text: Callable[[str], None] | None = None
    ) -> Reply:
        text = _answer(prompt)
        if on_text:
            on_text(text)
        return Reply(text)

    async def aclose(self) -> None:
        pass


def _answer(prompt: Prompt) -> str:
    speaker = _Speaker(prompt.cue)
    if prompt.schema is None:
        return speaker.prose()
    asked = prompt.schema["properties"]
    fields: dict[str, object]
    match prompt.cue.form:
        case Form.FINDINGS:
            found = review.unfinished_lines(prompt.cue.context)
            fields = {"analysis": review.ANALYSIS, "findings": found}
        case Form.VERDICTS:
            fields = dict.fromkeys(asked, review.VERDICT)
        case Form.RANKING:
            fields = speaker.ranking(asked["ranking"]["items"]["enum"])
        case _:
            votes = asked.get("vote", {}).get("enum", [])
            fields = speaker.fields(() if Vote.SUPPORT in votes else votes)
    return json.dumps({name: fields[name] for name in asked})


def _lot(*parts: str) -> int:
    return int.from_bytes(hashlib.sha256("\n".join(parts).encode()).digest()[:8])


def _score(persona: Persona, found: Found) -> float:
    return persona.lean + sum(weight * len(found[s]) for s, weight in persona.weights.items())


class _Speaker:
    def __init__(self, cue: Cue) -> None:
        self.cue = cue
        cast = list(PERSONAS.values())
        self.persona = PERSONAS.get(cue.seat.casefold()) or cast[_lot(cue.seat) % len(cast)]
        self.brief = "\n".join([cue.topic, *cue.context])[:_MOST_READ]
        self.found = signals_in(self.brief)

    def prose(self) -> str:
        persona, vote = self.persona, self._vote()
        if self.cue.form is Form.MOTION:
            return "Try the smallest reversible step first, and widen it only on measured results."
        if self.cue.form is Form.SYNTHESIS:
            return self._synthesis()
        points = [*self._reasons(self.found, vote), persona.risk, persona.action]
        numbered = (f"{number}. {point}" for number, point in enumerate(points, 1))
        question = f"What would this mean for {persona.concern}?"
        return "\n".join([self._stance(vote), *numbered, question])

    def _synthesis(self) -> str:
        steps = [PERSONAS[seat].action for seat in ("strategist", "execution_planner")]
        objections = re.findall(r"^Condition: (.+)$", "\n".join(self.cue.heard), re.MULTILINE)
        steps += [f"Before going on, make sure of this: {o}" for o in dict.fromkeys(objections)]
        return "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))

    def ranking(self, letters: Sequence[str]) -> dict[str, object]:
        """Every seat draws the same lots, so that an answer wins."""
        lots = dict(zip(letters, map(_lot, self.cue.heard), strict=False))
        drawn = sorted(letters, key=lambda letter: lots.get(letter, 0))
        reasons = ["Keyword rules cannot judge, so this is by lot."]
        return {"working": "", "reasons": reasons, "ranking": drawn}

    def fields(self, options: Sequence[str]) -> dict[str, object]:
        persona, vote = self.persona, self._vote()
        choice, stance, reasons = str(vote), self._stance(vote), self._reasons(self.found, vote)
        if options:
            choice, reasons = self._option(options)
            vote, stance = Vote.SUPPORT, f"Choose {choice}, and {persona.advice}."
        return {
            "full_answer": f"Keyword rules, not a language model, speak for {self.cue.seat}. For "
            f"{persona.concern}: {persona.advice}. {persona.action}",
            "short_answer": "",
            "reason": reasons[0],
            "summary": f"Judged by keyword rules for {persona.concern}.",
            "question_type": question_kind(self.cue.topic),
            "recommendation": stance,
            "rationale": " ".join(reasons),
            "risks": [persona.risk],
            "assumptions": ["The question states every fact that matters."],
            "actions": [persona.action],
            "critiques": [persona.critique],
            "rebuttals": [f"Whatever is decided, {persona.advice}."],
            "open_questions": [f"Who answers for {persona.concern}?"],
            "reasons": reasons,
            "conditions": [] if vote is Vote.SUPPORT else [persona.condition],
            "vote": choice,
        }

    def _stance(self, vote: Vote) -> str:
        return _STANCES[vote].format(advice=self.persona.advice)

    def _vote(self) -> Vote:
        score = _score(self.persona, self.found)
        if self.cue.form is Form.BALLOT:
            others = fmean(_score(persona, self.found) for persona in PERSONAS.values())
            score += _SWAY * (others - score) + (self.persona.condition in self.cue.motion)
            if self.cue.motion != self.cue.topic:
                score += _score(self.persona, signals_in(self.cue.motion)) - self.persona.lean
        if score > 0:
            return Vote.SUPPORT
        return Vote.OPPOSE if score < -2 else Vote.CONDITIONAL

    def _option(self, offered: Sequence[str]) -> tuple[str, list[str]]:
        """Each option is scored on its own words and on the sentences that mention it."""
        sentences = re.split(r"(?<=[.!?;])\s+|\n", self.brief)
        found = {
            option: signals_in(
                " ".join([option, *(s for s in sentences if option.lower() in s.lower())])
            )
            for option in self.cue.options
            if option in offered
        }
        scores = {option: _score(self.persona, signals) for option, signals in found.items()}
        leaders = [option for option, score in scores.items() if score == max(scores.values())]
        if len(leaders) == 1:
            return leaders[0], self._reasons(found[leaders[0]])
        drawn = leaders[_lot(self.cue.topic, self.cue.seat) % len(leaders)]
        return drawn, ["No keyword separates the leading options, so this choice is by lot."]

    def _reasons(self, found: Found, vote: Vote = Vote.SUPPORT) -> list[str]:
        """The two weightiest signals on the side of the vote."""
        persona, side = self.persona, 1 if vote is Vote.SUPPORT else -1
        pull = {s: side * weight * len(found[s]) for s, weight in persona.weights.items()}
        reasons = [
            f"It {MEANINGS[signal]} ({', '.join(found[signal])}), which bears on {persona.concern}."
            for signal in sorted(pull, key=lambda signal: -pull[signal])[:2]
            if pull[signal] >= _WORTH_SAYING
        ]
        return reasons or [persona.comfort if side > 0 else persona.doubt]
