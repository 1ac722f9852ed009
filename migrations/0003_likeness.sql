-- What tells whether two analyses are of similar samples. Like a hash, it stays as long as the analysis does.
CREATE TABLE likeness (
    analysis bigint PRIMARY KEY REFERENCES analyses ON DELETE CASCADE,
    sha256 text NOT NULL,
    kind text NOT NULL,
    size bigint NOT NULL,
    tlsh text,
    -- Null where they would not tell samples apart.
    imports text,
    behaviour text
);
CREATE INDEX likeness_size ON likeness (kind, size) WHERE tlsh IS NOT NULL;
CREATE INDEX likeness_imports ON likeness (imports) WHERE imports IS NOT NULL;
CREATE INDEX likeness_behaviour ON likeness (behaviour) WHERE behaviour IS NOT NULL;

-- Written when a batch finishes. They are numbered from 1, the largest first.
CREATE TABLE batch_groups (
    batch bigint NOT NULL REFERENCES batches ON DELETE CASCADE,
    number integer NOT NULL,
    alike_in text[] NOT NULL,
    submissions bigint[] NOT NULL,
    PRIMARY KEY (batch, number)
);
