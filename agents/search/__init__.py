"""Looking ahead on guessed hands: the `search` player, its judges, and advice on whole moves."""
