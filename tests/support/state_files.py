"""State files in debate-hall's format, with sound hashes unless a test spoils them."""

import hashlib
import json

TRIAD = [("Wind", "Lend seeds?"), ("Wall", "Only 200 packets."), ("Door", "1. Lend five each.")]


def sha(text):
    return hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()


def time_of(second):
    return f"2026-01-05T09:{second // 60:02}:{second % 60:02}Z"


def thread(spoken=TRIAD, **fields):
    turns, previous = [], None
    for index, (role, content) in enumerate(spoken):
        at = time_of(2 * index)
        turn = {"role": role, "content": content, "timestamp": at, "previous_hash": previous}
        previous = sha(f"{role}|{content}|{at.replace('Z', '+00:00')}|{previous or ''}")
        turns.append(turn | {"hash": previous})
    required = {"thread_id": "d", "topic": "How should it run?", "mode": "mediated"}
    return required | {"turns": turns, "audit_log": []} | fields


def hearing(kind, roles, spoken, **fields):
    participants = [{"role": role, "joined_at": time_of(0)} for role in roles]
    if kind == "committee":
        members = {"decision_type": "go_nogo", "members": roles[1:], "awaiting": []}
        fields["committee_metadata"] = members | {"responses": dict(spoken[1:])}
    return thread(spoken, session_type=kind, participants=participants, **fields)


def audit(state, action, reason, **fields):
    state["audit_log"].append(
        {"action": action, "reason": reason, "timestamp": time_of(100), **fields}
    )
    return state


def tombstone(state, index, reason="private"):
    turn = state["turns"][index]
    audit(state, "tombstone", reason, turn_index=index, original_content_hash=sha(turn["content"]))
    turn["content"] = f"[REDACTED: {reason}]"
    return state


def save(folder, state, name=None):
    folder.mkdir(exist_ok=True)
    path = folder / (name or f"{state['thread_id']}.json")
    path.write_text(json.dumps(state, indent=2), "utf-8")
    return path
