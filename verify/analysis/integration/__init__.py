"""Where a function of one variable is singular, whether its integral converges, and to what."""
