"""Searches on the solutions of the equations among the hypotheses, which drawn points would miss."""
