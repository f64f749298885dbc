"""The rules of webhooks: which exist, what they are told, where it may go and how often."""
