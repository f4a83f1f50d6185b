"""A team's memory, kept as YAML files in its git repository."""

__version__ = "0.1.0"
