"""From debate-hall's tiers and run arguments to commands. `planning` is the way in."""
