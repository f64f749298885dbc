"""The Audit, Agents and Reports pages, in a browser, with markup wherever a person can type."""

from playwright.sync_api import expect

from moothall.application.messages.agents import AddAgent
from moothall.application.messages.caller import Caller
from moothall.application.messages.commands import Interject
from support.desk import ACTOR
from support.model_server import sensible

NAME = "\"'></title></svg><script>alert(1)</script>"
WORDS = (
    f"{NAME}<img src=x onerror=alert(2)> [go](javascript:alert(3)) "
    '<a href="javascript:alert(4)">a</a> ![far](http://elsewhere.invalid/a.png)'
)
LIVE = (
    "main :is(script, img, iframe, style, [onerror], [href^='javascript' i]), svg :not(rect, title)"
)


def test_hostile_text_is_shown_as_text(desk, server, api, open_tab):
    def reply(request):
        said = sensible(request, WORDS if "A or B" in request.user else "support")
        return WORDS if request.form == "speech" else said

    server.script = reply
    added = AddAgent(name=NAME, model=f"openai:{NAME}", url=f"{server.url}/\"'><script>")
    agent = desk.services.agents.execute(added, Caller(ACTOR))
    desk.ask(WORDS, [NAME], protocol="round-robin", rounds=1, roles={"members": [NAME, "B"]})
    desk.ask(f"{WORDS} A or B?", [NAME], id="voted", options=[WORDS, "B"])
    desk.open(id="open", topic=WORDS)
    desk.say(NAME, WORDS, id="open", model=NAME)
    desk.do(Interject, id="open", content=WORDS)
    desk.redact(turn=1, reason=WORDS)

    page = open_tab(api.origin).page
    audit = ["", "/verify", "/prompts/0", "/download", "/fork?at=2", "/compare?other=open"]
    for path in [
        *(f"/debates/{name}/audit{rest}" for name in ("d", "voted") for rest in audit),
        "/debates/open/audit",
        *("/agents", f"/agents/{agent.stream}/edit", f"/agents/{agent.stream}/delete"),
        *(f"/reports?report={r}" for r in ("decisions", "interventions", "usage", "agreement")),
    ]:
        assert page.goto(path).status == 200, path
        assert page.locator(LIVE).count() == 0, path
        assert NAME in page.locator("main").inner_text(), path

    page.goto("/debates/open/audit?at=1")
    page.get_by_role("link", name=f"{NAME} spoke").click()
    expect(page.get_by_role("slider")).to_have_attribute("aria-valuetext", f"Event 3: {NAME} spoke")
    assert page.locator(LIVE).count() == 0
