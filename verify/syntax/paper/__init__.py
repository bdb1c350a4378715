"""Papers: from a LaTeX or Markdown file to typed claims, each with what was not understood."""
