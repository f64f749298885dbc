"""`consult` and `convene`."""

from moothall.adapters.mcp.names import new_thread_id, role_name, turn_text
from moothall.adapters.mcp.tool import BlockingTool, Result, Session
from moothall.application.messages.commands import OpenDebate


class Consult(BlockingTool):
    """Open a thread with a question that the advisor answers first, by add_turn. Calls no model."""

    name = "consult"
    sends = OpenDebate

    topic: str
    advisor_role: str
    question: str
    questioner_role: str = "Questioner"
    thread_id: str | None = None
    context: str | None = None
    max_turns: int = 6

    def run(self, session: Session) -> Result:
        receipt = session.execute(
            OpenDebate,
            id=new_thread_id(self.thread_id, self.topic, "consult"),
            topic=self.topic,
            protocol="consult",
            roles={
                "questioner": role_name(self.questioner_role, "questioner_role"),
                "advisor": role_name(self.advisor_role, "advisor_role"),
            },
            opening=turn_text(self.question, "question", self.context),
            max_turns=self.max_turns,
        )
        echoed = self.model_dump(include={"question", "advisor_role", "questioner_role"})
        return _opened(receipt.id, "consultation") | echoed | {"awaiting": self.advisor_role}


class Convene(BlockingTool):
    """Open a committee. Members answer by add_turn, beginning with their vote, and get_debate gives
    the count. decision_type: go_nogo, vote or review. Calls no model."""

    name = "convene"
    sends = OpenDebate

    topic: str
    members: list[str]
    brief: str
    chair_role: str = "Chair"
    decision_type: str = "review"
    thread_id: str | None = None
    context: str | None = None
    max_turns: int = 12

    def run(self, session: Session) -> Result:
        receipt = session.execute(
            OpenDebate,
            id=new_thread_id(self.thread_id, self.topic),
            topic=self.topic,
            protocol="committee",
            roles={
                "chair": role_name(self.chair_role, "chair_role"),
                "members": [role_name(member, "members") for member in self.members],
                "decision_type": self.decision_type,
            },
            opening=turn_text(self.brief, "brief", self.context),
            max_turns=self.max_turns,
        )
        echoed = self.model_dump(include={"decision_type", "chair_role", "members"})
        return _opened(receipt.id, "committee") | echoed | {"awaiting": self.members}


def _opened(thread_id: str, session_type: str) -> Result:
    return {
        "thread_id": thread_id,
        "status": "active",
        "session_type": session_type,
        "turn_count": 1,
    }
