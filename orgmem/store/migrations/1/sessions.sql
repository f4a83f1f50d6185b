-- Times are seconds since 1970. A name is UTF-8 in a BLOB, so that any two strings stay two sessions.
CREATE TABLE sessions (
    key INTEGER PRIMARY KEY,
    name BLOB NOT NULL UNIQUE,
    created_at REAL NOT NULL,
    used_at REAL NOT NULL,
    use_order INTEGER NOT NULL,  -- clocks tie and go backwards
    head INTEGER,  -- the key of the newest turn
    turns INTEGER NOT NULL DEFAULT 0,
    summarised INTEGER NOT NULL DEFAULT 0,  -- the summary stands for this many turns
    tokens INTEGER NOT NULL DEFAULT 0,  -- of the summary and the turns after it
    summary TEXT NOT NULL DEFAULT '[]',  -- JSON: [turn number, role, sentence], in order
    state TEXT NOT NULL DEFAULT 'null'  -- JSON
);
CREATE INDEX sessions_by_time ON sessions (used_at);
CREATE INDEX sessions_by_use ON sessions (use_order);

-- Turns form a tree, since a rollback deletes none. The `live` ones lead from the first turn to the head.
CREATE TABLE session_turns (
    key INTEGER PRIMARY KEY,
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    parent INTEGER,
    live INTEGER NOT NULL DEFAULT 1,
    number INTEGER NOT NULL,
    role TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    created_at REAL NOT NULL,
    text TEXT NOT NULL
);
CREATE INDEX session_turns_in_order ON session_turns (session, live, number);

-- A row holds the search terms of the turn with the same key, between spaces.
CREATE VIRTUAL TABLE session_terms USING fts5(terms, tokenize = "ascii tokenchars '-./@$:+#_'");
CREATE TRIGGER session_turn_deleted AFTER DELETE ON session_turns BEGIN
    DELETE FROM session_terms WHERE rowid = old.key;
END;

-- From `head` on, the columns are copies of the session's.
CREATE TABLE session_checkpoints (
    session INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    id INTEGER NOT NULL,
    label TEXT,
    automatic INTEGER NOT NULL,
    created_at REAL NOT NULL,
    head INTEGER,
    turns INTEGER NOT NULL,
    summarised INTEGER NOT NULL,
    tokens INTEGER NOT NULL,
    summary TEXT NOT NULL,
    state TEXT NOT NULL,
    PRIMARY KEY (session, id)
);
