"""The prompt, the history and the output, and what the keys do among them."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.message import Message
from textual.screen import Screen
from textual.widgets import Footer, OptionList

from moothall.adapters.formats.empty_seats import with_resume_command
from moothall.adapters.tui.ask_bar import AskBar
from moothall.adapters.tui.assess import ASSESSMENTS, AssessScreen
from moothall.adapters.tui.audit import AuditScreen
from moothall.adapters.tui.background_loop import BackgroundLoop
from moothall.adapters.tui.decision_page import on_offer
from moothall.adapters.tui.edit_brief import BriefScreen
from moothall.adapters.tui.edit_setup import Edited, SetupScreen
from moothall.adapters.tui.fields import Entered, Field, SearchField
from moothall.adapters.tui.history import History
from moothall.adapters.tui.live import LiveRun
from moothall.adapters.tui.notices import NoticeLine, Refusal
from moothall.adapters.tui.output import Output
from moothall.application.messages.agents import EmptySeats
from moothall.application.messages.commands import Ask, ResumeDebate
from moothall.application.messages.queries import GetDebate
from moothall.domain.errors import InvalidInput, MoothallError
from moothall.domain.lifecycle import UNFINISHED
from moothall.domain.values import OFFLINE


@dataclass
class Started(Message):
    debate_id: str
    topic: str | None
    """None if it was resumed."""


class MainScreen(Screen[None]):
    AUTO_FOCUS = "#prompt"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("s", "stop", "stop", tooltip="Stop the run; the debate is paused"),
        Binding("r", "resume", "resume", tooltip="Resume the debate shown, with its own models"),
        Binding("n", "app.focus('prompt')", "ask", tooltip="Go to the prompt"),
        Binding("e", "brief", show=False, tooltip="Correct the brief of the prompt's question"),
        Binding("f", "follow_up", show=False, tooltip="Follow up the decision with a question"),
        Binding("o", "assess('sign_off')", show=False, tooltip="Sign it off: approve or reject"),
        Binding("h", "assess('hindsight')", show=False, tooltip="Say how it turned out"),
        Binding("a", "audit", "audit", tooltip="The audit timeline: what each seat said"),
        Binding("d", "details", "details", tooltip="More or less detail"),
        Binding("slash", "search", "search", tooltip="Search the decisions; Esc ends the search"),
        Binding("escape", "end_search", "end search"),
        Binding("m", "model", "model", tooltip="Switch between the model and offline"),
        Binding("question_mark", "app.help", "help", tooltip="This list"),
        Binding("q", "app.quit", "quit", tooltip="Quit; a running debate is paused"),
    ]

    def __init__(self, background: BackgroundLoop, models: Sequence[str]) -> None:
        super().__init__()
        self._background = background
        self._configured = tuple(models)
        self.ask_bar = AskBar(background.client, models)
        self.prompt = self.ask_bar.prompt
        self.search = SearchField("search", placeholder="Words, then Enter")
        self.search.border_title = "Search"
        self.history = History(background.client)
        self.output = Output(background, offline_only=self._configured == (OFFLINE,))
        self.notice = NoticeLine()

    def compose(self) -> ComposeResult:
        yield self.ask_bar
        yield Horizontal(Vertical(self.search, self.history, id="side"), self.output, id="panes")
        yield from (self.notice, Footer())

    def on_descendant_focus(self) -> None:
        """On a narrow screen the history makes way for the debate that is being read."""
        self.set_class(self.output.has_focus, "-reading")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        debate, running = self.output.debate, self.output.live is not None
        offered = on_offer(debate) if debate else {}
        return {
            "follow_up": "follow_up" in offered,
            "assess": any(each in offered for each in parameters),
            "stop": running,
            "resume": not running and debate is not None and debate.status in UNFINISHED,
            "audit": debate is not None,
            "details": debate is not None,
            "search": not isinstance(self.focused, Field),
            "end_search": self.search.display,
        }.get(action, True)

    def on_refusal(self, refusal: Refusal) -> None:
        self.notice.refuse(refusal.cause)

    def action_browse(self) -> None:
        (self.history if self.history.option_count else self.output).focus()

    def on_option_list_option_highlighted(self, message: OptionList.OptionHighlighted) -> None:
        self.output.open(message.option_id or "")

    def action_recall(self) -> None:
        if row := self.history.highlighted_option:
            self.run_worker(self._recall(row.id or ""))

    def action_search(self) -> None:
        self.search.display = True
        self.search.focus()

    @on(Entered, "#search")
    def _search(self) -> None:
        self.history.search(self.search.text.strip())
        self.history.focus()

    def action_end_search(self) -> None:
        self._hide_search()
        self.history.search("")
        self.history.focus()
        self.refresh_bindings()

    def action_audit(self) -> None:
        if debate := self.output.debate:
            self.app.push_screen(AuditScreen(self._background.client, debate.stream))

    def action_details(self) -> None:
        self.output.detailed = not self.output.detailed
        self.output.draw()

    def action_model(self) -> None:
        if self._configured == (OFFLINE,):
            self.notice.refuse("No model is set up: set OPENAI_API_KEY, or start with --model.")
            return
        bar = self.ask_bar
        bar.models = self._configured if bar.models == (OFFLINE,) else (OFFLINE,)
        bar.set_up(bar.setup)
        self.notice.tell(f"The next question goes to {', '.join(bar.models)}.")

    def action_intent(self) -> None:
        self.ask_bar.set_up(setup := self.ask_bar.setup.with_next_intent())
        self.notice.tell(f"{setup.intent.label}: {setup.intent.about}")

    def action_setup(self) -> None:
        bar = self.ask_bar
        form = SetupScreen(self._background.client, bar.setup, bar.workspaces)
        self.app.push_screen(form, self._set_up)

    def action_follow_up(self) -> None:
        if debate := self.output.debate:
            self.ask_bar.set_up(replace(self.ask_bar.setup, follows=debate.id))
            self.notice.tell("The seats will be shown this decision. Ctrl-O can undo that.")
            self.prompt.focus()

    def action_assess(self, kind: str) -> None:
        if debate := self.output.debate:
            self.output.scroll_home(animate=False)  # where the verdict will show
            self.app.push_screen(AssessScreen(self._background, ASSESSMENTS[kind], debate.stream))

    def action_brief(self) -> None:
        if command := self._question():
            self.app.push_screen(BriefScreen(command), self._ask)

    @on(Entered, "#prompt")
    def _enter(self) -> None:
        self._ask(self._question())

    def action_resume(self) -> None:
        if debate := self.output.debate:
            self._start(ResumeDebate(id=debate.id), None)

    def action_stop(self) -> None:
        if live := self.output.live:
            live.stop()
            self.notice.tell("Stopping.")

    def on_started(self, started: Started) -> None:
        if started.topic is not None:
            self._hide_search()
            self.history.search("", row=None)
            if started.topic == self.prompt.text:
                self.ask_bar.clear()
                self.output.focus()
        self.history.point_at(started.debate_id)
        self.output.open(started.debate_id)

    def _set_up(self, edited: Edited | None) -> None:
        if edited:
            self.ask_bar.set_up(edited.setup)
            self.notice.tell(edited.left_out)

    def _question(self) -> Ask | None:
        """None if it cannot be asked yet, and then the screen says why."""
        if self.output.live:
            self.notice.refuse("A debate is running. Wait for it, or stop it with s.")
        elif not self.prompt.text.strip():
            self.notice.refuse("Type a question in the prompt first.")
        elif self.ask_bar.setup.lacks:
            self.action_setup()
        else:
            try:
                return self.ask_bar.command(self.prompt.text)
            except InvalidInput as error:
                self.notice.refuse(str(error))
        return None

    def _ask(self, command: Ask | None) -> None:
        if command:
            self.ask_bar.keep(command)
            self._start(command, command.topic)

    def _start(self, command: Ask | ResumeDebate, topic: str | None) -> None:
        live = LiveRun(lambda debate_id: self.post_message(Started(debate_id, topic)))
        self._show_run(live)
        self.notice.tell("")
        self.run_worker(self._see_through(command, live))

    async def _see_through(self, command: Ask | ResumeDebate, live: LiveRun) -> None:
        try:
            saved = await self._background.run(command, live)
            self.notice.tell(f"Saved {saved}" if saved else "")
        except EmptySeats as refusal:
            self.notice.refuse(str(with_resume_command(refusal, str(command.id))))
        except MoothallError as error:
            self.notice.refuse(str(error))
        except Exception as error:  # Textual would print an SDK's local variables, keys and all
            self.notice.refuse(f"The run met an internal error: {type(error).__name__}.")
        self._show_run(None)

    async def _recall(self, debate_id: str) -> None:
        query = GetDebate(id=debate_id)
        try:
            debate = await asyncio.to_thread(self._background.client.query, query)
        except MoothallError as error:
            self.notice.refuse(str(error))
        else:
            self.prompt.fill(debate.topic)
            self.prompt.focus()

    def _show_run(self, live: LiveRun | None) -> None:
        self.output.follow(live)
        self.ask_bar.show_running(live is not None)
        self.refresh_bindings()

    def _hide_search(self) -> None:
        self.search.display = False
        self.search.fill("")
