"""Certified roots."""
