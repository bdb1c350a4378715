"""What was accepted of each claim, and how a later run compares with it."""
