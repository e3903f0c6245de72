-- Version 1. Tables hold facts, and rows of history are only added. The three views are the
-- interface; docs/database.md describes them.

-- An id starts with the time in UTC, so ids sort in the order in which runs began.
CREATE TABLE run_log (
    id TEXT PRIMARY KEY,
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
);

-- One library on one instruction set in one run, with what it takes to load it again.
CREATE TABLE setups (
    id TEXT PRIMARY KEY,
    run TEXT NOT NULL REFERENCES run_log,
    target TEXT NOT NULL,
    isa TEXT NOT NULL,
    lane TEXT NOT NULL,
    plugin TEXT NOT NULL,
    library TEXT NOT NULL,
    contract TEXT NOT NULL,
    version TEXT NOT NULL,
    problem TEXT -- why it did not run, or stopped early
);
CREATE INDEX setups_by_target ON setups (target, run);
CREATE INDEX setups_by_run ON setups (run);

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
    PRIMARY KEY (setup, kernel)
) WITHOUT ROWID;

-- Each finding with the smallest case that is known for it, and where that case was made.
CREATE TABLE finding_cases (
    id TEXT PRIMARY KEY,
    setup TEXT NOT NULL REFERENCES setups,
    kernel TEXT NOT NULL,
    op TEXT NOT NULL,
    dtype TEXT NOT NULL,
    kind TEXT NOT NULL,
    subject TEXT NOT NULL,
    side TEXT NOT NULL,
    summary TEXT NOT NULL,
    smallest TEXT NOT NULL,
    needs TEXT NOT NULL,
    ignores TEXT NOT NULL,
    expected TEXT NOT NULL,
    got TEXT NOT NULL,
    bound TEXT NOT NULL,
    report TEXT NOT NULL,
    elements INTEGER NOT NULL,
    case_json TEXT NOT NULL
);

CREATE TABLE observations (
    finding TEXT NOT NULL REFERENCES finding_cases,
    run TEXT NOT NULL REFERENCES run_log,
    machine TEXT NOT NULL,
    setup TEXT NOT NULL REFERENCES setups,
    outcome TEXT NOT NULL CHECK (outcome IN ('failed', 'flaky', 'passed')),
    hits INTEGER NOT NULL
);
CREATE INDEX observations_by_finding ON observations (finding, run, outcome);

-- What the user's file accepted in a run. A finding need not be stored to be named here.
CREATE TABLE acceptances (
    finding TEXT NOT NULL,
    run TEXT NOT NULL REFERENCES run_log,
    reason TEXT NOT NULL,
    PRIMARY KEY (finding, run)
) WITHOUT ROWID;

CREATE VIEW kernel_stats AS
SELECT s.run, s.target, w.kernel, w.op, w.cases, w.rejected, w.elements, s.isa, s.lane,
       w.dtype, w.trivial, w.skipped, s.version AS library_version
FROM kernel_work w JOIN setups s ON s.id = w.setup;

CREATE VIEW runs AS
SELECT r.id, r.started, r.finished, r.status, r.revision, r.seed,
       (SELECT coalesce(sum(cases), 0) FROM kernel_stats WHERE run = r.id) AS cases,
       r.engine, r.lane, r.machine, r.cpu, r.kerf_version
FROM run_log r;

CREATE VIEW findings AS
WITH history AS (
    SELECT finding,
           min(run) FILTER (WHERE outcome != 'passed') AS first_run,
           max(run) FILTER (WHERE outcome != 'passed') AS last_run,
           max(run) FILTER (WHERE outcome = 'failed') AS last_steady,
           max(run) AS last_tried,
           sum(hits) AS hits
    FROM observations GROUP BY finding
)
SELECT f.id, s.target, f.kernel, f.op, f.dtype, f.kind, s.lane,
       CASE
           WHEN h.last_tried < (SELECT max(run) FROM setups WHERE target = s.target) THEN 'not-run'
           -- One pass says nothing of a fault that shows only sometimes.
           WHEN h.last_steady IS NOT h.last_run THEN 'flaky'
           WHEN h.last_run < h.last_tried THEN 'fixed'
           WHEN h.first_run = h.last_run THEN 'new'
           WHEN (SELECT outcome FROM observations WHERE finding = f.id AND run < h.last_run
                 ORDER BY run DESC, outcome LIMIT 1) = 'passed' THEN 'regressed'
           ELSE 'still-failing'
       END AS state,
       f.summary, f.elements, f.case_json, h.first_run, h.last_run, h.hits,
       (SELECT group_concat(isa) FROM (
            SELECT DISTINCT seen.isa FROM observations o JOIN setups seen ON seen.id = o.setup
            WHERE o.finding = f.id AND o.outcome != 'passed' ORDER BY seen.isa)) AS isa,
       a.reason IS NOT NULL AS accepted,
       f.smallest, f.needs, f.ignores, f.expected, f.got, f.bound, f.report,
       s.version AS library_version, r.cpu, a.reason AS accepted_because
FROM finding_cases f
JOIN history h ON h.finding = f.id
JOIN setups s ON s.id = f.setup
JOIN run_log r ON r.id = s.run
LEFT JOIN acceptances a ON a.finding = f.id AND a.run = h.last_tried;
