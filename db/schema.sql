-- Version 1. The first tables hold facts, which merge as a union. history.c derives the rest from
-- them. The views are the interface; docs/database.md describes them.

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

CREATE VIEW history AS
SELECT h.finding, h.run, h.state, r.started, r.revision
FROM steps h JOIN parts r ON r.id = h.run;

CREATE VIEW kernel_stats AS
SELECT s.run, s.target, w.kernel, w.op, w.cases, w.rejected, w.elements, s.isa, s.lane,
       w.dtype, w.trivial, w.skipped, s.version AS library_version, w.worst, w.coverage
FROM kernel_work w JOIN setups s ON s.id = w.setup;

CREATE VIEW libraries AS
SELECT s.run, s.target, s.isa, s.lane, s.version, s.cases, s.worst, s.edges, s.features, s.problem,
       p.shard, p.machine, p.cpu
FROM setups s JOIN parts p ON p.id = s.part;

CREATE VIEW runs AS
SELECT id, started, finished, iif(status = 'finished' AND missing_shards IS NOT NULL, 'incomplete',
                                  status) AS status,
       revision, seed, cases, engine, lane, machine, cpu, kerf_version, mode, night, shards,
       missing_shards
FROM (
    SELECT r.id, r.started, r.revision, r.seed, r.engine, r.lane, r.machine, r.cpu, r.kerf_version,
           r.mode, r.night, r.shards,
           (SELECT iif(count(finished) = count(*), max(finished), NULL) FROM parts
            WHERE run = r.id) AS finished,
           -- The worst of its shards. One that ran again counts by its last try.
           (SELECT status FROM parts p WHERE run = r.id
            AND id = (SELECT max(id) FROM parts WHERE run = p.run AND shard = p.shard)
            ORDER BY instr('running interrupted incomplete finished', status) LIMIT 1) AS status,
           (SELECT coalesce(sum(cases), 0) FROM setups WHERE run = r.id) AS cases,
           (WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < r.shards)
            SELECT group_concat(i) FROM n
            WHERE NOT EXISTS (SELECT 1 FROM parts WHERE run = r.id AND shard = i)) AS missing_shards
    FROM parts r WHERE r.id = r.run
);

-- Each finding as it stood after each run, `as_of`. A run is meant to try the findings of its
-- targets, and a nightly one all findings.
CREATE VIEW findings_by_run AS
SELECT f.id, s.target, f.kernel, f.op, f.dtype, f.kind, s.lane,
       CASE WHEN h.run = r.id THEN h.state
            WHEN EXISTS (SELECT 1 FROM setups WHERE target = s.target AND run > h.run AND run <= r.id)
              OR EXISTS (SELECT 1 FROM parts WHERE mode IN ('nightly', 'pull-request')
                         AND run > h.run AND run <= r.id) THEN 'not-run'
            ELSE h.state END AS state,
       f.summary, f.elements, f.case_json, t.first_run, h.last_run, t.hits, t.isa,
       a.reason IS NOT NULL AS accepted,
       f.smallest, f.needs, f.ignores, f.expected, f.got, f.bound, f.ulps, f.map, f.report,
       s.version AS library_version, made.cpu, made.kerf_version,
       a.reason AS accepted_because, a.link AS accepted_link,
       h.state AS last_state, h.rate, h.last_good, h.first_bad,
       (SELECT revision FROM parts WHERE id = h.last_good) AS last_good_revision,
       (SELECT revision FROM parts WHERE id = h.first_bad) AS first_bad_revision,
       f.cause,
       (SELECT group_concat(id) FROM names WHERE finding = f.id AND id != f.id) AS aliases,
       (SELECT source FROM repros WHERE finding = f.id AND setup = f.setup) AS repro,
       r.id AS as_of
FROM parts r
CROSS JOIN totals t
CROSS JOIN steps h ON h.finding = t.finding
 AND h.run = (SELECT max(run) FROM steps WHERE finding = t.finding AND run <= r.id)
CROSS JOIN finding_cases f ON f.id = t.finding
CROSS JOIN setups s ON s.id = f.setup
CROSS JOIN parts made ON made.id = s.part
LEFT JOIN acceptances a ON (a.part, a.finding) = (
    SELECT part, n.id FROM parts p CROSS JOIN names n CROSS JOIN acceptances given
    WHERE p.run = h.run AND n.finding = f.id AND (given.part, given.finding) = (p.id, n.id))
WHERE r.id = r.run;

CREATE VIEW findings AS
SELECT * FROM findings_by_run WHERE as_of = (SELECT max(run) FROM parts);
