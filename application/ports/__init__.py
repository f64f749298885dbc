"""Every interface that a driven adapter implements."""
