-- What the memory did for this user, by day: `answers` to failures, and `lessons` and `commits` given to agents.
CREATE TABLE help_given (
  day INTEGER NOT NULL, -- since 1970, in UTC
  kind TEXT NOT NULL,
  count INTEGER NOT NULL,
  PRIMARY KEY (day, kind)
) WITHOUT ROWID;
-- The warnings that were shown. One that is repeated before the next commit is still one.
CREATE TABLE warnings (
  head TEXT NOT NULL, -- the commit that the change was made on, or '' if the change was committed already
  path TEXT NOT NULL,
  kind TEXT NOT NULL, -- `undo` or `guard`
  subject TEXT NOT NULL, -- the commit that is undone, or the id of the guard's record
  shown_at REAL NOT NULL, -- seconds since 1970
  was_heeded INTEGER, -- whether the next commit was without the change, or NULL until there is one
  PRIMARY KEY (head, path, kind, subject)
) WITHOUT ROWID;
