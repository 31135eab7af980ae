"""Replays certificates. Small, trusted, and searches for nothing."""
