"""Live feeds of events."""
