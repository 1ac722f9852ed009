-- `standing` is the verdict on an item with its members, under overrides and convictions. `was_opened` says that it ran
-- or was unlocked, and `witnessed` has the titles of what only that could show. `name` goes with the report.
ALTER TABLE items ADD name text, ADD standing text, ADD was_opened boolean NOT NULL DEFAULT false, ADD witnessed text[];

-- `way` is a hash of the options and extra files. `rulings` lists what decided the verdict besides the report.
-- The service indexes each older analysis again from its report.
ALTER TABLE analyses ADD way text, ADD rulings jsonb NOT NULL DEFAULT '[]', ADD is_indexed boolean NOT NULL DEFAULT false;
ALTER TABLE analyses ALTER is_indexed SET DEFAULT true;
UPDATE analyses SET way = md5((request - 'sample')::text), is_indexed = status <> 'done';
CREATE INDEX analyses_unindexed ON analyses (id) WHERE NOT is_indexed;

-- What running or unlocking a file has shown. Like an override, it outlives its analysis.
CREATE TABLE convictions (
    sha256 text NOT NULL,
    analysis bigint NOT NULL,
    submission bigint,
    verdict text NOT NULL CHECK (verdict IN ('suspicious', 'malicious')),
    reasons text[] NOT NULL,
    way text,
    rules text,
    PRIMARY KEY (sha256, analysis)
);
CREATE INDEX convictions_analysis ON convictions (analysis);

-- An analyst's word on whether an indicator of a file is actionable. It outlives the report, so it names the indicator by
-- the hash of its kind and value.
CREATE TABLE marks (
    sha256 text NOT NULL,
    indicator text NOT NULL,
    actionable boolean NOT NULL,
    analyst text NOT NULL,
    PRIMARY KEY (sha256, indicator)
);

-- The item that a hash belongs to.
ALTER TABLE terms ADD item integer;

CREATE INDEX submissions_created ON submissions (created);

-- What finds a mail's envelope: `sender` or `recipient`, and then an address, its host or a domain that holds the host.
CREATE FUNCTION envelope_keys(sender text, recipients text[]) RETURNS text[] LANGUAGE sql IMMUTABLE AS $$
    SELECT array_agg(DISTINCT side || ' ' || key)
    FROM (SELECT 'sender', lower(sender) UNION ALL SELECT 'recipient', unnest(recipients)) names (side, address),
        LATERAL (SELECT string_to_array(split_part(address, '@', 2), '.')) host (labels),
        LATERAL (
            SELECT address
            UNION ALL SELECT array_to_string(labels[first:], '.') FROM generate_series(1, cardinality(labels) - 1) first
        ) keys (key)
    WHERE key IS NOT NULL
$$;
CREATE INDEX mails_envelope ON mails USING gin (envelope_keys(sender, recipients));
DROP INDEX mails_recipients;

-- The confirmation that a session's next page shows.
ALTER TABLE sessions ADD notice text;

CREATE OR REPLACE VIEW summaries AS
SELECT s.id, s.analysis, s.owner, s.status, s.name, s.batch, s.path, s.priority, s.pinned, s.created AS submitted,
    least(s.keep, a.kept) AS kept, a.sha256, a.size, a.revision,
    (SELECT name FROM actors WHERE id = s.owner) AS source,
    CASE WHEN s.status = 'done' THEN a.verdict END AS verdict,
    CASE WHEN s.status = 'done' THEN a.machine_verdict END AS machine_verdict,
    CASE WHEN s.status = 'done' THEN a.score END AS score,
    CASE WHEN s.status = 'done' THEN a.finished END AS finished,
    CASE WHEN s.status <> 'cancelled' THEN a.digest ELSE '{}' END AS digest,
    (SELECT to_jsonb(o) FROM overrides o WHERE o.sha256 = a.sha256) AS override,
    -- Before the runs are over, only an override or something found counts.
    CASE WHEN s.status <> 'done' THEN coalesce(
        (SELECT verdict FROM overrides o WHERE o.sha256 = a.sha256),
        (SELECT v FROM coalesce(a.verdict, a.early_verdict) v WHERE v IN ('suspicious', 'malicious'))
    ) END AS early_verdict,
    (SELECT created FROM submissions WHERE analysis = a.id ORDER BY id LIMIT 1) AS first_submitted,
    (SELECT to_jsonb(m) FROM mails m WHERE m.submission = s.id) AS mail,
    a.rulings
FROM submissions s JOIN analyses a ON a.id = s.analysis;
