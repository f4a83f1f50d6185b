CREATE TABLE inbox_items (
    position INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    identity TEXT NOT NULL UNIQUE,  -- a hash of what makes two offers one item
    text TEXT NOT NULL,
    origin TEXT NOT NULL,  -- a JSON object of strings
    created_at REAL NOT NULL,  -- seconds since 1970
    seen INTEGER NOT NULL DEFAULT 1,
    proposals TEXT NOT NULL DEFAULT '[]',  -- JSON, as tiers/promotion.py describes
    proposed_by TEXT NOT NULL DEFAULT '',
    error TEXT NOT NULL DEFAULT ''  -- why the last extraction failed
);

-- Failures whose item a person rejected. The hook does not offer them again.
CREATE TABLE inbox_rejections (
    fingerprint TEXT PRIMARY KEY,
    rejected_at REAL NOT NULL
) WITHOUT ROWID;
