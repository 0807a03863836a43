-- Set by `class revoke`, and cleared by a new link. A launch from an LMS does not let them back in.
ALTER TABLE learners ADD COLUMN is_revoked INTEGER NOT NULL DEFAULT 0;
UPDATE learners SET is_revoked = 1 WHERE was_given_link AND NOT EXISTS (SELECT 1 FROM secrets WHERE learner = learners.id);

CREATE TABLE lti_accounts (
  issuer TEXT NOT NULL,
  subject TEXT NOT NULL,
  learner INTEGER NOT NULL UNIQUE REFERENCES learners ON DELETE CASCADE,
  PRIMARY KEY (issuer, subject)
) STRICT;

-- Those of accepted launches, until their tokens expire. Times here and below are in seconds since 1970.
CREATE TABLE lti_nonces (nonce TEXT PRIMARY KEY, expires INTEGER NOT NULL) STRICT;

-- A row holds only the latest score, so an older one can never follow it.
CREATE TABLE lti_outbox (
  id INTEGER PRIMARY KEY AUTOINCREMENT,
  learner INTEGER NOT NULL REFERENCES lti_accounts (learner) ON DELETE CASCADE ON UPDATE CASCADE,
  assignment TEXT NOT NULL,
  client_id TEXT NOT NULL,
  line_item TEXT NOT NULL,
  -- What the platform should have, and what it is known to have. Each is a score and its maximum, in JSON.
  wanted TEXT,
  delivered TEXT,
  -- The last that it was seen to take, even if a later request has had no answer.
  confirmed TEXT,
  -- The timestamp in the last request, whatever came of it.
  sent_at INTEGER NOT NULL DEFAULT 0,
  failures INTEGER NOT NULL DEFAULT 0,
  next_try INTEGER NOT NULL DEFAULT 0,
  error TEXT,
  UNIQUE (learner, line_item)
) STRICT;
