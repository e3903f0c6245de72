-- From version 1 to version 2.

-- Where it ran, and its workspace then, so that its paths can be found in a copy of the project.
ALTER TABLE parts ADD COLUMN folder TEXT NOT NULL DEFAULT '';
ALTER TABLE parts ADD COLUMN workspace TEXT NOT NULL DEFAULT '';

-- Tells apart files that exist side by side and give their target one name. Empty for the first.
ALTER TABLE setups ADD COLUMN file TEXT NOT NULL DEFAULT '';
ALTER TABLE setups ADD COLUMN max_dim INTEGER NOT NULL DEFAULT 0;
-- As in a kerf_library_info, or -1 for some that are not known.
ALTER TABLE setups ADD COLUMN sanitizers INTEGER NOT NULL DEFAULT 0;
UPDATE setups SET sanitizers = -1 WHERE (plugin LIKE '/%' OR library != '') AND id IN (
    SELECT o.setup FROM observations o JOIN finding_cases f ON f.id = o.finding
    WHERE o.outcome != 'passed' AND f.kind = 'sanitizer'
      AND f.subject != 'frees memory that is not allocated');

-- The sweep's ordinary cases, and those among them that the kernel declined.
ALTER TABLE kernel_work ADD COLUMN drawn INTEGER NOT NULL DEFAULT 0;
ALTER TABLE kernel_work ADD COLUMN declined INTEGER NOT NULL DEFAULT 0;

-- What was seen of each finding, in pieces. harness/triage/extent.c reads and writes the items.
CREATE TABLE extents (
    finding TEXT NOT NULL REFERENCES finding_cases,
    setup TEXT NOT NULL REFERENCES setups,
    number INTEGER NOT NULL,
    outline BLOB NOT NULL,
    cases BLOB NOT NULL,
    PRIMARY KEY (finding, setup, number)
);
CREATE INDEX extents_by_setup ON extents (setup);

-- Work that a part should have done and did not. The names are empty for the whole of it.
CREATE TABLE losses (
    part TEXT NOT NULL REFERENCES parts,
    target TEXT NOT NULL,
    kernel TEXT NOT NULL,
    kind TEXT NOT NULL,
    what TEXT NOT NULL,
    excuse TEXT, -- the user's reason why it is meant
    PRIMARY KEY (part, target, kernel, kind)
) WITHOUT ROWID;
CREATE INDEX losses_by_kernel ON losses (target, kernel);

CREATE INDEX acceptances_by_reason ON acceptances (finding, reason, part);
