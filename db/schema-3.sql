-- From version 2 to version 3.

-- The longest axis in a case that would have refused a spoiled answer. NULL if that is not known.
ALTER TABLE kernel_work ADD COLUMN largest INTEGER;

-- The largest relative error of a long sum that passed, beyond its last rounding.
ALTER TABLE kernel_work ADD COLUMN long_sum_error REAL NOT NULL DEFAULT 0;

-- For a mismatch, the clauses of a contract under which the kernel would pass.
ALTER TABLE finding_cases ADD COLUMN passes_with TEXT NOT NULL DEFAULT '';
