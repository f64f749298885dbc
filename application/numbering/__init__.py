"""Serial numbers for agents, for the round-robins among them, and for their turns."""
