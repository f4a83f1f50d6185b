"""Importing Markdown: decision records, postmortems, runbooks, agents' rule files and any other page."""
