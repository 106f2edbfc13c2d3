"""Model files, their migrations, and running the built-in architectures without PyTorch."""
