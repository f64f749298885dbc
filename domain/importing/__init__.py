"""Bringing in debates that another program held."""
