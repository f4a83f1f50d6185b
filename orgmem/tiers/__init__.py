"""What surrounds the store: the inbox, working memory, sessions, key-values, forgetting and context."""
