"""What the merge driver tells the shell line that git runs it from."""

MARKERS_WRITTEN = 3
"""The merge driver's exit code for a conflict. A crash exits 1, and has to be told apart from it."""
