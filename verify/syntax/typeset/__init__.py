"""Statements as MathML, for the report. Every name is escaped, so the markup is safe to put in a page."""
