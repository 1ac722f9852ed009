-- The operator's rules, through which every host's home gets them. There is at most one row.
CREATE TABLE own_rules (
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    version text NOT NULL,
    body bytea NOT NULL
);
