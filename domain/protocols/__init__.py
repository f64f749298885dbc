"""Protocols are frozen values; `engine.next_step` runs them all."""
