"""The reports on a paper: its lines in the terminal, its page, and the files that a reviewer goes on with."""
