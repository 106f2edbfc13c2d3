"""A match at the table: who plays it, and what each seat is shown."""
