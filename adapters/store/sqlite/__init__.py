"""What is special to the store on SQLite."""
