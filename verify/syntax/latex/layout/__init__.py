"""What TeX would see: rows of boxes with their scripts, before any meaning."""
