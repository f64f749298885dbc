"""Run in debate-hall's environment: export each decision on standard input with its own writer."""

import json
import sys
from datetime import UTC, datetime
from pathlib import Path

from debate_hall_mcp.context_compiler import export_decision_to_context
from debate_hall_mcp.decision import DecisionRecord, calculate_decision_hash

for thread_id, topic, (wind, wall, door), synthesis in json.load(sys.stdin):
    now, digest = datetime.now(UTC), calculate_decision_hash(synthesis)
    record = DecisionRecord(
        thread_id=thread_id,
        topic=topic,
        status="synthesis",
        synthesis=synthesis,
        wind_perspectives=[wind],
        wall_constraints=[wall],
        door_refinements=[door],
        turn_count=3,
        decided_at=now,
        extracted_at=now,
        decision_hash=digest,
        source_hash=digest,
    )
    export_decision_to_context(record, Path(sys.argv[1]))
