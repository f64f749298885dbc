import subprocess
import sys
from pathlib import Path

from fastapi.testclient import TestClient

from moothall.adapters.bootstrap import web_app
from moothall.adapters.settings import load_settings
from support.proofs import SCRIPT


def test_an_outsider_checks_a_checkpoint_and_a_bundle(desk, moothall, tmp_path):
    desk.open()
    key = moothall("verifier-key").stdout.strip()
    Path("note").write_text(moothall("checkpoint").stdout, "utf-8")
    desk.say("A", "A secret.")
    assert "extends" in moothall("verify", "--checkpoint", "note", "--key", key).stdout

    moothall("export", "d", "--format", "bundle", "--withhold", "0", "-o", "b.json")
    assert b"A secret" not in Path("b.json").read_bytes()
    away = {"MOOTHALL_HOME": str(tmp_path / "none")}
    printed = moothall("verify", "--bundle", "b.json", "--key", key, **away).stdout
    assert "Withheld by the exporter: 1 text, turn 0." in printed
    assert not moothall.json("verify", "--bundle", "b.json", expect=4, **away)["authentic"]
    assert "FAILED" in moothall("verify", "--bundle", "note", expect=1, **away).stdout
    replayed = moothall("replay", "--bundle", "b.json", **away)
    assert ("rules were kept" in replayed.stdout, "No --key" in replayed.stderr) == (True, True)
    assert not (tmp_path / "none").exists()
    subprocess.run([sys.executable, SCRIPT, "b.json", "--key", key], check=True)


def test_the_audit_service(desk):
    client = TestClient(web_app(desk.application, load_settings()), base_url="http://127.0.0.1")

    def call(method, **fields):
        return client.post(f"/moothall.v1.AuditService/{method}", json=fields).json()

    desk.open()
    key = call("GetVerifierKey")["key"]
    assert call("VerifyCheckpoint", checkpoint=call("Checkpoint")["note"], key=key)["authentic"]
    bundle = call("ExportBundle", id="d")["content"]
    assert call("VerifyBundle", bundle=bundle, key=key)["authentic"]
    assert call("VerifyBundle", bundle=bundle[:-9])["ok"] is False
    assert call("ExportBundle", id="absent")["code"] == "not_found"
