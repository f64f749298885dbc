"""Every tool, in the order in which clients are shown them."""

from moothall.adapters.mcp import (
    ask_tools,
    committee_tools,
    github_tools,
    record_tools,
    run_tools,
    thread_tools,
)
from moothall.adapters.mcp.tool import Tool

_LISTED: tuple[type[Tool], ...] = (
    thread_tools.InitDebate,
    thread_tools.AddTurn,
    thread_tools.GetDebate,
    thread_tools.CloseDebate,
    thread_tools.PickNextSpeaker,
    thread_tools.ForceCloseDebate,
    thread_tools.TombstoneTurn,
    committee_tools.Consult,
    committee_tools.Convene,
    run_tools.RunDebate,
    run_tools.ResumeDebate,
    run_tools.ResolveQuestion,
    ask_tools.Ask,
    ask_tools.WaitDebate,
    record_tools.ExtractDecisionRecord,
    record_tools.SearchDecisions,
    record_tools.ListDebates,
    record_tools.VerifyDebate,
    github_tools.SyncToGitHub,
    github_tools.RatifyRfc,
    github_tools.HumanInterject,
)
TOOLS = {tool.name: tool for tool in _LISTED}
_CORE = ("ask", "wait_debate", "resume_debate", "search_decisions", "extract_decision_record")
CORE_TOOLS = {name: TOOLS[name] for name in _CORE}
