"""False versions of a claim, which show that its test can fail."""
