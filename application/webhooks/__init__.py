"""Registering webhooks, following the log for them, and delivering."""
