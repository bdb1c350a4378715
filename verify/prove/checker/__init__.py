"""Proof certificates, and the exact checker that replays them. It is trusted, and imports no search."""
