"""Claims, and how they are judged: sampling, search, shrinking, verdicts and the runner."""
