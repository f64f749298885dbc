"""The debate aggregate: its state, its seats and budgets, and the draft that changes it."""
