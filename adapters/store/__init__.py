"""The log, texts and read models in one SQL database."""
