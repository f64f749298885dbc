"""The signing key and the token vault, which are kept outside the database."""
