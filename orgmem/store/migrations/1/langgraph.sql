-- The items of OrgmemStore. LangGraph's own saver adds the tables `checkpoints` and `writes` when it is first used.
CREATE TABLE langgraph_items (
    namespace TEXT NOT NULL, -- a JSON array in ASCII, so that no label can run into the next
    key TEXT NOT NULL, -- a JSON string
    value TEXT NOT NULL, -- a JSON object
    searched TEXT NOT NULL, -- JSON: null for every field, else a list of paths
    created_at REAL NOT NULL, -- seconds since 1970, as are the other times
    updated_at REAL NOT NULL,
    ttl_seconds REAL,
    expires_at REAL,
    PRIMARY KEY (namespace, key)
);
CREATE INDEX langgraph_items_by_expiry ON langgraph_items (expires_at) WHERE expires_at IS NOT NULL;
