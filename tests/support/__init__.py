"""Shared by the tests: a loopback model, a real store, and the installed command."""
