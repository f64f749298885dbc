"""A store with something to show on every page of the dashboard, and each page's address."""

from fastapi.routing import iter_route_contexts

from moothall.adapters.settings import load_settings
from moothall.adapters.web.dashboard import Dashboard
from moothall.application.messages import commands
from moothall.application.messages.agents import AddAgent
from support import evaluations
from support.organisation import Member, signed_in, with_key, workspaces

ADMIN = "Margaret Hamilton"
OPTIONS = ["Keep PostgreSQL, with unlogged tables for the queue", "Move the queue to Redis"]


def furnish(desk, server):
    """Returns an admin's key, and the address of each page."""
    anyone = Member(desk)
    workspaces(desk, "legal")
    signed_in(desk, "Ada Lovelace", "legal")
    admin = with_key(desk, ADMIN, scope="admin")
    agent = anyone(AddAgent, name="Counsel", model="openai:m")
    desk.ask(id="decided")
    desk.ask("Which store should hold the queue?", ["offline"], id="chosen", options=OPTIONS)
    desk.ask("What is the capital of Peru?", id="answered", protocol="answer")
    desk.open(id="by-hand", topic="Should we rename the product?")
    desk.say("Wind", "A new name would **open doors**.", id="by-hand")
    desk.open("council", id="seated", models=["offline"], seats={"skeptic": "human"})
    desk.resume(id="seated")
    desk.open(id="stopped", topic="Should we paint the shed?")
    desk.force_close(id="stopped")
    desk.open(id="held", topic="Should we settle the claim?", workspace="legal")
    anyone(commands.PlaceHold, id="held", reason="Case 12")
    usual, server.script = server.script, evaluations.seats(evaluations.all_right)
    for name in ("sums", "again"):
        evaluations.run(desk, evaluations.numbered(1), name=name)
    server.script = usual
    reply = desk.events("turn.recorded", "decided")[0].seq
    return admin.credential, [
        *("/", "/new", "/new?follows=decided", "/discussions", "/search?q=queue", "/nowhere"),
        *(f"/debates/{each}" for each in ("decided", "chosen", "answered", "by-hand", "seated")),
        *(f"/debates/by-hand/{each}" for each in ("stop", "delete", "redact", "hold")),
        *("/debates/stopped", "/debates/held/release", "/debates/decided/audit"),
        *(f"/debates/decided/audit/{each}" for each in ("verify", "download", "fork?at=3")),
        "/debates/decided/audit/prompts/0",
        f"/debates/decided/audit/events/{reply}/prompt",
        "/debates/decided/audit/compare?other=chosen",
        *("/agents", "/agents/new", f"/agents/{agent.stream}/edit"),
        f"/agents/{agent.stream}/delete",
        *(f"/reports?report={each}" for each in ("decisions", "interventions", "usage")),
        *(f"/reports?report={each}" for each in ("agreement", "track-record")),
        *("/evaluations", "/evaluations/sums", "/evaluations/compare?first=sums&second=again"),
        *("/workspaces", "/workspaces/settings?workspace=legal", "/holds", "/retention"),
        *("/people", "/verify", "/sign-in"),
    ]


def routes_missed(method, addresses):
    """The dashboard's routes of that method that none of the addresses leads to."""
    paths = [address.partition("?")[0] for address in addresses]
    routes = iter_route_contexts(Dashboard(None, load_settings()).router.routes)
    return {
        route.path
        for route in routes
        if method in route.methods and not any(map(route.path_regex.match, paths))
    }
