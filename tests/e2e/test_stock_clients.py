"""The examples of docs/reference/api.md, run with clients that other people wrote."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from support.api import Api
from support.command_line import MOOTHALL
from support.manual import examples
from support.model_server import PATIENCE

PAGE = "docs/reference/api.md"
BUF_CURL, GRPCURL, CALLS, GENERATE = examples(PAGE, "sh", under="Stock clients")
(PYTHON,) = examples(PAGE, "python", under="Stock clients")


@pytest.fixture
def run(moothall, request):
    key = re.search(r"mh_\S+", moothall("api-keys", "create", "ci").stdout)[0]
    api = Api(moothall, *getattr(request, "param", ()))
    places = {"ADDRESS": api.origin.removeprefix("http://"), "KEY": key}
    places["PATH"] = os.pathsep.join([str(MOOTHALL.parent), os.environ["PATH"]])

    def run(*command, **more):
        environment = os.environ | places | more
        ran = subprocess.run(
            command, env=environment, capture_output=True, text=True, timeout=PATIENCE
        )
        assert ran.returncode == 0, ran.stderr
        return ran

    yield run
    assert [each["status"] for each in moothall.json("list")["debates"]] == ["decided"]
    api.stop()


def check_calls(ran):
    assert len(set(re.findall(r'"stream": "(.*)"', ran.stdout))) == 1
    assert ran.stdout.count('"id": "cache"') == 2
    cursors = list(map(int, re.findall(r'"cursor": "(\d+)"', ran.stdout)))
    assert cursors == list(range(1, len(cursors) + 1))
    assert re.search(r'"debateConcluded": {\s+"status": "decided",\s+"outcome": "', ran.stdout)
    assert ran.stdout.endswith("refused\nrefused\n")
    codes = re.findall(r'code"?: "?(\w+)', ran.stderr.lower().replace("_", ""))
    assert codes == ["notfound", "permissiondenied"]


@pytest.mark.parametrize("protocol", ["connect", "grpcweb"])
def test_buf_curl(run, protocol):
    check_calls(run("sh", "-ec", BUF_CURL + CALLS, PROTOCOL=protocol))


@pytest.fixture
def grpcurl():
    if not shutil.which("grpcurl"):
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("grpcurl is not installed")


@pytest.mark.parametrize("run", [["--http2"]], indirect=True)
def test_grpcurl(grpcurl, run):
    check_calls(run("sh", "-ec", GRPCURL + CALLS))


@pytest.mark.parametrize(
    ("run", "options"),
    [([], ""), ([], ", codec=proto_json_codec()"), (["--http2"], "")],
    indirect=["run"],
)
def test_a_generated_client(run, options):
    run("sh", "-ec", GENERATE)
    script = "from connectrpc.codec import proto_json_codec\n" + PYTHON.replace(
        ']}")', f']}}"{options})', 1
    )
    assert options in script
    first, again, *turns, outcome, missing, denied = run(
        sys.executable, "-c", script
    ).stdout.splitlines()
    assert first == again
    assert sum(" said " in line for line in turns) > 5
    assert outcome.split()[1] in ("go", "iterate", "stop")
    assert (missing, denied) == ("refused not_found", "refused permission_denied")
