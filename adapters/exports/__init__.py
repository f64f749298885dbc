"""Writing debates to files that a later redaction can find."""
