-- Names are UTF-8 in BLOBs, since they may hold NUL or lone surrogates. Times are seconds since 1970.
CREATE TABLE key_values (
  namespace BLOB NOT NULL,
  key BLOB NOT NULL,
  created_at REAL NOT NULL,
  updated_at REAL NOT NULL,
  expires_at REAL,
  value TEXT NOT NULL, -- JSON
  PRIMARY KEY (namespace, key)
);
CREATE INDEX key_values_by_expiry ON key_values (expires_at) WHERE expires_at IS NOT NULL;
