"""The search index: the stored one, which is the same on both databases, and one in memory."""
