"""The files of a paper as one text with its macros written out, and the blocks of that text."""
