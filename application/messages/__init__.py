"""The commands, queries and views that every transport shares."""
