"""Worker processes, so that a crash or a hang costs one claim only."""
