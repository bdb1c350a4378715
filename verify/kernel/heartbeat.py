"""Counts the cases judged in this process. A claim hangs when the count stands still."""

count = 0
