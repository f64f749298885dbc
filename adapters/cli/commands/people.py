"""`people` and its subcommands."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from moothall.adapters.cli import arguments as args
from moothall.adapters.cli.output.erasure import finish_bulk, match_line
from moothall.adapters.cli.output.terminal import print_document, print_json, say
from moothall.adapters.exports.tracked_files import save_private
from moothall.adapters.formats.oversight_phrases import access_words
from moothall.adapters.formats.phrases import counted
from moothall.adapters.formats.printable import to_json
from moothall.application.messages import people as messages
from moothall.application.messages.fields import parse

app = typer.Typer(no_args_is_help=True, help="Those who sign in, and any person's request.")

Name = Annotated[
    str,
    Argument(metavar="NAME", help="A name, or the e-mail or id of someone who has signed in."),
]
Also = Annotated[
    list[str] | None,
    Option(metavar="ALIAS", help="Another name of theirs: a key's, a seat's or a login."),
]


@app.command("list")
def list_people(as_json: args.Json = False) -> None:
    """List those who have signed in, with their groups and access."""
    found = args.query(messages.ListPeople())
    if as_json:
        print_json(found)
        return
    if not found.people:
        say("Nobody here has signed in through a company's provider.")
    for person in found.people:
        email = f" <{person.email}>" if person.email else ""
        say(f"{person.name}{email}: {access_words(person.access)}")
        groups = f"; groups: {', '.join(person.groups)}" if person.groups else ""
        say(f"  {person.id}, since {person.since[:10]}{groups}", "dim")


@app.command()
def sign_out(name: Name, as_json: args.Json = False) -> None:
    """End all of a person's sessions. Their groups are read anew if they sign in again."""
    ended = args.execute(parse(messages.EndSessions, name=name))
    if as_json:
        print_json(ended)
    else:
        say(f"Ended {counted(ended.sessions, 'session')} of {ended.name}.")


@app.command()
def export(
    name: Name,
    also: Also = None,
    output: Annotated[
        Path | None, Option("--output", "-o", metavar="FILE", help="Only you can read it.")
    ] = None,
    as_json: args.Json = False,
) -> None:
    """Write, as JSON, all that a person wrote or did and every text that mentions them."""
    record = args.query(parse(messages.ExportPerson, name=name, also=also))
    content = to_json(record.model_dump(mode="json"))
    if output:
        save_private(output, content)
    if printed := as_json or not output:
        print_document(content)
    profile = "their profile, " if record.person else ""
    deeds, mentions = counted(len(record.deeds), "event"), counted(len(record.mentions), "text")
    say(f"Exported {profile}{deeds} of theirs and {mentions} naming them.", stderr=printed)
    if record.mentions:
        say("Those texts may be about others too; read them before you send it.", stderr=printed)
    for damaged in record.unreadable:
        say(f"Left out: {damaged}", "yellow", stderr=True)
    copy = f"{output}, which only you can read" if output else "this copy"
    say(f"Later erasures do not reach {copy}; delete it yourself.", "yellow", stderr=printed)


@app.command()
def erase(
    name: Name,
    also: Also = None,
    reason: Annotated[str | None, Option(help="Why, without their name; it is kept.")] = None,
    yes: Annotated[bool, Option("--yes", help="Erase what it lists.")] = False,
    as_json: args.Json = False,
) -> None:
    """List what a person wrote and every text that mentions them; with --yes, erase it."""
    command = parse(messages.ErasePerson, name=name, also=also, reason=reason, erase=yes)
    done = args.execute(command)
    if as_json:
        print_json(done)
    else:
        for match in done.texts:
            say(match_line(match))
        say(_summary(done, command))
        for what in done.stays:
            say(f"Stays: {what}")
    finish_bulk(done.held, done.swept, erased=done.erased, as_json=as_json)


def _summary(done: messages.PersonErasure, command: messages.ErasePerson) -> str:
    if not (done.texts or done.profile):
        return "Nothing of theirs can be erased." if done.held else "Found nothing to erase."
    found = counted(len(done.texts), "text")
    found += " and their profile (name, e-mail, account and groups)" if done.profile else ""
    if done.erased:
        return f"Erased {found}."
    flags = "--yes" if command.reason else "--yes and --reason"
    return f"Found {found} and changed nothing; to erase, add {flags}."
