"""The little that one database does differently from another inside a transaction."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from sqlalchemy import CompoundSelect, Connection, Select

Query = Select[Any] | CompoundSelect[Any]


class Backend(NamedTuple):
    scan: Callable[[Connection, Query], Iterator[Any]]
    """A query's rows, without holding them all. It may be left unfinished."""
    unreadable: tuple[type[Exception], ...]
    """The errors that a damaged row gives, after which the transaction can go on."""
    flaw_in_pages: Callable[[Connection], str | None] = lambda _: None
    """What the database's own check of its files finds, if it has one."""
