CREATE TABLE class (
  -- Sets the class's cookies apart from those of another on the same host.
  id TEXT NOT NULL,
  -- Where it was last served, for links.
  url TEXT
) STRICT;
INSERT INTO class (id) VALUES (lower(hex(randomblob(4))));

-- AUTOINCREMENT keeps the id of someone who was removed from passing to another.
CREATE TABLE learners (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  name TEXT NOT NULL,
  -- A learner is known either by their id in the roster, or by their name in a plain form.
  roster_id TEXT UNIQUE,
  name_key TEXT UNIQUE,
  -- All their ids in the roster, one on each line, by which they are found in a roster of another form.
  other_ids TEXT NOT NULL DEFAULT '',
  -- Which of those the LMS gave them, if any.
  lms_id TEXT,
  was_given_link INTEGER NOT NULL DEFAULT 0
) STRICT;

CREATE TABLE secrets (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  sha256 TEXT NOT NULL UNIQUE,
  kind TEXT NOT NULL CHECK (kind IN ('link', 'cookie')),
  holder TEXT NOT NULL CHECK (holder IN ('learner', 'instructor', 'newcomer')),
  learner INTEGER REFERENCES learners ON DELETE CASCADE
) STRICT;
CREATE INDEX secrets_of_learners ON secrets (learner);

CREATE TABLE seats (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  assignment TEXT NOT NULL,
  lab TEXT NOT NULL,
  -- Null for a seat that is kept warm, and for one whose files are yet to be removed.
  learner INTEGER REFERENCES learners ON DELETE SET NULL,
  -- When a page first reached it. Until then it has no mark.
  began TEXT,
  progress TEXT,
  -- A submission, as in the JSON report.
  mark TEXT,
  -- The digest of the lab that judged it. Null once the learner may have done more.
  marked_with TEXT,
  UNIQUE (learner, assignment)
) STRICT;
