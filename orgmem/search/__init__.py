"""Everything derived from the files: catalog, keyword and vector indexes, ranking, links."""
