"""Real servers deliver to receivers on loopback, and `standardwebhooks` checks what arrives."""

import json
import os
import re
import signal
import subprocess
import sys
from collections import defaultdict

import httpx2
import pytest
from standardwebhooks import WebhookVerificationError

from support.api import Api
from support.desk import QUESTION
from support.manual import examples
from support.model_server import wait_until
from support.receiver import Receiver


@pytest.fixture(autouse=True)
def settings(moothall):
    moothall.environment["MOOTHALL_WEBHOOK_ALLOW_PRIVATE"] = "true"
    moothall.environment["MOOTHALL_WEBHOOK_RETRY_SECONDS"] = ",".join(["0.2"] * 500)


@pytest.fixture(params=["sqlite", "postgres"])
def either_store(request, moothall):
    if request.param == "postgres":
        moothall.environment["MOOTHALL_DATABASE_URL"] = request.getfixturevalue("database_url")
    yield
    moothall.stop_all()


def deliveries(api, webhook, **fields):
    return api("WebhookService/ListDeliveries", webhook=webhook["id"], **fields)["deliveries"]


def test_every_event_outlasts_a_receiver_that_is_down_and_a_killed_server(moothall, either_store):
    with Receiver(up=False) as receiver:
        api = Api(moothall)
        webhook = api("WebhookService/AddWebhook", url=receiver.url)
        api("OpenDebate", id="seeds", topic=QUESTION)
        api("CloseDebate", id="seeds", synthesis="Lend.")
        wait_until(lambda: [d["fault"] for d in deliveries(api, webhook)] == ["unreachable"] * 2)
        logged = api.stop(signal.SIGKILL)

        moothall("sign-off", "seeds", "approve")  # while no server runs
        moothall("redact", "seeds", "--all", "--reason", "Private.")
        receiver.answer = receiver.hang
        receiver.come_up()
        api = Api(moothall)
        unanswered = wait_until(lambda: receiver.posts)[0]
        logged += api.stop(signal.SIGKILL)

        receiver.answer = lambda post: 204
        api = Api(moothall)
        wait_until(lambda: len(deliveries(api, webhook, state="delivered")) == 4)
        logged += api.stop()

    ids = defaultdict(set)
    for post in receiver.posts:
        payload = post.verified(webhook["secret"])
        ids[payload["data"]["position"], payload["type"]].add(post.id)
    told = [kind.removeprefix("debate.") for _, kind in sorted(ids)]
    assert told == ["waiting", "concluded", "signed_off", "erased"]
    assert [len(each) for each in ids.values()] == [1] * len({p.id for p in receiver.posts})
    assert [post.id for post in receiver.posts].count(unanswered.id) >= 2
    with pytest.raises(WebhookVerificationError):
        unanswered._replace(body=unanswered.body + b" ").verified(webhook["secret"])
    assert "webhook_attempt" in logged
    assert not any(secret in logged for secret in ("zebra4711", "okapi", webhook["secret"]))
    assert moothall.json("verify")["ok"]


def test_two_servers_deliver_each_once_and_a_silent_receiver_delays_no_other(
    moothall, either_store
):
    servers = [Api(moothall), Api(moothall)]
    with Receiver() as silent, Receiver() as receiver:
        silent.answer = silent.hang
        stuck, webhook = (
            servers[0]("WebhookService/AddWebhook", url=each.url) for each in (silent, receiver)
        )
        for number in range(20):
            servers[number % 2]("OpenDebate", topic=QUESTION)
            wait_until(lambda: silent.posts)
        wait_until(lambda: len(deliveries(servers[1], webhook, state="delivered")) == 20)
        assert len(receiver.posts) == len({post.id for post in receiver.posts}) == 20
        # One request is open at a time, so any but the last has ended and is on record.
        begun = len(silent.posts)
        assert begun <= 1 + sum(each["attempts"] for each in deliveries(servers[0], stuck))
        for api in servers:
            api.stop()


def test_the_commands_and_the_documented_receiver(moothall, tmp_path):
    (example,) = examples("docs/reference/integrations.md", "python")
    with Receiver(up=False) as reserved:
        added = moothall("webhooks", "add", "-", "--type", "debate.concluded", stdin=reserved.url)
    webhook = re.search(r"wh_\w+", added.stderr)[0]
    moothall("ask", QUESTION, "--model", "offline", "--id", "queue")
    given = {"WEBHOOK_SECRET": added.stdout.strip(), "PORT": str(reserved.port)}
    receiver = subprocess.Popen(
        [sys.executable, "-uc", example],
        env=os.environ | given,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    )
    moothall.started.append(receiver)
    assert receiver.stdout.readline() == f"Listening on {reserved.port}\n"
    assert httpx2.post(reserved.url, content=b"{}", trust_env=False).status_code == 401

    api = Api(moothall)
    (sent,) = wait_until(lambda: deliveries(api, {"id": webhook}, state="delivered"))
    assert f"{sent['id']}: debate.concluded" in moothall("webhooks", "deliveries", webhook).stdout
    assert moothall("webhooks", "resend", webhook, sent["id"]).stdout == "1 delivery is due now.\n"
    wait_until(lambda: deliveries(api, {"id": webhook}, state="delivered"))
    receiver.terminate()
    data = json.loads(sent["payload"])["data"]
    assert receiver.stdout.read() == f"debate.concluded {data['stream']} {data['outcome']}\n"
    assert moothall.json("show", data["stream"])["id"] == "queue"

    shown = moothall("webhooks", "list").stdout + moothall("webhooks", "remove", webhook).stdout
    assert (shown.count(reserved.origin), "zebra4711" in shown + added.stderr) == (2, False)
    assert api("WebhookService/ListWebhooks") == {"webhooks": []}
    api.stop()
