"""Past fixes and reverts, read from git into the cache, and the changes that undo them."""
