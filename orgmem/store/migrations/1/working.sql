-- Times are seconds since 1970.
CREATE TABLE working_entries (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    group_name TEXT NOT NULL,
    text TEXT NOT NULL,
    confidence REAL NOT NULL,
    created_at REAL NOT NULL,
    expires_at REAL NOT NULL
);
CREATE INDEX working_entries_by_group ON working_entries (group_name, position);
CREATE INDEX working_entries_by_expiry ON working_entries (expires_at);
