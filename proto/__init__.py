"""The contract of the command API. `make contract` writes it from the pydantic messages."""
