-- From version 2 to version 3.

-- The longest axis in a case that would have refused a spoiled answer. NULL if that is not known.
ALTER TABLE kernel_work ADD COLUMN largest INTEGER;

-- For a mismatch, the clauses of a contract under which the kernel would pass.
ALTER TABLE finding_cases ADD COLUMN passes_with TEXT NOT NULL DEFAULT '';
