"""The command line: parse, call `Memory`, render."""
