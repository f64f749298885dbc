"""What follows a redaction outside the log, and erasing by search."""
