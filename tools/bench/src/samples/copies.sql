-- Copies the first analysis until there are :count. Each copy has hashes, a name and a domain of its own. One in
-- ten keeps the original's findings and verdict, one in two hundred has a shared domain, and the rest are clean.
INSERT INTO analyses (sha256, size, request, request_key, forced, status, finished, revision, machine_verdict, verdict, score, digest)
SELECT encode(sha256(n::text::bytea), 'hex'), size, request, n, false, status, finished, revision, v, v, score, digest
FROM analyses, generate_series(2, :count) n, LATERAL (SELECT CASE n % 10 WHEN 0 THEN verdict ELSE 'clean' END) c (v)
WHERE id = 1 ORDER BY n;

INSERT INTO submissions (analysis, owner, name, priority, status, keep, keep_if_clean)
SELECT a.id, owner, 'sample' || a.id, priority, s.status, 1, 1 FROM submissions s, analyses a WHERE s.id = 1 AND a.id > 1 ORDER BY a.id;

INSERT INTO reports SELECT a.id, r.revision, created, body, brief FROM reports r, analyses a WHERE a.id > 1;

INSERT INTO terms
SELECT value, a.id, kind FROM terms, analyses a WHERE a.id % 10 = 0 AND kind NOT IN ('sample', 'name')
UNION ALL
SELECT value, id, kind FROM analyses, LATERAL (VALUES
    (sha256, 'sample'), (md5(sha256), 'sample'), (left(sha256, 40), 'sample'), ('sample' || id, 'name'),
    ('shell', 'type'), (id || '.test', 'domain'), ('shared' || id % 200 || '.test', 'domain')
) t (value, kind) WHERE id > 1
ON CONFLICT DO NOTHING;

WITH rare AS (INSERT INTO actors (kind, name, role) VALUES ('token', 'rare', 'submit') RETURNING id)
UPDATE submissions SET owner = (TABLE rare) WHERE id = 2;

VACUUM ANALYZE;
CHECKPOINT;
