"""Who a caller is, and the keys that say so."""
