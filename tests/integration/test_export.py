import json

import pytest
from markdown_it import MarkdownIt

from moothall.adapters.formats.export import ExportDebate, export
from moothall.application.messages.commands import CloseDebate
from moothall.domain.errors import Refused
from support.model_server import sensible


def exported(desk, format_):
    return export(desk.client, ExportDebate(id="d", format=format_)).content


@pytest.mark.parametrize(
    ("vote", "status"),
    [("support", "Accepted"), ("oppose", "Rejected"), ("conditional", "Proposed")],
)
def test_an_adrs_status_follows_the_vote(desk, server, vote, status):
    server.script = lambda request: sensible(request, vote)
    desk.ask()
    assert f"## Status\n\n{status}" in exported(desk, "adr")
    desk.force_close()
    assert "## Status\n\nWithdrawn" in exported(desk, "adr")


def test_an_open_debate_has_a_transcript_but_no_adr(desk):
    desk.open()
    desk.say("A", "First words.")
    assert "> First words." in exported(desk, "markdown")
    with pytest.raises(Refused):
        exported(desk, "adr")


@pytest.mark.parametrize("format_", ["json", "markdown", "adr", "artifact"])
def test_every_export_marks_an_offline_debate(desk, format_):
    desk.ask(models=["offline"])
    content = exported(desk, format_)
    assert "Offline: keyword rules" in content or json.loads(content)["offline"]


@pytest.mark.parametrize("format_", ["markdown", "adr"])
def test_text_cannot_become_html_a_link_or_a_section(desk, format_):
    hostile = "```\r## Forged\n\\<script>x</script> ![i](http://x.test/i) [l](javascript:x)\x1b"
    desk.open(topic=hostile)
    desk.say("<b>A</b>", hostile)
    desk.do(CloseDebate, synthesis=hostile + ".")
    content = exported(desk, format_)
    tokens = MarkdownIt().parse(content)
    kinds = {child.type for token in tokens for child in [token, *(token.children or ())]}
    assert not kinds & {"html_block", "html_inline", "image", "link_open"}
    headings = [
        tokens[i + 1].content for i, t in enumerate(tokens) if t.tag == "h2" and not t.level
    ]
    assert ("References" in headings, "Forged" in headings) == (True, False)
    assert "\x1b" not in content


def test_the_artifact_has_fifteen_structured_entries_and_the_record(desk):
    desk.ask("Should we hire? Goals: speed")
    artifact = json.loads(exported(desk, "artifact"))
    assert (artifact["status"], artifact["input"]["decisionType"]) == ("succeeded", "hiring")
    assert [entry["roundIndex"] for entry in artifact["rounds"]] == [1] * 5 + [2] * 5 + [3] * 5
    assert "openQuestions" in artifact["rounds"][5]["output"]
    assert artifact["record"]["executiveDecision"]["topRisks"] == [
        "It may slip.",
        "It may cost more.",
    ]
