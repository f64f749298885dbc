"""Writing and checking the stored index. Rows are appended or blanked, and never deleted."""

from typing import Any

from sqlalchemy import Connection, bindparam, func, select

from moothall.adapters.store.search import postings
from moothall.adapters.store.search.postings import BUCKETS, SEGMENT, Stemmed
from moothall.adapters.store.search.stems import stems_of
from moothall.adapters.store.statements import Prepared, insert_into
from moothall.adapters.store.tables import search_postings, search_words, searchable
from moothall.application.ports.search import SearchField

_word, _bucket = search_words.c, search_postings.c
_BLANK = {"field": "", "position": 0, "length": 0, "sources": "", "stems": "", "words": ""}
_CLEARED_AT_ONCE = 2 * SEGMENT

STEMMED = select(_word.field, _word.position, _word.length, _word.stems)
_LAST = Prepared(select(func.max(_word.id)))
_HELD = Prepared(
    select(_word.id, _word.words, _word.sources).where(
        _word.field == bindparam("field"), _word.position == bindparam("key")
    )
)
_INSERT, _INSERT_BUCKET = insert_into(search_words), insert_into(search_postings)
_REWRITE_BUCKET = Prepared(
    search_postings.update().where(_bucket.id == bindparam("of")).values(lines=bindparam("lines"))
)


class WordRows:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection

    def size(self) -> int:
        """Rows are numbered from 0, and those of each full segment have their postings."""
        ((last,),) = _LAST.run(self._connection).fetchall()
        return 0 if last is None else int(last) + 1

    def field(self, name: str, key: int) -> SearchField | None:
        return next((SearchField(*row[1:]) for row in self._held(name, key)), None)

    def put(self, name: str, key: int, new: SearchField | None) -> None:
        held = self._held(name, key)
        if [SearchField(*row[1:]) for row in held] == ([new] if new else []):
            return
        for number, *_ in held:
            self._erase(number, name, key)
        if new:  # empty rows would drag down the mean length, and so sink every real one
            self._append(name, key, new)

    def clear(self) -> bool:
        """Delete a batch, and say whether there may be more. Postings go before their rows."""
        for table in (search_postings, search_words):
            last = self._connection.scalar(select(func.max(table.c.id))) or 0
            if last >= _CLEARED_AT_ONCE:
                self._connection.execute(table.delete().where(table.c.id > last - _CLEARED_AT_ONCE))
                return True
            self._connection.execute(table.delete())  # this also wipes what moved rows left behind
        return False

    def is_sound(self) -> bool:
        size, run = self.size(), self._connection.scalar
        strays = select(_word.id).where(
            _word.field != "", _word.position.not_in(select(searchable.c.position))
        )
        counts = [run(select(func.count()).select_from(t)) for t in (search_words, search_postings)]
        if counts != [size, size // SEGMENT * BUCKETS] or run(strays.limit(1)) is not None:
            return False
        return all(self._is_sound(first, size) for first in range(0, size, SEGMENT))

    def _is_sound(self, first: int, size: int) -> bool:
        within = _word.id.between(first, first + SEGMENT - 1)
        rows = self._connection.execute(select(search_words).where(within)).mappings().all()
        for row in rows:
            if not isinstance(row.words, str):
                return False
            due = _analysed(row.words) if row.field else _BLANK
            if any(row[column] != value for column, value in due.items()):
                return False
        stored = [lines for _, lines in self._buckets(first // SEGMENT)]
        if len(rows) != min(SEGMENT, size - first) or not all(type(s) is bytes for s in stored):
            return False
        due_lines = self._postings(first // SEGMENT) if len(rows) == SEGMENT else []
        return list(map(postings.unerased, stored)) == due_lines

    def _held(self, name: str, key: int) -> list[Any]:
        return list(_HELD.run(self._connection, field=name, key=key).fetchall())

    def _append(self, name: str, key: int, field: SearchField) -> None:
        number, row = self.size(), field._asdict() | _analysed(field.words)
        _INSERT.run(self._connection, id=number, field=name, position=key, **row)
        segment, place = divmod(number, SEGMENT)
        if place == SEGMENT - 1:
            numbered = enumerate(self._postings(segment), segment * BUCKETS)
            rows = [{"id": bucket, "lines": lines} for bucket, lines in numbered]
            _INSERT_BUCKET.run_each(self._connection, rows)

    def _erase(self, number: int, name: str, key: int) -> None:
        self._connection.execute(search_words.update().where(_word.id == number).values(_BLANK))
        changed = [
            {"of": bucket, "lines": left}
            for bucket, lines in self._buckets(number // SEGMENT)
            if isinstance(lines, bytes) and (left := postings.without(lines, name, key)) != lines
        ]
        _REWRITE_BUCKET.run_each(self._connection, changed)

    def _postings(self, segment: int) -> list[bytes]:
        within = _word.id.between(segment * SEGMENT, (segment + 1) * SEGMENT - 1)
        rows = self._connection.execute(STEMMED.where(within).order_by(_word.id))
        return postings.buckets_of(
            Stemmed(row.field, row.position, row.length, str(row.stems)) for row in rows
        )

    def _buckets(self, segment: int) -> list[Any]:
        within = _bucket.id.between(segment * BUCKETS, (segment + 1) * BUCKETS - 1)
        query = select(search_postings).where(within).order_by(_bucket.id)
        return list(self._connection.execute(query))


def _analysed(words: str) -> dict[str, Any]:
    stems = stems_of(words)
    return {"stems": stems, "length": stems.count(" ") // 2}
