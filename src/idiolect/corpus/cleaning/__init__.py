"""Removing what an author did not write."""
