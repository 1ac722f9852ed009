-- The protocols without credentials submit under these names.
INSERT INTO actors (kind, name, role) VALUES ('local', 'icap', 'submit'), ('local', 'milter', 'submit'), ('local', 'peekaboo', 'submit');

-- While every guest is busy, an analysis that someone waits for is tried without one, until it turns out to need one.
ALTER TABLE analyses ADD COLUMN is_awaited boolean NOT NULL DEFAULT false, ADD COLUMN needs_guest boolean NOT NULL DEFAULT false;
CREATE INDEX analyses_untried ON analyses (id) WHERE status = 'queued' AND is_awaited AND NOT needs_guest;

-- Runs that another analysis may take over, under the hash of all that the guest was given.
CREATE TABLE runs (
    key text NOT NULL,
    analysis bigint NOT NULL REFERENCES analyses ON DELETE CASCADE,
    run jsonb NOT NULL,
    PRIMARY KEY (key, analysis)
);
CREATE INDEX runs_analysis ON runs (analysis);

-- What a gateway knows of a submission, and what it was told.
CREATE TABLE mails (
    submission bigint PRIMARY KEY REFERENCES submissions ON DELETE CASCADE,
    -- The same on every attempt to deliver it.
    identity text NOT NULL,
    message_id text,
    sender text,
    recipients text[] NOT NULL DEFAULT '{}',
    -- The last answer.
    action text,
    delivered boolean NOT NULL DEFAULT false,
    -- The worst verdict that the gateway or the webhooks have heard.
    told text
);
CREATE INDEX mails_identity ON mails (identity);
CREATE INDEX mails_message ON mails (message_id);
CREATE INDEX mails_recipients ON mails USING gin (recipients);

-- Names go when only the verdict is kept.
CREATE FUNCTION forget_envelope() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    UPDATE mails SET message_id = NULL, sender = NULL, recipients = '{}' WHERE submission = NEW.id;
    RETURN NULL;
END $$;
CREATE TRIGGER only_verdict_kept AFTER UPDATE OF keep ON submissions
    FOR EACH ROW WHEN (NEW.keep = 0) EXECUTE FUNCTION forget_envelope();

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
        (SELECT v FROM verdict_of(a.id) v WHERE v IN ('suspicious', 'malicious'))
    ) END AS early_verdict,
    (SELECT created FROM submissions WHERE analysis = a.id ORDER BY id LIMIT 1) AS first_submitted,
    (SELECT to_jsonb(m) FROM mails m WHERE m.submission = s.id) AS mail
FROM submissions s JOIN analyses a ON a.id = s.analysis;
