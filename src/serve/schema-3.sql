-- When a server last saw to the clocks. If it then stopped, every running exam is paused from that time.
ALTER TABLE class ADD COLUMN clocks_kept TEXT;

-- A `Sitting`, from when an exam's clock starts.
ALTER TABLE seats ADD COLUMN sitting TEXT;
-- The mark from the last preview of a regrade, and the digest of the lab that gave it.
ALTER TABLE seats ADD COLUMN proposed TEXT;
ALTER TABLE seats ADD COLUMN proposed_with TEXT;

CREATE TABLE exams (
  assignment TEXT PRIMARY KEY,
  -- For everyone.
  extra_minutes INTEGER NOT NULL DEFAULT 0,
  is_released INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE extra_time (
  assignment TEXT NOT NULL,
  learner INTEGER NOT NULL REFERENCES learners ON DELETE CASCADE,
  minutes INTEGER NOT NULL,
  PRIMARY KEY (assignment, learner)
) STRICT;

CREATE TABLE overrides (
  seat INTEGER NOT NULL REFERENCES seats ON DELETE CASCADE,
  -- A step's id, or empty for the whole mark.
  step TEXT NOT NULL,
  score INTEGER NOT NULL,
  reason TEXT NOT NULL,
  PRIMARY KEY (seat, step)
) STRICT;

-- Rows are only ever added. They name the learner, and so outlast one who is removed.
CREATE TABLE log (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  time TEXT NOT NULL,
  origin TEXT NOT NULL,
  assignment TEXT NOT NULL,
  learner TEXT,
  change TEXT NOT NULL
) STRICT;
