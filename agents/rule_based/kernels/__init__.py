"""The compiled players. Each reads only a view: the table and its own seat."""
