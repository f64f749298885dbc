"""Every type of event, by its stored name."""

from moothall.domain.events.agent import AGENT_EVENT_TYPES
from moothall.domain.events.api_key import KEY_EVENT_TYPES
from moothall.domain.events.debate import EVENT_TYPES
from moothall.domain.events.github import GITHUB_EVENT_TYPES
from moothall.domain.events.person import PERSON_EVENT_TYPES
from moothall.domain.events.webhook import WEBHOOK_EVENT_TYPES
from moothall.domain.events.workspace import WORKSPACE_EVENT_TYPES

KNOWN_TYPES = (
    EVENT_TYPES
    | AGENT_EVENT_TYPES
    | GITHUB_EVENT_TYPES
    | KEY_EVENT_TYPES
    | WORKSPACE_EVENT_TYPES
    | PERSON_EVENT_TYPES
    | WEBHOOK_EVENT_TYPES
)
