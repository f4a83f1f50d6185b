"""The routes under /api, by subject. Each parses, calls `Memory` and renders."""
