"""Proves identities by the library's lemmas, so that Coq can check them."""
