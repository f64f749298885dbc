"""Calling models until a debate ends, in this process or on workers."""
