"""The deployment files' own command lines and variables, run as plain processes.

Only what a container or systemd would supply is replaced: the folder, the ports and the database's
address.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tomllib
from urllib.parse import urlsplit

import httpx2
import pytest
import yaml

from moothall.adapters.settings import Settings, variable_of
from support.api import Service, bearer
from support.command_line import ROOT
from support.desk import QUESTION
from support.model_server import PATIENCE
from support.postgres import PASSWORD

DOCKERFILE, COMPOSE, UNIT, PAGE = (
    (ROOT / name).read_text("utf-8")
    for name in (
        "Dockerfile",
        "deploy/compose.yaml",
        "deploy/moothall.service",
        "docs/guides/run-for-a-team.md",
    )
)
TOKEN = "the-agents-own-token"


def instructions(name):
    return re.findall(rf"^{name} (.*)", DOCKERFILE.replace("\\\n", ""), re.MULTILINE)


def directives(name):
    return re.findall(rf"^{name}=(.*)", UNIT, re.MULTILINE)


def variables(assignments):
    return dict(each.split("=", 1) for each in assignments if not each.startswith("PATH="))


def services(**dotenv):
    def value(found):
        name, kind, default = found.groups()
        return dotenv[name] if kind == "?" else dotenv.get(name, default)

    return yaml.safe_load(re.sub(r"\$\{(\w+):([-?])(.*?)\}", value, COMPOSE))["services"]


def is_healthy(port):
    _, *arguments = json.loads(instructions("HEALTHCHECK")[0].partition(" CMD ")[2])
    environment = os.environ | {"MOOTHALL_PORT": str(port)}
    check = subprocess.run([sys.executable, *arguments], env=environment, timeout=PATIENCE)
    return {0: True, 1: False}[check.returncode]


def port_of(node):
    return int(re.search(r"http://[\d.]+:(\d+)", node.greeting)[1])


def decide_with_a_sealed_token(port, key, model):
    """The server seals the token, so whoever runs the debate must have the same `agents.key`."""
    address = f"http://127.0.0.1:{port}"
    with httpx2.Client(base_url=address, timeout=PATIENCE, trust_env=False) as http:
        agent = {"name": "sealed", "model": "openai:m", "url": model.url, "token": TOKEN}
        assert http.post("/moothall.v1.AgentService/AddAgent", json=agent).status_code == 401
        http.headers.update(bearer(key))
        http.post("/moothall.v1.AgentService/AddAgent", json=agent).raise_for_status()
        question = {"topic": QUESTION, "models": ["sealed"]}
        debate = http.post("/moothall.v1.DebateService/Ask", json=question).json()
    assert debate["status"] == "decided"


@pytest.fixture
def model(server):
    server.key = TOKEN
    return server


def test_the_compose_files_server_and_worker_decide_a_debate(moothall, own_postgres, model):
    compose = services(POSTGRES_PASSWORD=PASSWORD, MOOTHALL_PORT="0")
    database, name = compose["database"]["environment"], own_postgres.new_database().split("/")[-1]
    image = variables(instructions("ENV"))

    def environment(service):
        given = image | {key: str(value) for key, value in compose[service]["environment"].items()}
        assert compose[service]["volumes"] == [f"home:{given.pop('MOOTHALL_HOME')}"]
        given["MOOTHALL_DATABASE_URL"] = given["MOOTHALL_DATABASE_URL"].replace(
            f"//{database['POSTGRES_USER']}@database/{database['POSTGRES_DB']}",
            f"//hall@127.0.0.1:{own_postgres.port}/{name}",
        )
        assert urlsplit(given["MOOTHALL_DATABASE_URL"]).port == own_postgres.port
        return given

    assert json.loads(instructions("ENTRYPOINT")[0]) == ["moothall"]
    serve, work = compose["server"]["command"], compose["worker"]["command"]
    assert json.loads(instructions("CMD")[0]) == serve
    assert "make a key first" in moothall(*serve, expect=2, **environment("server")).stderr

    first_step = re.search(r"docker compose run --rm server (.*)", COMPOSE)
    assert first_step[0] in PAGE
    key = moothall(*shlex.split(first_step[1]), **environment("server")).stdout.strip()
    server = Service(moothall, *serve, **environment("server"))
    worker = Service(moothall, *work, **environment("worker"))
    assert server.greeting.startswith("Serving on http://0.0.0.0:")
    assert is_healthy(port_of(server))
    assert is_healthy(port_of(worker))
    decide_with_a_sealed_token(port_of(server), key, model)
    worker.stop()
    own_postgres.stop()
    assert not is_healthy(port_of(server))
    server.stop()


def test_the_units_server_and_its_worker_decide_a_debate(moothall, database_url, model):
    given = variables(directives("Environment"))
    assert [given.pop("MOOTHALL_HOME")] == [f"/var/lib/{d}" for d in directives("StateDirectory")]
    given |= {"MOOTHALL_DATABASE_URL": database_url, "MOOTHALL_PORT": "0"}  # as its file would
    program, *serve = shlex.split(directives("ExecStart")[0])
    edit = re.search(r"sed '(.*)' deploy/moothall.service", PAGE)[1]
    edited = subprocess.check_output(["sed", edit], input=UNIT, text=True)
    _, *work = shlex.split(re.search(r"^ExecStart=(.*)", edited, re.MULTILINE)[1])

    first_step = re.search(rf"{program} (api-keys create .*)", PAGE)[1]
    key = moothall(*shlex.split(first_step), **given).stdout.strip()
    server, worker = Service(moothall, *serve, **given), Service(moothall, *work, **given)
    assert server.greeting.startswith("Serving on http://127.0.0.1:")
    assert json.loads(worker.greeting)["event"] == "working"
    decide_with_a_sealed_token(port_of(server), key, model)
    worker.stop()
    server.stop()


def test_a_worker_answers_on_the_port_that_the_health_check_asks():
    worker = services(POSTGRES_PASSWORD=PASSWORD)["worker"]
    assert worker["command"][-2:] == ["--metrics-port", str(worker["environment"]["MOOTHALL_PORT"])]


def test_every_variable_that_is_named_is_a_setting():
    named = set(re.findall(r"MOOTHALL_\w+", DOCKERFILE + COMPOSE + UNIT + PAGE))
    assert named <= set(map(variable_of, Settings.model_fields))


def test_a_stop_outlasts_the_drain():
    compose = services(POSTGRES_PASSWORD=PASSWORD)
    waits = [compose[name]["stop_grace_period"].removesuffix("s") for name in ("server", "worker")]
    (unit,) = directives("TimeoutStopSec")
    assert min(map(int, [*waits, unit])) > Settings.model_fields["drain_seconds"].default + 2


def test_the_database_has_no_default_password_and_only_loopback_is_published():
    assert set(re.findall(r"PASSWORD: (\S+)", COMPOSE)) == {"${POSTGRES_PASSWORD:?put"}
    compose = services(POSTGRES_PASSWORD=PASSWORD)
    published = [port for service in compose.values() for port in service.get("ports", ())]
    assert published == ["127.0.0.1:8880:8880"]


def test_the_image_is_built_from_all_that_the_package_needs_and_no_more():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
    needed = {"pyproject.toml", "constraints.txt", project["project"]["readme"]}
    needed |= set(project["tool"]["setuptools"]["package-dir"].values())
    rules = (ROOT / ".dockerignore").read_text("utf-8").splitlines()
    assert "*" in rules
    assert {rule[1:] for rule in rules if rule.startswith("!")} == needed
