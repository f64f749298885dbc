"""The stored search index. A decision's key is the position in the log of its conclusion."""

import heapq
from collections.abc import Collection, Iterable
from functools import cache, cached_property
from itertools import accumulate
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, Text, bindparam, case, cast, func, select

from moothall.adapters.store import statements
from moothall.adapters.store.search import postings
from moothall.adapters.store.search.postings import BUCKETS, SEGMENT, Matches
from moothall.adapters.store.search.stems import stems_of
from moothall.adapters.store.search.word_rows import STEMMED, WordRows
from moothall.adapters.store.statements import (
    STATES,
    Prepared,
    PreparedAmong,
    batches,
    insert_into,
    streams_within,
)
from moothall.adapters.store.tables import (
    events,
    names,
    search_postings,
    search_words,
    searchable,
    states,
)
from moothall.application.ports.rows import StateRow, Within
from moothall.application.ports.search import Found, Listing, SearchFilter, SearchRow
from moothall.domain.errors import Damaged
from moothall.domain.search.relevance import WEIGHTS
from moothall.domain.search.words import is_prefix

_K1, _B = 1.2, 0.75  # as in FTS5, which scores the decision files that are searched beside these
_listed, _word = searchable.c, search_words.c

_SIZE = Prepared(select(func.count()).select_from(searchable))
_VERSION = Prepared(select(func.max(events.c.id)))
_FOUND = Prepared(
    STATES.add_columns(_listed.decided_at, _listed.synthesis).where(
        _listed.stream == states.c.stream, _listed.position == bindparam("key")
    )
)
_STORED = Prepared(
    select(
        _listed.position,
        case((events.c.originator_id == _listed.stream, events.c.originator_version)),
        *searchable.c[2:],
    )
    .outerjoin_from(searchable, events, events.c.id == _listed.position)
    .where(_listed.stream == bindparam("stream"))
)
_POSITION = Prepared(
    select(events.c.id).where(
        events.c.originator_id == bindparam("stream"),
        events.c.originator_version == bindparam("seq"),
    )
)
_UNLIST = Prepared(
    searchable.delete().where(
        (_listed.stream == bindparam("stream")) | (_listed.position == bindparam("position"))
    )
)
_LIST = insert_into(searchable)
_SAMPLED = 1000  # the newest give the mean length closely enough, at a cost that does not grow
_LENGTHS = select(_word.length).where(_word.field == bindparam("field"))
_SAMPLE = (
    _LENGTHS.order_by(_word.position.desc())
    .limit(bindparam("most"))
    .offset(bindparam("skip"))
    .subquery()
)
_MEAN = Prepared(select(func.avg(_SAMPLE.c.length)))
_BUCKETS = PreparedAmong(select(search_postings.c.lines), search_postings.c.id)
_FIELDS = PreparedAmong(STEMMED.where(_word.field == bindparam("field")), _word.position)
_NEWEST = Prepared(STEMMED.where(_word.id >= bindparam("first")))


def damaged_index() -> Damaged:
    return Damaged("The search index is damaged; run `moothall rebuild`.")


class StoredIndex:
    """Make one for each search: it remembers what it has read."""

    def __init__(self, connection: Connection, workspaces: Within = None) -> None:
        """Outside its `workspaces` it finds nothing, and counts nothing towards a score."""
        self._connection, self._workspaces = connection, workspaces
        self._rows = WordRows(connection)

    def size(self) -> int:
        own = self._lookups.own if self._workspaces is not None else None
        return int(self._all(_SIZE)[0][0]) if own is None else len(own)

    def version(self) -> int:
        return int(self._all(_VERSION)[0][0] or 0)

    def count(self, field: str, term: str) -> int:
        return len(self._lookups.matches(field, term))

    def strengths(
        self, field: str, term: str, only: SearchFilter, among: Collection[int] | None
    ) -> list[tuple[int, float]]:
        matches = self._lookups.matches(field, term)
        keys: Iterable[int] = matches if among is None else matches.keys() & among
        if any(only):
            keys = self._lookups.passing(only).intersection(keys)
        mean = self._lookups.mean_length(field)
        counted = ((key, *matches[key]) for key in keys)
        return [(key, n / (n + _K1 * (1 - _B + _B * length / mean))) for key, n, length in counted]

    def locate(self, key: int, field: str, term: str) -> tuple[str, str]:
        if held := self._rows.field(field, key):
            for source, line in zip(held.sources.split(), held.words.split("\n"), strict=False):
                if (at := stems_of(line).find(_as_stems(term))) >= 0:
                    return source, _word_at(line, at)
        raise damaged_index()

    def found(self, key: int) -> Found:
        for *state, decided_at, synthesis in self._all(_FOUND, key=key):
            return Found(StateRow(*state), decided_at, synthesis.split())
        raise damaged_index()

    def listings(self, ids: Collection[str]) -> dict[str, Listing | None]:
        found: dict[str, Listing | None] = {}
        listing = _listed.position, _listed.status, _listed.protocol, _listed.decided_at
        for batch in batches([name for name in ids if name.isascii()]):  # as every id is
            for known_as in (names.c.name, states.c.stream):
                query: Select[Any] = select(known_as, *listing).where(known_as.in_(batch))
                query = query.outerjoin(searchable, _listed.stream == known_as.table.c.stream)
                for name, *row in self._connection.execute(query):
                    found[name] = Listing(*row) if row[0] else None
        return found

    def stored(self, stream: str) -> SearchRow | None:
        for key, *columns in self._all(_STORED, stream=stream):
            fields = {name: held for name in WEIGHTS if (held := self._rows.field(name, key))}
            return SearchRow._make([stream, *columns, fields])
        return None

    def put(self, row: SearchRow) -> None:
        ((key,),) = self._all(_POSITION, stream=row.stream, seq=row.seq)
        _UNLIST.run(self._connection, stream=row.stream, position=key)
        columns = {column.name: getattr(row, column.name) for column in searchable.c[1:]}
        _LIST.run(self._connection, position=key, **columns)
        for name in WEIGHTS:
            self._rows.put(name, key, row.fields.get(name))

    def clear(self) -> bool:
        """Delete a batch. True if there may be more."""
        return statements.delete_a_batch(self._connection, searchable) or self._rows.clear()

    def is_sound(self) -> bool:
        return self._rows.is_sound()

    @cached_property
    def _lookups(self) -> "_Lookups":
        return _Lookups(self._connection, self._rows.size() // SEGMENT, self._workspaces)

    def _all(self, query: Prepared, **values: object) -> list[Any]:
        return list(query.run(self._connection, **values).fetchall())


class _Lookups:
    """Full segments are looked up in their postings, and the rows after them are read whole."""

    def __init__(self, connection: Connection, segments: int, workspaces: Within) -> None:
        self._connection, self._segments = connection, segments
        self._within = streams_within(_listed.stream, workspaces)
        self.own = None if workspaces is None else self._keys()
        self._newest = _NEWEST.run(connection, first=segments * SEGMENT).fetchall()
        self.matches, self.passing = cache(self._matches), cache(self._passing)
        self.mean_length, self._postings = cache(self._mean_length), cache(self._read_postings)

    def _matches(self, field: str, term: str) -> Matches:
        found = self._in_the_store(field, term)
        return found if self.own is None else {key: found[key] for key in found.keys() & self.own}

    def _in_the_store(self, field: str, term: str) -> Matches:
        wanted = _as_stems(term)
        if not (stems := [f"{term}*"] if is_prefix(term) else wanted.split()):
            return {}
        first, *others = (postings.in_field(self._postings(stem), field) for stem in stems)
        if not others:
            return first | _scan(self._newest, field, wanted)
        keys = set(first).intersection(*others)  # they hold a phrase's every word
        rows = _FIELDS.rows(self._connection, keys, field=field)
        return _scan([*self._newest, *rows], field, wanted)

    def _read_postings(self, stem: str) -> list[postings.Posting]:
        numbers = range(postings.bucket_of(stem), self._segments * BUCKETS, BUCKETS)
        lines = [each for (each,) in _BUCKETS.rows(self._connection, numbers)]
        if not all(isinstance(each, bytes) for each in lines):
            raise damaged_index()
        return postings.postings_in(b"".join(lines), stem)

    def _passing(self, only: SearchFilter) -> set[int]:
        protocol = func.lower(_listed.protocol)
        conditions = {
            "status": _listed.status == only.status,
            "protocol": protocol == func.lower(only.protocol),
            "since": _listed.decided_at >= (only.since or ""),
            "until": _listed.decided_at <= (only.until or ""),
            "without": _listed.stream != only.without,
        }
        return self._keys(*(holds for name, holds in conditions.items() if getattr(only, name)))

    def _keys(self, *conditions: ColumnElement[bool]) -> set[int]:
        """They come as one string, which is several times faster than a row for each."""
        joined = func.aggregate_strings(cast(_listed.position, Text), " ")
        keys = self._connection.scalar(select(joined).where(*self._within, *conditions))
        return set(map(int, (keys or "").split()))

    def _mean_length(self, field: str) -> float:
        if self.own is None:
            ((mean,),) = _MEAN.run(self._connection, field=field, most=_SAMPLED, skip=0).fetchall()
        else:
            newest = _word.position.in_(heapq.nlargest(_SAMPLED, self.own))
            query = select(func.avg(_word.length)).where(_word.field == field, newest)
            mean = self._connection.scalar(query)
        return float(mean or 1)


def _as_stems(term: str) -> str:
    """What to look for in a row's stems."""
    return f" {term}" if is_prefix(term) else stems_of(term)


def _scan(rows: Iterable[Any], field: str, wanted: str) -> Matches:
    own = (row for row in rows if row[0] == field)
    return {key: (n, length) for _, key, length, stems in own if (n := str(stems).count(wanted))}


def _word_at(line: str, place: int) -> str:
    """The word whose stems begin at this place among the line's."""
    words = line.split()
    ends = accumulate(len(stems_of(word)) for word in words)
    return next(word for word, end in zip(words, ends, strict=True) if end > place)
