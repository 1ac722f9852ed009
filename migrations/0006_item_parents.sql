-- What holds an item. It may be missing where that is the submitted file.
ALTER TABLE items ADD parent integer;

-- Only an analysis of three items can have one within a member.
UPDATE items i SET parent = (item->>'parent')::integer
FROM analyses a JOIN reports r ON r.analysis = a.id AND r.revision = a.revision, json_array_elements(r.body->'items') item
WHERE a.id IN (SELECT analysis FROM items WHERE id = 2) AND i.analysis = a.id AND i.id = (item->>'id')::integer;

-- The worst item decides. An override stands for its file and for all within it, but for what is also found outside.
CREATE OR REPLACE FUNCTION verdict_of(bigint) RETURNS text LANGUAGE sql STABLE AS $$
    WITH RECURSIVE own AS (
        SELECT i.id, i.parent, i.sha256, coalesce(o.verdict, i.verdict) AS verdict, o.verdict IS NOT NULL AS is_overridden
        FROM items i LEFT JOIN overrides o USING (sha256) WHERE i.analysis = $1
    ), covered AS (
        SELECT id FROM own WHERE parent IN (SELECT id FROM own WHERE is_overridden)
        UNION SELECT own.id FROM own JOIN covered ON own.parent = covered.id
    )
    -- By hash, since of several copies only the first is run.
    SELECT verdict FROM own WHERE sha256 IN (SELECT sha256 FROM own WHERE id NOT IN (SELECT id FROM covered))
    ORDER BY id = 0 AND is_overridden DESC,
        array_position(ARRAY['malicious', 'suspicious', 'inconclusive', 'clean'], verdict)
    LIMIT 1
$$;

UPDATE analyses SET verdict = verdict_of(id)
WHERE status = 'done' AND id IN (SELECT analysis FROM items JOIN overrides USING (sha256));
