"""The review branch, which carries records out of throw-away checkouts."""
