"""Checks on a chair's motion and record. No model may state a verdict or a confidence."""

import re

from moothall.domain.choices import (
    Outcome,
    matching,
)
from moothall.domain.decision.record import Quoter
from moothall.domain.parsing.ballot import read_ballot
from moothall.domain.parsing.record_fields import flaw_in
from moothall.domain.protocols.definition import Form
from moothall.domain.texts import refs_in
from moothall.domain.voting.tally import Tally

_REFUSAL = re.compile(
    r"\W*((i['\u2019]?m |i am )?sorry|as an ai|i (cannot|can['\u2019]t|won['\u2019]t|am unable))\b",
    re.IGNORECASE,
)
_A_FEW_LINES = 300
_BODY = r"\b(council|committee|members|we|motion|proposal)( has| have| was| is)?( \w+ly)?"
_CLAIMS = {
    Outcome.GO: re.compile(
        rf"{_BODY} (approve[sd]?|adopt(s|ed)|passed|carried|endorse[sd]|support(s|ed)"
        r"|(voted|decided|agreed) (for|in favou?r|to (approve|proceed|go ahead)))\b",
        re.IGNORECASE,
    ),
    Outcome.STOP: re.compile(
        rf"{_BODY} (reject(s|ed)?|defeated|oppose[sd]|(voted|decided) (down|against))\b",
        re.IGNORECASE,
    ),
}
_CONFIDENCE = re.compile(
    r"\d ?% (confiden|certain)|confidence( of| is|:| level)* \d", re.IGNORECASE
)
_JARGON = re.compile(
    r"\b(kpi|sla|roi|okr|mvp|rollout|pilot|stakeholder|roadmap|onboarding)s?\b", re.IGNORECASE
)


def is_only_a_refusal(said: str) -> bool:
    return len(said) < _A_FEW_LINES and bool(_REFUSAL.match(said))


def is_motion(said: str) -> bool:
    return not (_REFUSAL.match(said) or flaw_in(said.strip()))


def flaw_in_record(quoter: Quoter, tally: Tally, said: str) -> str | None:
    draft, fields = quoter.draft, quoter.read_fields(Form.RECORD, said)
    debate = draft.debate
    if fields is None:
        return "it is not the JSON object that was asked for"
    record = quoter.normalise(fields)
    if flaw := quoter.failed_check(record) or flaw_in_summary(tally, record["summary"][0]):
        return flaw
    for whole in record.get("full_answer", ()):
        if flaw := flaw_in_summary(tally, whole.partition("\n\n")[0]):
            return flaw
    if debate.opened.brief.kind == "general" and len(set(_JARGON.findall(said.lower()))) >= 2:
        heard = refs_in([debate.opened.brief, [turn.event.speech for turn in debate.turns]])
        bodies = draft.read(heard)
        if not any(_JARGON.search(bodies.get(ref.commitment, "")) for ref in heard):
            return "it is off topic, in business terms that nobody else used"
    return None


def flaw_in_summary(tally: Tally, summary: str) -> str | None:
    leading = read_ballot(summary)
    if _CONFIDENCE.search(summary):
        return "its summary states a confidence of its own"
    contradicts = tally.confidence != 1 and bool(re.search(r"(?<!not )unanim", summary.lower()))
    # An answer may itself approve or reject something, so its summary may say either.
    if isinstance(tally.outcome, Outcome) and tally.outcome is not Outcome.ANSWERED:
        claims = {outcome for outcome, claim in _CLAIMS.items() if claim.search(summary)}
        contradicts |= bool(claims - {tally.outcome})
        contradicts |= bool(leading and leading.choice != matching(tally.outcome))
    return "its summary contradicts the vote" if contradicts else None
