"""What rows of boxes mean, by the conventions of mathematics."""
