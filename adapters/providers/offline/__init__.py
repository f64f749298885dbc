"""The rule-based stand-in for a model."""
