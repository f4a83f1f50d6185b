-- Valid replies of the user's language model, by a digest of the endpoint and the request. Any row may be dropped.
CREATE TABLE model_replies (
    digest TEXT PRIMARY KEY,
    model TEXT NOT NULL,
    reply TEXT NOT NULL,
    created_at REAL NOT NULL -- seconds since 1970
);
CREATE INDEX model_replies_by_age ON model_replies (created_at);
