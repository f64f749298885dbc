"""Usage by debate, tag or caller, added up from each call's fact."""

from collections.abc import Iterator

from moothall.application.messages.reports import GroupedUsageLine, Grouping
from moothall.application.ports.store import Snapshot
from moothall.application.read_models.directory import shown_name
from moothall.application.read_models.documents import State, damaged_read_model
from moothall.application.read_models.words import words_checked
from moothall.application.reports.usage import USAGE, UsageSums, usage_lines
from moothall.application.timestamps import Span
from moothall.domain.events.fields import Origin
from moothall.domain.values import OFFLINE

_Sums = dict[tuple[Origin, str | None, bool], UsageSums]


def grouped_usage(snapshot: Snapshot, span: Span, by: Grouping) -> list[GroupedUsageLine]:
    """Debates come in the order of their first calls, and tags and callers by name."""
    debates: dict[str, _Sums] = {}
    for fact in snapshot.report(USAGE.name).facts(span):
        _add(debates.setdefault(fact.stream, {}), UsageSums.read(fact.doc))
    groups: dict[str | None, _Sums] = {}
    for stream, own in debates.items():
        for name in _groups_of(snapshot, stream, by):
            for sums in own.values():
                _add(groups.setdefault(name, {}), sums)
    names = groups if by is Grouping.DEBATE else sorted(groups, key=lambda n: (n is None, n))
    return [
        GroupedUsageLine(**dict(line), group=name)
        for name in names
        for line in usage_lines(groups[name].values())
    ]


def _add(totals: _Sums, sums: UsageSums) -> None:
    """Claims, currencies and the offline provider each keep a row of their own."""
    kind = sums.origin, sums.currency, sums.model == OFFLINE
    if before := totals.get(kind):
        model = sums.model if before.model == sums.model else None
        sums = before.plus(sums).model_copy(update={"model": model})
    totals[kind] = sums


def _groups_of(snapshot: Snapshot, stream: str, by: Grouping) -> Iterator[str | None]:
    if by is Grouping.CALLER:
        yield shown_name(snapshot, snapshot.event(stream, 1).actor.name)
    elif (row := snapshot.state(stream)) is None:
        raise damaged_read_model()
    elif by is Grouping.DEBATE:
        yield row.name or stream
    else:
        tags = State.read(row.doc).brief.tags
        named = dict.fromkeys(
            tag.lower() for tag in words_checked(snapshot, stream, tags).each(tags)
        )
        yield from named or [None]
