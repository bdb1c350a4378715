"""Claims of Peter Harremoës, "Extendable MDL" (arXiv:1301.6465)."""
