"""A client of Court Table's API, whose agents all live on the scripted model."""

from support.model_server import wait_until

TOKEN = "sk-court-0123456789"


class Court:
    def __init__(self, api, server):
        self.api, self.server = api, server

    def __call__(self, method, path, expect=200, **body):
        response = self.api.http.request(method, f"/api/{path}", json=body or None)
        assert response.status_code == expect, response.text
        assert TOKEN not in response.text
        if expect >= 400:
            assert list(response.json()) == ["error"]
            return response.json()["error"]
        return response.json() if response.content else None

    def form(self, name, **fields):
        """The model is named after the agent, so a script can tell who is called."""
        return {"name": name, "provider_url": self.server.url, "model_name": name, **fields}

    def agent(self, name, **fields):
        return self("POST", "agents", 201, **self.form(name, **fields))["id"]

    def start(self, agent_ids, **fields):
        body = {"topic": "Tabs or spaces?", "agent_ids": agent_ids, **fields}
        return self("POST", "discussions", 201, **body)

    def ended(self, number):
        """The discussion and its logs."""

        def over():
            found = self("GET", f"discussions/{number}")
            return found["discussion"]["status"] != "running" and found

        found = wait_until(over)
        return found["discussion"], found["logs"]

    def run(self, agent_ids, **fields):
        return self.ended(self.start(agent_ids, **fields)["id"])

    def watch(self, number, headers=None):
        return self.api.watch(f"/api/discussions/{number}/stream", headers)

    def frames(self, number, headers=None):
        with self.watch(number, headers) as frames:
            return list(frames)
