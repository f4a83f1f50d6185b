"""A record over time: its history, going back, and merging two versions."""
