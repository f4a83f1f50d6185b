"""A record over time: its history, going back, and merging two versions."""

MARKERS_WRITTEN = 3
"""The merge driver's exit code for a conflict. A crash exits 1, and has to be told apart from it."""
