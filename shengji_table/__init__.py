"""The table in the browser: `python -m shengji_table`."""
