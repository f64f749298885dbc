"""Turning a file that was uploaded into text."""

from collections.abc import Callable

ReadDocument = Callable[[str, bytes], str]
"""From a file's name and bytes. Raises InvalidInput, which names the file, if it has no text."""
