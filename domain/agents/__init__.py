"""Registered agents: named models with their own endpoints."""
