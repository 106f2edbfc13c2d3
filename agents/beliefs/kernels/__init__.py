"""The compiled step from odds to expected cards."""
