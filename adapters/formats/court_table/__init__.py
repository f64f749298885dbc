"""Court Table AI's vocabulary, and its database."""
