"""Looking ahead on guessed hands: the `search` player, its rollouts, and advice on whole moves."""
