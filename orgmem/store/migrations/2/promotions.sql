-- The latest promotions from the inbox, so that each can be undone.
CREATE TABLE promotions (
  position INTEGER PRIMARY KEY,
  item TEXT NOT NULL, -- the item's id
  project TEXT NOT NULL, -- the work tree that was written to
  row TEXT NOT NULL, -- the item as it was, as a JSON object of its columns
  files TEXT NOT NULL -- a JSON list of each file's path, its text before or null, and its version after or null
);
