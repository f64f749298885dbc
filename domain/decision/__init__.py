"""Wording the decision record."""
