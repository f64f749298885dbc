"""Syncing, ratifying and interjecting through GitHub, each safe to repeat."""
