//! LTI 1.3, against a platform that the tests control. `web/tests/lti.test.ts` uses an independent one.

mod accounts;
mod exams;
mod launches;
mod platform;
mod scores;
mod setup;
