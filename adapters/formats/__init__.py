"""Renderers and importers that several transports share."""
