"""Proves linear claims about entropies from Shannon's inequalities, for every alphabet."""
