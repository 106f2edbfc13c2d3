"""The compiled parts of collecting: dealing, and choosing the samples and the forks."""
