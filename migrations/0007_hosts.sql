-- Null for a worker of a release that did not report it.
ALTER TABLE workers ADD COLUMN accelerator text;

-- Multipart uploads to S3 that are under way. S3 keeps, and charges for, the parts of one that is never ended.
CREATE TABLE uploads (
    id text PRIMARY KEY,
    sha256 text NOT NULL,
    expires timestamptz NOT NULL
);
