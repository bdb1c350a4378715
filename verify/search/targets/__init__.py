"""Where the structure of a formula says that a failure may hide."""
