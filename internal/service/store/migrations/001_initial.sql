-- Every statement runs on both SQLite and Postgres. Times are Unix milliseconds.

CREATE TABLE testplan (
    version    BIGINT NOT NULL,
    created_at BIGINT,
    swept_at   BIGINT NOT NULL DEFAULT 0,
    pinged_at  BIGINT
);
INSERT INTO testplan (version) VALUES (0);

CREATE TABLE installations (
    installation BIGINT PRIMARY KEY,
    -- A repository first seen now has been served since this time at the earliest.
    served_since BIGINT NOT NULL,
    first_seen   BIGINT NOT NULL,
    listed       BOOLEAN NOT NULL DEFAULT FALSE,
    suspended    BOOLEAN NOT NULL DEFAULT FALSE,
    paused_until BIGINT NOT NULL DEFAULT 0
);

CREATE TABLE repositories (
    installation   BIGINT NOT NULL,
    repository     BIGINT NOT NULL,
    owner          TEXT NOT NULL,
    name           TEXT NOT NULL,
    archived       BOOLEAN NOT NULL DEFAULT FALSE,
    served_since   BIGINT NOT NULL,
    first_seen     BIGINT NOT NULL,
    -- What the last sweep saw.
    comments_read  BIGINT NOT NULL DEFAULT 0,
    default_tip    TEXT NOT NULL DEFAULT '',
    config_version TEXT NOT NULL DEFAULT '',
    side_tip       TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (installation, repository)
);

-- One row for each thing that can be due a pass. See Subject.
CREATE TABLE subjects (
    installation BIGINT NOT NULL,
    repository   BIGINT NOT NULL,
    number       BIGINT NOT NULL,
    merge_group  TEXT NOT NULL,

    wanted       BIGINT NOT NULL DEFAULT 0,
    done         BIGINT NOT NULL DEFAULT 0,
    wanted_at    BIGINT NOT NULL DEFAULT 0,
    due_at       BIGINT NOT NULL DEFAULT 0,
    priority     BIGINT NOT NULL DEFAULT 0,
    delivery     TEXT NOT NULL DEFAULT '',

    -- The River job that may work on the row, or 0. Its id is the lease's fencing token.
    job          BIGINT NOT NULL DEFAULT 0,
    running      BOOLEAN NOT NULL DEFAULT FALSE,
    -- The pass is waiting for a model, and takes none of its installation's turns.
    aside        BOOLEAN NOT NULL DEFAULT FALSE,
    expires_at   BIGINT NOT NULL DEFAULT 0,
    failures     BIGINT NOT NULL DEFAULT 0,
    revisit      BOOLEAN NOT NULL DEFAULT FALSE,
    finished_at  BIGINT NOT NULL DEFAULT 0,

    -- A pull request's base branch, or a merge group's own.
    ref          TEXT NOT NULL DEFAULT '',
    opened_at    BIGINT NOT NULL DEFAULT 0,
    pushed       BOOLEAN NOT NULL DEFAULT FALSE,
    seen_head    TEXT NOT NULL DEFAULT '',
    seen_version TEXT NOT NULL DEFAULT '',

    head         TEXT NOT NULL DEFAULT '',
    record       BYTEA,
    PRIMARY KEY (installation, repository, number, merge_group)
);
CREATE INDEX subjects_pending ON subjects (installation, priority, due_at) WHERE wanted > done;
CREATE INDEX subjects_by_head ON subjects (installation, repository, head);

CREATE TABLE commands (
    installation BIGINT NOT NULL,
    repository   BIGINT NOT NULL,
    number       BIGINT NOT NULL,
    key          TEXT NOT NULL,
    comment      BIGINT NOT NULL,
    author       TEXT NOT NULL,
    body         BYTEA,
    written_at   BIGINT NOT NULL,
    done         BOOLEAN NOT NULL DEFAULT FALSE,
    PRIMARY KEY (installation, repository, number, key)
);

CREATE TABLE deliveries (
    installation BIGINT NOT NULL,
    id           TEXT NOT NULL,
    received_at  BIGINT NOT NULL,
    PRIMARY KEY (installation, id)
);

CREATE TABLE spend (
    installation BIGINT NOT NULL,
    repository   BIGINT NOT NULL,
    number       BIGINT NOT NULL,
    -- Days since the epoch, in UTC.
    day          BIGINT NOT NULL,
    outsider     BOOLEAN NOT NULL,
    tokens       BIGINT NOT NULL,
    PRIMARY KEY (installation, repository, number, day, outsider)
);
CREATE INDEX spend_by_day ON spend (installation, day);

CREATE TABLE replies (
    installation BIGINT NOT NULL,
    repository   BIGINT NOT NULL,
    key          TEXT NOT NULL,
    stored_at    BIGINT NOT NULL,
    reply        BYTEA,
    PRIMARY KEY (installation, repository, key)
);
