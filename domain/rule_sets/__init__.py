"""The versioned rules: how a debate prompts its seats, reads their replies and counts ballots."""
