"""Binders inside binders: the inner one is rewritten, so that methods for one variable finish the job."""
