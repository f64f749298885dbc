"""The text of a decision file: written from a debate, or read from whoever wrote it."""

from collections.abc import Mapping, Sequence

from moothall.adapters.formats.debate_hall.decision_record import VOICES, decision_record
from moothall.adapters.formats.debate_hall.threads import status_name, with_offset
from moothall.adapters.formats.octave.scanning import scan
from moothall.adapters.formats.octave.syntax import Item, block, document, inline, listing, literal
from moothall.application.messages.search import OutsideDecision
from moothall.application.messages.views import DebateView
from moothall.domain.lifecycle import Status

SUFFIX = ".oct.md"

_KIND = "COMPILED_DECISION"
_ADDED = {"anchors": "SEARCH_ANCHORS", "tags": "TAGS"}
_SEARCHED = {
    **{field: [key] for field, key in _ADDED.items()},
    "topic": ["TOPIC"],
    "synthesis": ["SYNTHESIS"],
    "rationale": [*(key.upper() for key in VOICES.values()), "OTHER_VOICES"],
}
_STATUSES = {status_name(status): status for status in Status}


def to_decision(debate: DebateView, added: Mapping[str, Sequence[str]]) -> str:
    """`added` holds the anchors and tags to carry over from an earlier file.

    The debate's own are left out: they can be erased, and here would pass for a person's.
    """
    record = decision_record(debate)

    record |= {key: with_offset(record[key]) for key in ("decided_at", "extracted_at")}

    def copied(*keys: str) -> dict[str, str]:
        return {key.upper(): literal(record[key]) for key in keys}

    def listed(**lists: Sequence[Item]) -> dict[str, str]:
        return {key.upper(): listing(map(literal, items), "  ") for key, items in lists.items()}

    def if_any(**lists: Sequence[Item]) -> dict[str, str]:
        return listed(**{key: items for key, items in lists.items() if items})

    others = [(role, text) for role, texts in record["other_voices"].items() for text in texts]
    votes = (f"{role}::{literal(vote)}" for role, vote in record["consensus_votes"].items())
    blocks = {
        "META": {"TYPE": _KIND, "VERSION": literal("1.0")}
        | copied("thread_id", "topic", "decided_at")
        | if_any(**{key: added.get(field, ()) for field, key in _ADDED.items()}),
        "OUTCOME": copied("synthesis", "decision_hash")
        | {"STATUS": record["status"]}
        | copied(*(key for key in ("outcome", "answer", "offline") if record[key]))
        | if_any(conditions=record["conditions"]),
        "RATIONALE": listed(**{key: record[key] for key in VOICES.values()})
        | if_any(other_voices=others),
        "VALIDATION": copied("consensus_reached")
        | {"VOTES": inline(votes)}
        | copied("refinement_count", "turn_count")
        | if_any(
            tally=[*record["tally"].items()],
            ballots=[*record["votes"].items()],
            absent=record["absent"],
        ),
        "PROVENANCE": copied("extracted_at", "source_hash") | {"STREAM": literal(debate.stream)},
    }
    return document(_KIND, (block(name, fields) for name, fields in blocks.items())) + "\n"


def read_decision(file: str, name: str, text: str) -> OutsideDecision | None:
    """None if the text has nothing of a decision's, as a transcript kept in the folder has not."""
    fields = scan(text)

    def first(key: str) -> str:
        return next(iter(fields.get(key, ())), "")

    texts = {
        field: found
        for field, keys in _SEARCHED.items()
        if (found := tuple(text for key in keys for text in fields.get(key, ())))
    }
    if not texts or text.lstrip().startswith("===DEBATE_TRANSCRIPT==="):
        return None
    return OutsideDecision(
        file=file,
        id=first("THREAD_ID") or name.removesuffix(SUFFIX),
        stream=first("STREAM"),
        status=_STATUSES.get(first("STATUS").lower(), Status.DECIDED),
        decided_at=first("DECIDED_AT"),
        offline=first("OFFLINE") == "true",
        texts=texts,
    )
