-- What this user has asked. A higher id was asked later. Times are seconds since 1970.
CREATE TABLE past_queries (
  id INTEGER PRIMARY KEY,
  folded TEXT NOT NULL UNIQUE, -- the form in which two questions are the same
  text TEXT NOT NULL,
  count INTEGER NOT NULL,
  total_found INTEGER, -- at the last asking, or NULL while only filters may be why nothing was found
  asked_at REAL NOT NULL
);

-- How often this user has opened a record, or had it among the first results.
CREATE TABLE record_uses (
  record TEXT PRIMARY KEY,
  count INTEGER NOT NULL,
  used_at REAL NOT NULL
) WITHOUT ROWID;
