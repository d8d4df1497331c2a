-- What a repository's turn to be swept is worked out from. See sweepSchedule.
ALTER TABLE repositories ADD COLUMN listing   TEXT   NOT NULL DEFAULT '';
ALTER TABLE repositories ADD COLUMN active_at BIGINT NOT NULL DEFAULT 0;
ALTER TABLE repositories ADD COLUMN swept_at  BIGINT NOT NULL DEFAULT 0;

-- What the last finished pass on a pull request went by, or NULL where that is not known.
ALTER TABLE subjects ADD COLUMN settled_digest TEXT;
ALTER TABLE subjects ADD COLUMN settled_config TEXT;

-- One row for each run of a repository's Actions that the bot has set out to start.
CREATE TABLE runs (
    installation BIGINT NOT NULL,
    repository   BIGINT NOT NULL,
    number       BIGINT NOT NULL,
    nonce        TEXT NOT NULL,
    -- Days since the epoch, in UTC.
    day          BIGINT NOT NULL,
    PRIMARY KEY (installation, nonce)
);
CREATE INDEX runs_by_day ON runs (installation, day);

-- The first commits of each open pull request, by which a merge finds those that are built on it.
CREATE TABLE lineage (
    installation BIGINT NOT NULL,
    repository   BIGINT NOT NULL,
    number       BIGINT NOT NULL,
    -- Empty for a pull request from an older format, which any merge may concern until it is filed.
    first_commit TEXT NOT NULL,
    PRIMARY KEY (installation, repository, number, first_commit)
);
CREATE INDEX lineage_by_commit ON lineage (installation, repository, first_commit);
INSERT INTO lineage SELECT installation, repository, number, '' FROM subjects WHERE number > 0 AND head <> '';
