"""A claim in general: for any family, measure and size. The cases that are tested are instances of it."""
