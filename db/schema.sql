-- Version 1. The first tables hold facts, which merge as a union. history.c derives the rest from
-- them. Each later version has a file that changes these tables.

-- One process's share of a run: all of it, or one shard. An id starts with the time in UTC, so ids
-- sort in the order in which they began. A run has the id of its first part.
CREATE TABLE parts (
    id TEXT PRIMARY KEY,
    run TEXT NOT NULL,
    mode TEXT NOT NULL,
    night TEXT, -- what the shards of one run have in common
    shard INTEGER NOT NULL,
    shards INTEGER NOT NULL,
    started TEXT NOT NULL,
    finished TEXT,
    status TEXT NOT NULL,
    revision TEXT,
    seed INTEGER NOT NULL,
    engine TEXT NOT NULL,
    lane TEXT NOT NULL,
    machine TEXT NOT NULL,
    cpu TEXT NOT NULL,
    kerf_version TEXT NOT NULL
) WITHOUT ROWID;
CREATE INDEX parts_by_run ON parts (run, shard);
CREATE INDEX parts_by_night ON parts (night) WHERE night IS NOT NULL;
CREATE INDEX nightly_parts ON parts (run) WHERE mode IN ('nightly', 'pull-request');

-- One library on one instruction set and lane in one part, with what it takes to load it again.
CREATE TABLE setups (
    id TEXT PRIMARY KEY,
    part TEXT NOT NULL REFERENCES parts,
    run TEXT NOT NULL, -- the part's, for the indexes
    target TEXT NOT NULL,
    isa TEXT NOT NULL,
    lane TEXT NOT NULL,
    place TEXT NOT NULL, -- the same for setups that are comparable
    plugin TEXT NOT NULL,
    library TEXT NOT NULL,
    contract TEXT NOT NULL,
    version TEXT NOT NULL,
    build TEXT NOT NULL, -- a hash of the version and the user's files
    problem TEXT, -- why it did not run, or stopped early
    cases INTEGER NOT NULL DEFAULT 0,
    worst REAL NOT NULL DEFAULT 0,
    edges INTEGER NOT NULL DEFAULT 0,
    features INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX setups_by_target ON setups (target, run);
CREATE INDEX setups_by_run ON setups (run);
CREATE INDEX setups_by_part ON setups (part);

CREATE TABLE kernel_work (
    setup TEXT NOT NULL REFERENCES setups,
    kernel TEXT NOT NULL,
    op TEXT NOT NULL,
    dtype TEXT NOT NULL,
    cases INTEGER NOT NULL,
    rejected INTEGER NOT NULL,
    skipped INTEGER NOT NULL,
    trivial INTEGER NOT NULL,
    elements INTEGER NOT NULL,
    worst REAL NOT NULL,
    coverage INTEGER, -- of its corpus, if that was reviewed
    PRIMARY KEY (setup, kernel)
) WITHOUT ROWID;

-- The latest review of each kernel's corpus in each place. The lists hold names between spaces.
CREATE TABLE reviews (
    target TEXT NOT NULL,
    kernel TEXT NOT NULL,
    place TEXT NOT NULL,
    setup TEXT NOT NULL REFERENCES setups,
    kept TEXT NOT NULL,
    dropped TEXT NOT NULL,
    PRIMARY KEY (target, kernel, place)
);

-- Each finding with its smallest case, and where that case was made.
CREATE TABLE finding_cases (
    id TEXT PRIMARY KEY,
    setup TEXT NOT NULL REFERENCES setups,
    kernel TEXT NOT NULL,
    op TEXT NOT NULL,
    dtype TEXT NOT NULL,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    side TEXT NOT NULL,
    cause TEXT NOT NULL,
    summary TEXT NOT NULL,
    smallest TEXT NOT NULL,
    needs TEXT NOT NULL,
    ignores TEXT NOT NULL,
    expected TEXT NOT NULL,
    got TEXT NOT NULL,
    bound TEXT NOT NULL,
    ulps TEXT NOT NULL,
    map TEXT NOT NULL,
    report TEXT NOT NULL,
    elements INTEGER NOT NULL,
    case_json TEXT NOT NULL
);
CREATE INDEX findings_by_cause ON finding_cases (cause);

CREATE TABLE repros (
    finding TEXT PRIMARY KEY REFERENCES finding_cases,
    setup TEXT NOT NULL REFERENCES setups, -- that of the case from which it was made
    source TEXT NOT NULL
);

CREATE TABLE observations (
    finding TEXT NOT NULL REFERENCES finding_cases,
    setup TEXT NOT NULL REFERENCES setups,
    outcome TEXT NOT NULL CHECK (outcome IN ('failed', 'flaky', 'passed')),
    hits INTEGER NOT NULL,
    failures INTEGER NOT NULL, -- of its case in fresh processes
    tries INTEGER NOT NULL,
    PRIMARY KEY (finding, setup, outcome)
) WITHOUT ROWID;
CREATE INDEX observations_by_setup ON observations (setup);

-- Findings that proved to be one. Each pair is here both ways round.
CREATE TABLE sames (
    one TEXT NOT NULL REFERENCES finding_cases,
    other TEXT NOT NULL REFERENCES finding_cases,
    PRIMARY KEY (one, other)
) WITHOUT ROWID;

-- What the user accepted. A finding need not be stored to be named here.
CREATE TABLE acceptances (
    part TEXT NOT NULL REFERENCES parts,
    finding TEXT NOT NULL,
    reason TEXT NOT NULL,
    link TEXT,
    PRIMARY KEY (part, finding)
) WITHOUT ROWID;

-- Derived. Every id is in `names`, and only those that are no alias are in the other two.

CREATE TABLE names (id TEXT PRIMARY KEY, finding TEXT NOT NULL) WITHOUT ROWID;
CREATE INDEX names_by_finding ON names (finding);

CREATE TABLE totals (
    finding TEXT PRIMARY KEY,
    first_run TEXT NOT NULL,
    hits INTEGER NOT NULL,
    isa TEXT NOT NULL
) WITHOUT ROWID;

-- A row for each run that decided something about the finding.
CREATE TABLE steps (
    finding TEXT NOT NULL,
    run TEXT NOT NULL,
    state TEXT NOT NULL,
    opened INTEGER NOT NULL, -- 1 if it began to fail in this run, -1 if it ceased to
    last_run TEXT NOT NULL,
    last_good TEXT,
    first_bad TEXT NOT NULL,
    rate REAL,
    PRIMARY KEY (finding, run)
) WITHOUT ROWID;
CREATE INDEX turning_points ON steps (run, state, opened) WHERE opened != 0;
