"""What may happen in a debate: a module for each decision that writes events."""
