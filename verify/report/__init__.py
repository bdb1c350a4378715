"""Results as JSON, HTML, Markdown, JUnit and plain text."""
