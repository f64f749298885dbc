"""`webhooks` and its subcommands."""

from typing import Annotated, get_args

import typer
from typer import Argument, Option

from moothall.adapters.cli import arguments as args
from moothall.adapters.cli.output.terminal import print_json, say
from moothall.application.messages import webhooks as messages
from moothall.application.messages.fields import parse
from moothall.domain.events.webhook import NoticeType
from moothall.domain.values import DEFAULT_WORKSPACE, WHOLE_STORE

app = typer.Typer(no_args_is_help=True, help="Have the server tell a URL when debates end or wait.")

Webhook = Annotated[str, Argument(metavar="WEBHOOK", help="Its id, from `webhooks list`.")]

_FAULTS = {
    "address_refused": "its address is not public; see MOOTHALL_WEBHOOK_ALLOW_PRIVATE",
    "unresolved": "its name was not found",
    "unreachable": "the connection failed",
    "tls": "the TLS handshake failed",
    "timeout": "no answer came in time",
}


@app.command()
def add(
    url: Annotated[
        str, Argument(metavar="URL", help="Or - for standard input, if it holds a secret.")
    ],
    workspace: Annotated[
        str, Option(metavar="NAME", help="Whose debates; `all` is the whole store.")
    ] = DEFAULT_WORKSPACE,
    types: Annotated[
        list[str] | None,
        Option(
            "--type", metavar="TYPE", help=f"Only these, of: {', '.join(get_args(NoticeType))}."
        ),
    ] = None,
    as_json: args.Json = False,
) -> None:
    """Register a URL for what happens from now on, and print its signing secret, this once."""
    url = args.text_or_stdin(url).strip()
    made = args.execute(parse(messages.AddWebhook, url=url, workspace=workspace, types=types))
    if as_json:
        print_json(made)
    else:
        say(f"Added {_described(made)}. `moothall serve` delivers to it.", stderr=True)
        say("Its secret is not shown again:", stderr=True)
        print(made.secret)


@app.command("list")
def list_webhooks(as_json: args.Json = False) -> None:
    """List the webhooks, oldest first."""
    found = args.query(messages.ListWebhooks())
    if as_json:
        print_json(found)
        return
    if not found.webhooks:
        say("No webhooks. Add one with: moothall webhooks add URL")
    for webhook in found.webhooks:
        say(_described(webhook), "bold")
        say(f"  {', '.join(webhook.types)}")
        say(f"  {webhook.pending:,} pending, {webhook.failed:,} failed")
        if webhook.stopped:
            say(f"  Stopped. {webhook.stopped}", "red")


@app.command()
def remove(webhook: Webhook, as_json: args.Json = False) -> None:
    """Send it nothing more, erase its URL and secret, and delete its deliveries."""
    removed = args.execute(parse(messages.RemoveWebhook, webhook=webhook))
    if as_json:
        print_json(removed)
    else:
        say(f"Removed {_described(removed)}.")


@app.command()
def deliveries(
    webhook: Webhook,
    state: Annotated[
        str | None, Option("--state", metavar="STATE", help="pending, delivered, failed or gone.")
    ] = None,
    before: Annotated[
        int | None, Option(metavar="POSITION", help="Only those of earlier events.")
    ] = None,
    limit: Annotated[int, Option(metavar="N", help="How many to list.")] = 50,
    as_json: args.Json = False,
) -> None:
    """List its deliveries, the latest event's first, and how each last went."""
    query = parse(messages.ListDeliveries, webhook=webhook, state=state, before=before, limit=limit)
    found = args.query(query)
    if as_json:
        print_json(found)
        return
    if not found.deliveries:
        say("No deliveries. A running `moothall serve` makes them.")
    for each in found.deliveries:
        say(f"{each.id}: {each.type} at position {each.position}, {each.state}")
        if each.attempted_at and each.state != "delivered":
            why = _FAULTS[each.fault] if each.fault else f"it answered {each.http_status}"
            again = f" Next try: {_when(each.due_at)}." if each.due_at else ""
            say(f"  Last tried {_when(each.attempted_at)}: {why}.{again}", "dim")


@app.command()
def resend(
    webhook: Webhook,
    delivery: Annotated[
        str | None,
        Argument(metavar="[DELIVERY]", help="Its id. By default, all that were not delivered."),
    ] = None,
    as_json: args.Json = False,
) -> None:
    """Have the server send deliveries again now, with the same ids."""
    resent = args.execute(parse(messages.ResendDeliveries, webhook=webhook, delivery=delivery))
    if as_json:
        print_json(resent)
    else:
        due = "1 delivery is" if resent.deliveries == 1 else f"{resent.deliveries:,} deliveries are"
        say(f"{due} due now.")


def _described(webhook: messages.WebhookView) -> str:
    place = "every workspace" if webhook.workspace == WHOLE_STORE else webhook.workspace
    return f"{webhook.id} ({webhook.origin}, for {place})"


def _when(time: str) -> str:
    return f"{time[:10]} {time[11:19]} UTC"
