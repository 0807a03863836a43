//! A class that is open: its files, its database and its seats.

use std::collections::HashSet;
use std::fs::{File, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use labrun_engine::sandbox::Sandboxes;
use labrun_engine::{Engine, store};
use tokio::sync::{Semaphore, watch};

use super::admission::{Admission, cores};
use super::class::Class;
use super::database::Database;
use super::exam::Timekeeping;
use super::lti::Tool;
use super::marks::JUDGE;
use super::seats::Seat;
use super::secrets::{Holder, Kind};
use crate::error::{Context, Error, Result};
use crate::text;

const DATABASE: &str = "class.db";
const LOCK: &str = "class.lock";
const MAX_NAME: usize = 80;
const MAX_LEARNERS: usize = 10_000;

#[derive(Clone, Copy)]
pub struct Capacity {
    /// Memory limits them too.
    pub max_awake: usize,
    pub sleep_after: Duration,
}

pub struct Classroom {
    pub class: Class,
    pub dir: PathBuf,
    pub(super) engine: Engine,
    pub(super) database: Database,
    pub(super) sandboxes: Sandboxes,
    pub(super) seats: Mutex<Vec<Arc<Seat>>>,
    pub(super) admission: Admission,
    pub(super) capacity: Capacity,
    /// Scripts are tried against the clock, so only as many seats are judged at once as there are cores. See [`JUDGE`].
    pub(super) judges: Semaphore,
    /// Told when a cookie has stopped counting.
    pub(super) revoked: watch::Sender<()>,
    pub(super) lti: Tool,
    pub(super) timekeeping: Mutex<Timekeeping>,
    _lock: File,
}

impl Classroom {
    /// Whether a class has ever been opened in `dir`.
    pub fn exists(dir: &Path) -> bool {
        dir.join(DATABASE).exists()
    }

    pub fn is_in_use(dir: &Path) -> bool {
        matches!(store::try_lock(&dir.join(LOCK)), Ok(None))
    }

    /// Only one process at a time can have it open. No seat is started yet.
    pub async fn open(engine: &Engine, class: Class, dir: &Path, capacity: Capacity) -> Result<Arc<Self>> {
        store::private_dir(dir)?;
        let dir = dir.canonicalize().context(format!("find {}", dir.display()))?;
        if !dir.join(LOCK).exists() && dir.read_dir().context(format!("read {}", dir.display()))?.next().is_some() {
            return Err(Error::usage(format!("{} holds other files than a class's", dir.display()))
                .with_help("name a new or an empty folder in --data"));
        }
        std::fs::set_permissions(&dir, Permissions::from_mode(0o700)).context(format!("protect {}", dir.display()))?;
        let lock = store::try_lock(&dir.join(LOCK))?;
        let lock =
            lock.ok_or_else(|| Error::usage(format!("another labrun is using the class in {}", dir.display())))?;

        let database = Database::open(&dir.join(DATABASE))?;
        class.roster.iter().try_for_each(|roster| database.enrol(roster))?;
        let secrets = [class.secrets(), vec![dir.clone()]].concat();
        let sandboxes = engine.sandboxes(dir.join("shared"), secrets).await?;
        for assignment in &class.assignments {
            sandboxes.prepare(&assignment.id, &assignment.source, &assignment.lab).await?;
        }
        let room = Self {
            lti: Tool::new(&class.lti, &dir)?,
            class,
            dir,
            engine: engine.clone(),
            database,
            sandboxes,
            seats: Mutex::default(),
            admission: Admission::default(),
            capacity,
            judges: Semaphore::new(cores() * JUDGE as usize),
            timekeeping: Mutex::default(),
            revoked: watch::Sender::default(),
            _lock: lock,
        };
        room.load_seats().await?;
        room.pause_exams()?;
        Ok(Arc::new(room))
    }

    /// The names of those who were on the roster and are not now. They keep their links and their work.
    pub fn off_roster(&self) -> Result<Vec<String>> {
        let rows = self.class.roster.iter().flat_map(|roster| roster.learners.iter().map(|row| roster.ids(row).next()));
        let ids: HashSet<&str> = rows.flatten().collect();
        let learners = self.database.learners()?.into_iter();
        Ok(learners
            .filter(|learner| learner.last_roster_id.is_some())
            .filter(|learner| learner.roster_id.as_deref().is_none_or(|id| !ids.contains(id)))
            .map(|learner| learner.name)
            .collect())
    }

    /// Says where the class is served, for the links made from now on.
    pub fn set_url(&self, url: &str) -> Result<()> {
        self.database.set_url(url)
    }

    pub(super) fn url(&self) -> Result<String> {
        self.database.url()?.ok_or_else(|| Error::usage("the class has never been served, so it has no address"))
    }

    /// One more link for the holder. The secret is in the fragment, which no proxy logs.
    pub fn new_link(&self, holder: Holder) -> Result<String> {
        Ok(format!("{}/enter#{}", self.url()?, self.database.add_secret(Kind::Link, holder)?))
    }

    pub(super) fn revoke(&self, holder: Holder) -> Result<()> {
        self.database.revoke(holder).map(|()| self.revoked.send_replace(()))
    }

    /// Adds someone who is not on the roster.
    pub(super) fn add_learner(&self, name: &str) -> Result<i64> {
        let name = Vec::from_iter(name.split_whitespace()).join(" ");
        let key = text::plain(&name).trim().to_lowercase();
        if key.is_empty() || name.chars().count() > MAX_NAME || name.contains(char::is_control) {
            return Err(Error::usage(format!("a name has from 1 to {MAX_NAME} characters that can be seen")));
        }
        if self.database.learners()?.len() >= MAX_LEARNERS {
            return Err(Error::usage(format!("the class is full, with {MAX_LEARNERS} learners")));
        }
        self.database.add_learner(&name, &key)?.ok_or_else(|| {
            Error::usage("someone in the class already has that name")
                .with_help("choose another; or, if that is you, ask your instructor for your own link")
        })
    }
}
