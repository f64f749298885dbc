"""The few words that code itself writes for a count of answers or of findings."""

from moothall.domain.choices import Outcome
from moothall.domain.debate.draft import Draft
from moothall.domain.debate.findings import every_finding
from moothall.domain.events.fields import Dissent, Record
from moothall.domain.texts import shorten
from moothall.domain.voting.answer_tally import AnswerTally
from moothall.domain.voting.review_tally import ReviewTally

_OPENING_CHARS = 300


def tie_record(draft: Draft, tally: AnswerTally) -> Record:
    why = "tied in the ranking" if tally.method == "ranking" else "differ, and were not ranked"
    summary = f"No answer won: those of {', '.join(tally.best)} {why}."
    return Record(worded_by="code", summary=(draft.keep(summary),))


def dissenting_answers(draft: Draft, tally: AnswerTally) -> tuple[Dissent, ...]:
    """A short answer has no reasons of its own, so the start of the whole one stands for them."""
    speeches = {each.seat: tally.answers[each.seat].speech for each in tally.dissenters}
    bodies = draft.read(speeches.values())
    return tuple(
        Dissent(
            seat=seat, reasons=(draft.keep(shorten(words, _OPENING_CHARS), ref),) if words else ()
        )
        for seat, ref in speeches.items()
        for words in [bodies.get(ref.commitment)]
    )


def review_record(draft: Draft, tally: ReviewTally) -> Record:
    blockers = [each.standing for each in tally.findings if each.blocks]
    read, seats = len(tally.read_whole), len(tally.voters)
    aside = sum(f.severity == "blocker" and not f.number for _, f in every_finding(draft.debate))
    sentences = {
        f"Blockers confirmed: {blockers.count('confirmed')}.": tally.outcome is Outcome.STOP,
        f"Blockers neither confirmed nor cleared by a majority: {blockers.count('disputed')}.": (
            "disputed" in blockers
        ),
        f"Only {read} of {seats} reviewers read all of the context.": 2 * read <= seats,
        f"No blocker stands, and {read} of {seats} reviewers read all of the context.": (
            tally.outcome is Outcome.GO
        ),
        f"Blockers set aside unheard, since their quotation is not there: {aside}.": aside > 0,
    }
    summary = " ".join(sentence for sentence, holds in sentences.items() if holds)
    return Record(worded_by="code", summary=(draft.keep(summary),))
