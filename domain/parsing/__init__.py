"""Reading free text: replies, ballots and the question."""
