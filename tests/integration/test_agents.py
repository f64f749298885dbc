import asyncio
import stat
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest

from moothall.adapters.bootstrap import open_application
from moothall.adapters.keys.token_vault import KeyFileVault
from moothall.adapters.providers.http.endpoints import Endpoint
from moothall.adapters.providers.http.openai import OpenAIChat
from moothall.adapters.providers.registry import ProviderRegistry
from moothall.adapters.settings import load_settings
from moothall.adapters.store.sqlite.store import SqliteStore
from moothall.application.messages.agents import (
    AddAgent,
    EditAgent,
    ForgetTokens,
    ListAgents,
    PingAgent,
    RemoveAgent,
)
from moothall.application.messages.audit import Rebuild, Verify
from moothall.application.messages.caller import Caller
from moothall.application.messages.fields import parse
from moothall.application.ports.providers import Access
from moothall.domain import errors
from moothall.domain.events.fields import Actor
from support.desk import ACTOR, bytes_in, database, dump
from support.model_server import HANG, ModelServer, completion, error

TOKEN = "tok-own-0123456789"
REMOTE = Actor(kind="client", name="anonymous", via="http")


class Registry(ProviderRegistry):
    """Knows programs by name only, so that no test can start one."""

    client = None

    def resolve(self, model, access=None):
        return model.lower() if model.lower().startswith("cli:") else super().resolve(model, access)

    def provider(self, model, access=None):
        if not (access and access.url):
            return super().provider(model, access)
        self.client = OpenAIChat(Endpoint(access.url, access.token), model.partition(":")[2])
        return self.client

    async def aclose(self):
        if self.client:
            await self.client.aclose()
        await super().aclose()


class Office:
    """Every verb works on the agent `Ada` unless given another `name`."""

    def __init__(self, application, store):
        self.application, self.services, self.store = application, application._services, store

    def do(self, kind, key=None, actor=ACTOR, **fields):
        command = parse(kind, **{"name": "Ada", **fields})
        return self.services.agents.execute(command, Caller(actor, key))

    def add(self, **fields):
        return self.do(AddAgent, **{"model": "openai:m", **fields})

    def edit(self, **fields):
        return self.do(EditAgent, **fields)

    def listed(self):
        return self.services.agents.list(ListAgents()).agents

    def access(self, stream):
        with self.store.reading() as snapshot:
            return self.services.agents.access(snapshot, stream)

    def ping(self, name="Ada", actor=ACTOR):
        async def once():
            try:
                return await self.services.agents.ping(PingAgent(name=name), Caller(actor))
            finally:
                await self.application.aclose()

        return asyncio.run(once())


@pytest.fixture
def office(home, server):
    settings = load_settings(home=home)
    with open_application(settings, Registry(settings)) as application:
        store = SqliteStore(home / "moothall.db")
        yield Office(application, store)
        store.close()
        assert application.client(Caller(ACTOR)).query(Verify()).ok


def ciphertext(home):
    with database(home) as connection:
        return connection.execute("SELECT sealed FROM tokens").fetchone()[0]


def test_an_agent_is_added_changed_and_removed_on_the_record(office, server, home):
    first = office.add(url=f"{server.url}/chat/completions", timeout=5)
    assert (first.url, first.timeout, first.has_token) == (server.url, 5, False)
    changed = office.edit(name="ADA", new_name="Grace", clear_timeout=True)
    assert (changed.stream, changed.url, changed.timeout) == (first.stream, server.url, None)
    office.add(model="offline")
    assert [agent.name for agent in office.listed()] == ["Ada", "Grace"]

    assert office.do(RemoveAgent, name="grace").removed
    with pytest.raises(errors.NotFound, match="'Grace' has been removed"):
        office.access(first.stream)
    assert office.add(name="Grace").stream != first.stream

    sound, checked = dump(home), office.services.auditor.verify(Verify())
    assert (checked.debates, checked.agents, checked.events) == (0, 3, 5)
    with database(home) as connection:
        connection.execute("DELETE FROM agents")
    assert str(office.services.auditor.verify(Verify()).problems[0]).startswith("agent ")
    assert asyncio.run(office.application.client(Caller(ACTOR)).execute(Rebuild())).debates == 0
    assert dump(home) == sound


@pytest.mark.parametrize(
    "fields",
    [
        *({"name": name} for name in ("Offline", "HUMAN", "a:b", "a,b", "a=b", " ")),
        {"model": "nonsense"},
        {"url": "ftp://localhost"},
        {"timeout": 0},
        {"token": f"{TOKEN}\nmore"},
        {"model": "offline", "token": TOKEN},
        {"model": "offline", "url": "http://localhost"},
    ],
)
def test_a_bad_agent_is_refused_without_quoting_its_token(office, fields):
    with pytest.raises(errors.InvalidInput) as refusal:
        office.add(**fields)
    assert TOKEN not in str(refusal.value)
    assert office.listed() == []


def test_names_are_unique_in_any_case(office):
    office.add()
    office.add(name="Grace")
    for clash in (lambda: office.add(name="ada"), lambda: office.edit(new_name="GRACE")):
        with pytest.raises(errors.AlreadyExists):
            clash()
    assert office.edit(new_name="ADA").name == "ADA"


def test_repeats_do_nothing_more_and_stale_versions_are_refused(office):
    first = office.add(key="add", token=TOKEN)
    office.edit(timeout=9, expected_version=1)
    assert office.add(key="add", token=TOKEN) == first
    with pytest.raises(errors.InvalidInput, match="different request"):
        office.add(key="add", name="Grace")
    with pytest.raises(errors.Conflict):
        office.do(RemoveAgent, expected_version=1)
    assert office.do(RemoveAgent, key="remove") == office.do(RemoveAgent, key="remove")


def test_a_token_is_stored_only_encrypted_and_pins_the_url(office, server, home):
    receipt = office.add(token=f"{TOKEN}\n", key="k")
    assert office.access(receipt.stream) == Access(server.url, TOKEN)
    assert TOKEN.encode() not in bytes_in(home) + receipt.model_dump_json().encode()
    assert TOKEN not in parse(AddAgent, name="a", model="m", token=TOKEN).model_dump_json()
    assert stat.S_IMODE((home / "agents.key").stat().st_mode) == 0o600


def test_a_token_goes_only_to_the_origin_it_was_saved_for(office, server):
    office.add(token=TOKEN)
    assert office.edit(url=f"{server.origin}/other/v1").has_token
    assert office.ping().ok
    assert server.requests[0].headers["authorization"] == f"Bearer {TOKEN}"
    with ModelServer() as elsewhere:
        elsewhere.script = lambda request: "ready"
        moved = office.edit(url=elsewhere.url)
        assert (moved.has_token, moved.token_dropped, office.ping().ok) == (False, True, True)
        assert TOKEN not in str(elsewhere.requests)
    back = office.edit(url=server.url, token="another-token")
    assert (back.has_token, back.token_dropped) == (True, False)
    assert office.edit(model="offline").token_dropped


@pytest.fixture(autouse=True)
def ready(server):
    server.script = lambda request: "ready"


@pytest.mark.parametrize(
    ("kind", "fields"),
    [(EditAgent, {"token": "another"}), (EditAgent, {"clear_token": True}), (RemoveAgent, {})],
)
def test_the_old_ciphertext_leaves_the_files(office, home, kind, fields):
    office.add(token=TOKEN)
    old = ciphertext(home)
    assert not office.do(kind, **fields).token_dropped
    assert old not in bytes_in(home)


def test_a_lost_key_is_never_replaced_in_silence_and_tokens_can_be_given_again(office, home):
    office.add(token=TOKEN)
    office.add(name="Grace", token=TOKEN)
    (home / "agents.key").unlink()
    with pytest.raises(errors.Refused, match=r"agents\.key is missing"):
        office.ping()
    for give_a_token in (office.edit, partial(office.add, name="New")):
        with pytest.raises(errors.Refused, match=r"Grace.*forget-tokens"):
            give_a_token(token=TOKEN)
    assert not (home / "agents.key").exists()
    forget = partial(office.services.agents.forget_tokens, ForgetTokens(), Caller(ACTOR))
    assert [agent.name for agent in forget().agents] == ["Ada", "Grace"]
    office.edit(token=TOKEN)
    assert office.ping().ok
    assert forget().agents == []
    assert office.do(RemoveAgent, name="Grace").removed


def test_simultaneous_first_uses_share_one_key_and_a_ciphertext_is_bound(tmp_path):
    vaults = [KeyFileVault(tmp_path / "agents.key") for _ in range(8)]
    with ThreadPoolExecutor(8) as pool:
        sealed = list(pool.map(lambda vault: vault.seal(TOKEN, "here"), vaults))
    assert {vaults[0].unseal(each, "here") for each in sealed} == {TOKEN}
    with pytest.raises(errors.Refused):
        vaults[0].unseal(sealed[0], "there")


def test_programs_are_out_of_reach_over_http(office):
    office.add(model="cli:claude")
    office.add(name="Grace")
    for attempt in (
        lambda: office.add(name="Other", model="CLI:claude", actor=REMOTE),
        lambda: office.edit(name="Grace", model="cli:claude", actor=REMOTE),
        lambda: office.edit(timeout=3, actor=REMOTE),
        lambda: office.ping(actor=REMOTE),
        lambda: office.ping("CLI:claude", actor=REMOTE),
    ):
        with pytest.raises(errors.Forbidden):
            attempt()


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        (completion("Ready", finish="length"), None),
        (completion("", finish="length"), "cut_off"),
        (completion(" "), "empty"),
        (completion("<think>Hm.</think>"), "empty"),
        (error(400), "bad_request"),
        (error(401, f"bad key {TOKEN}"), "auth"),
        (HANG, "timeout"),
    ],
)
def test_a_ping_passes_only_if_a_turn_could(office, server, answer, fault):
    server.script = lambda request: answer
    office.add(token=TOKEN, timeout=0.3 if answer is HANG else None)
    result = office.ping()
    assert (result.ok, result.fault) == (fault is None, fault)
    assert TOKEN not in result.model_dump_json()
    assert len(server.requests) <= 1


def test_a_model_can_be_pinged_by_its_own_name(office):
    assert [office.ping(model).ok for model in ("offline", "openai:m")] == [True, True]
    with pytest.raises(errors.NotFound):
        office.ping("nobody")
