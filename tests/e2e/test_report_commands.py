from fastapi.testclient import TestClient

from moothall.adapters.bootstrap import web_app
from moothall.adapters.settings import load_settings


def test_the_command_and_the_service_report_alike(desk, moothall):
    desk.ask(models=["offline"])
    desk.force_close(reason="\x1b[2J[bold]gone")
    client = TestClient(web_app(desk.application, load_settings()), base_url="http://127.0.0.1")
    served = {
        name: client.post(f"/moothall.v1.ReportService/Report{name}", json={}).json()["rows"]
        for name in ("Decisions", "Interventions", "Usage", "Agreement")
    }
    assert all(served.values())
    assert moothall.json("report", "agreement")["rows"] == served["Agreement"]
    assert "\\x1b[2J[bold]gone" in moothall("report", "interventions").stdout
    assert "must be a date" in moothall("report", "usage", "--since", "soon", expect=2).stderr
