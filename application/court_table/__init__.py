"""The integer ids and summaries that Court Table's API needs."""
