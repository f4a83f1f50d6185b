"""Bringing records in from other files."""
