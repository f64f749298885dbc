import asyncio
import csv
import io
import re
from collections import Counter
from datetime import date, timedelta
from unittest.mock import Mock

import pytest
from starlette.requests import ClientDisconnect

from moothall.adapters.formats.report_layouts import Report
from moothall.adapters.web.charts import MOST_COLUMNS, over_time
from moothall.adapters.web.downloads import StreamedFile
from moothall.adapters.web.pages.reports import PAGE_SIZE
from moothall.application import unit_of_work
from moothall.application.messages.commands import CloseDebate, DeleteDebate, RecordHindsight
from support.desk import database
from support.model_server import sensible
from support.pages import visitor, words


def close(desk, name, topic):
    desk.open(id=name, topic=topic)
    desk.say("A", id=name, model="m")
    desk.do(CloseDebate, id=name, synthesis="Done.")


def test_each_report_has_a_chart_a_table_and_a_csv_within_the_dates(desk, server):
    server.script = lambda r: sensible(r, "oppose" if r.seat == "skeptic" else "support")
    day = desk.ask().decision.decided_at[:10]
    desk.redact(turn=0, reason="=SUM(A1)")
    desk.do(RecordHindsight, verdict="wrong")
    expected = {
        "track-record": ("all decisions 0 of 1 0.0%", "seat skeptic 1 of 1 100.0%"),
        "decisions": ("1 decision go 1", "council go 80% skeptic"),
        "interventions": ("1 intervention redaction 1", "redaction =SUM(A1)"),
        "usage": ("Most calls openai:m 16", "openai:m 16 0 176 112"),
        "agreement": (
            "most skeptic, openai:m 1 of 1 Changes",
            "skeptic openai:m 1 0 1 of 1 0 of 1",
            "Debating changed the blind vote's result in 0 of 1 debate",
        ),
    }
    with visitor(desk) as client:
        for report in Report:
            within, before = {"report": report, "since": day}, {"until": "2001-01-01"}
            page = words(client.get("/reports", params=within))
            assert [part for part in expected[report] if part not in page] == []
            nothing = words(client.get("/reports", params={"report": report} | before))
            assert ("in this period" in nothing, "Download CSV" in nothing) == (True, False)
            file = client.get("/reports/csv", params=within)
            assert file.headers["Content-Disposition"] == f'attachment; filename="{report}.csv"'
            rows = list(csv.DictReader(io.StringIO(file.text)))
            assert len(rows) == {"agreement": 5, "track-record": 10}.get(report, 1)
            assert report != "interventions" or rows[0]["reason"] == "'=SUM(A1)"
        assert client.get("/reports/csv", params=before).text.count("\n") == 1
        by_caller = {"report": "usage", "by": "caller"}
        assert "tester 16 0 176 112" in words(client.get("/reports", params=by_caller))
        assert '"tester"' in client.get("/reports/csv", params=by_caller).text


@pytest.mark.tampers
def test_an_empty_store_a_bad_date_and_a_damaged_row_are_explained(desk):
    with visitor(desk) as client:
        for report in Report:
            assert "Start a debate" in words(client.get("/reports", params={"report": report}))
        assert "must be a date" in words(client.get("/reports?since=soon"), 400)
        assert "later than" in words(client.get("/reports?since=2002-01-01&until=2001-01-01"), 400)
        close(desk, "d", "Seeds")
        with database(desk.home) as connection:
            connection.execute("UPDATE decisions SET doc = '{'")
            words(client.get("/reports?report=usage"))
            connection.execute("UPDATE report_totals SET doc = '{'")
        for path in ("/reports", "/reports/csv", "/reports?report=usage"):
            assert "moothall rebuild" in words(client.get(path), 500)


def test_pages_run_newest_first_and_miss_nothing(desk, monkeypatch):
    for n, day in enumerate(("2001-01-01", "2001-01-02", "2001-01-02")):
        with monkeypatch.context() as patch:  # so that the first page starts within a later day
            patch.setattr(unit_of_work, "timestamp", Mock(return_value=f"{day}T12:00:0{n}.000000Z"))
            close(desk, f"d{n}", f"Matter {n}")
    for n in range(3, PAGE_SIZE + 3):
        close(desk, f"d{n}", f"Matter {n}")
    desk.do(DeleteDebate, id="d5", reason="private")
    with visitor(desk) as client:
        pages = [words(client.get("/reports", params={"page": n})) for n in (1, 2, 99)]
    listed = [int(n) for page in pages[:2] for n in re.findall(r"Matter (\d+)", page)]
    assert listed == [n for n in reversed(range(PAGE_SIZE + 3)) if n != 5]
    assert f"{len(listed)} decisions synthesis {len(listed)}" in pages[0]
    assert pages[2] == pages[1]


@pytest.mark.parametrize(
    ("days", "unit"), [(1, "day"), (46, "week"), (400, "month"), (4000, "year")]
)
def test_a_chart_keeps_every_count_in_a_bounded_number_of_columns(days, unit):
    span = [str(date(2020, 2, 27) + timedelta(n)) for n in range(days)]
    counts = Counter({(day, kind): n for day in span for kind, n in (("a", 1), ("b", 3))})
    chart = over_time(counts, ("a", "b", "c"))
    assert (chart.unit, chart.totals) == (unit, {"a": days, "b": 3 * days})
    assert len(chart.columns) <= MOST_COLUMNS
    assert sum(column.counts.total() for column in chart.columns) == 4 * days
    tallest = max(chart.columns, key=lambda column: column.counts.total())
    assert tallest.blocks == [("a", 75, 25), ("b", 0, 75)]


def test_an_abandoned_download_lets_go_of_what_it_was_reading():
    async def hung_up(_):
        raise ConnectionResetError

    chunks = (str(n) for n in range(9))
    file = StreamedFile(chunks, "text/csv", "some.csv")
    with pytest.raises(ClientDisconnect):
        asyncio.run(file({"type": "http", "asgi": {"spec_version": "2.4"}}, None, hung_up))
    assert list(chunks) == []
