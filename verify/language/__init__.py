"""Typed claims: text is parsed against a whitelist and interpreted into the graph. It is never executed."""
