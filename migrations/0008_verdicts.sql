-- The verdict on an analysis's items before its runs are over. The program now works it out, as it does the final one.
ALTER TABLE analyses ADD early_verdict text;
UPDATE analyses SET early_verdict = verdict_of(id) WHERE status <> 'done';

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
    (SELECT to_jsonb(m) FROM mails m WHERE m.submission = s.id) AS mail
FROM submissions s JOIN analyses a ON a.id = s.analysis;

DROP FUNCTION verdict_of;
