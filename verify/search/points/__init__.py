"""The search among the points of one formula."""
