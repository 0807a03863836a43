mod backup;
mod exam;
mod lti;

use std::fs::File;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use labrun_engine::Engine;
use labrun_engine::grade::Roster;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::output::Output;
use super::serve::{TEMPLATE_VARIABLE, WhichClass};
use crate::check::Report;
use crate::error::{Context, Error, Exit, Result};
use crate::report::{self, Gradebook, full_marks};
use crate::serve::class_view::{ClassView, LearnerView};
use crate::serve::control::Client;
use crate::serve::log::Origin;
use crate::serve::orders::Order;
use crate::serve::{Capacity, Class, Classroom, address_to};
use crate::text;

/// See or change a served class, even while its server is stopped
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  labrun class status op-scale\n  labrun class links class.yaml --output links.csv\n  \
    labrun class marks class.yaml --assignment op-scale --format canvas --output marks.csv\n  \
    labrun class backup class.yaml --output class.tar\n  \
    labrun class extra-time class.yaml 30 --learner s1234 --assignment final\n  \
    labrun class override class.yaml s1234 12 --step 7 --reason 'The task could be read two ways'"
)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Show how far each learner is
    Status(WhichClass),
    /// Judge the seats, and write the marks in any report format
    Marks(Marks),
    /// Write a table with a new link for each learner who has never had one
    Links(Links),
    /// Add a learner who is not on the roster, and print their link
    Add {
        #[command(flatten)]
        which: WhichClass,
        name: String,
    },
    /// Delete a learner and all their work; one who stays on the roster is listed again, with no link
    Remove(OneLearner),
    /// End a learner's links, sign them out, and print a new link
    Link(OneLearner),
    /// End a learner's links and sign them out; their work stays
    Revoke(OneLearner),
    /// Take a learner back to the start of a step
    Reset {
        #[command(flatten)]
        one: OneLearner,
        /// A step's number or id
        step: String,
        #[command(flatten)]
        assignment: WhichAssignment,
    },
    #[command(flatten)]
    Exam(exam::Command),
    /// End the join links, and print a new one
    JoinLink {
        #[command(flatten)]
        which: WhichClass,
        /// Make no new one, so that nobody else can join
        #[arg(long)]
        revoke: bool,
    },
    /// End the instructor's links, sign every instructor out, and print a new link
    InstructorLink(WhichClass),
    /// Write all the class's work, marks and links into one file, without interrupting anyone
    Backup(backup::Backup),
    /// Put a backup in the place of a class that nobody has worked in
    Restore(backup::Restore),
    /// Connect the class to an LMS, and see which scores have reached it
    #[command(subcommand)]
    Lti(lti::Command),
}

#[derive(clap::Args)]
struct OneLearner {
    #[command(flatten)]
    which: WhichClass,
    /// A learner's name, or their id in the roster
    learner: String,
}

#[derive(clap::Args)]
struct WhichAssignment {
    /// The assignment's id [default: the only one]
    #[arg(long, value_name = "ID")]
    assignment: Option<String>,
}

#[derive(clap::Args)]
struct Links {
    #[command(flatten)]
    which: WhichClass,
    /// The file to write, which must be new, since links cannot be shown again [default: standard output]
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Also for those who have a link, which goes on working
    #[arg(long)]
    all: bool,
}

#[derive(clap::Args)]
struct Marks {
    #[command(flatten)]
    which: WhichClass,
    #[command(flatten)]
    assignment: WhichAssignment,
    /// Only this learner, by name or by their id in the roster
    #[arg(long)]
    learner: Option<String>,
    #[command(flatten)]
    output: Output,
    /// The gradebook's export, whose rows are matched by the ids of the class's roster [default: that roster]
    #[arg(long, value_name = "FILE")]
    roster: Option<PathBuf>,
    /// The gradebook's column for the marks [default: the one that names the assignment, else a new one]
    #[arg(long, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    column: Option<String>,
    /// Scale the gradebook's marks so that full marks are N [default: the lab's points]
    #[arg(long, value_name = "N", value_parser = full_marks)]
    out_of: Option<f64>,
}

/// The running server, or else the class itself.
enum Access {
    Server(Client),
    Direct(Arc<Classroom>),
}

impl Access {
    async fn open(engine: &Engine, which: &WhichClass) -> Result<(Self, Class)> {
        let (class, dir) = which.load(engine)?;
        if !Classroom::exists(&dir) {
            return Err(Error::usage(format!("there is no class in {}", dir.display())).with_help(
                "serve it first, and then give the same lab or class file here, with the same --data if any",
            ));
        }
        let capacity = Capacity { max_awake: usize::MAX, sleep_after: Duration::MAX };
        match Self::server(&dir).await {
            Some(server) => Ok((Self::Server(server), class)),
            None => Ok((Self::Direct(Classroom::open(engine, class.clone(), &dir, capacity, None).await?), class)),
        }
    }

    /// Gives nothing once the class is free to be opened. Only a server can reach seats that are Pods.
    async fn server(dir: &Path) -> Option<Client> {
        for tries in 0.. {
            if let Some(server) = Client::connect(dir).await {
                return Some(server);
            } else if !Classroom::is_in_use(dir) && std::env::var_os(TEMPLATE_VARIABLE).is_none() {
                break;
            } else if tries == 0 {
                note!("Waiting for the server to start, or for another command to end");
            }
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
        None
    }

    async fn perform<T: DeserializeOwned>(&mut self, order: Order) -> Result<T> {
        let answer = match self {
            Self::Server(server) => server.perform(order).await,
            Self::Direct(room) => {
                let done = room.perform(order, Origin::CommandLine).await;
                room.close().await.and(done)
            }
        };
        serde_json::from_value(answer?).context("understand the server")
    }

    async fn learner(&mut self, name: &str) -> Result<i64> {
        let ClassView { learners, .. } = self.perform(Order::View).await?;
        let is_it = |other: &str| text::caseless(other) == text::caseless(name.trim());
        let fits = |learner: &&LearnerView| learner.ids.iter().chain([&learner.name]).any(|own| is_it(own));
        match Vec::from_iter(learners.iter().filter(fits))[..] {
            [only] => {
                if !is_it(&only.name) {
                    note!("That is {}.", report::sanitize(&only.name));
                }
                Ok(only.id)
            }
            [] => Err(Error::usage(format!("the class has no learner `{name}`"))
                .with_help("`labrun class status` has their names and ids")),
            _ => Err(Error::usage(format!("several learners could be `{name}`"))
                .with_help("give a name, an id or an address that only one has")),
        }
    }
}

impl Command {
    fn which(&self) -> &WhichClass {
        match self {
            Self::Status(which) | Self::Links(Links { which, .. }) | Self::InstructorLink(which) => which,
            Self::Marks(Marks { which, .. }) | Self::Add { which, .. } | Self::JoinLink { which, .. } => which,
            Self::Remove(one) | Self::Link(one) | Self::Revoke(one) | Self::Reset { one, .. } => &one.which,
            Self::Exam(command) => command.which().0,
            Self::Lti(command) => command.which(),
            Self::Backup(backup::Backup { which, .. }) | Self::Restore(backup::Restore { which, .. }) => which,
        }
    }
}

impl Args {
    pub async fn run(self, engine: &Engine) -> Result<Exit> {
        if let Command::Restore(restore) = &self.command {
            return restore.run(engine).await;
        }
        let (mut access, class) = Access::open(engine, self.command.which()).await?;
        let order = match self.command {
            Command::Status(_) => {
                report::print(&report::class::status(&access.perform(Order::View).await?))?;
                return Ok(Exit::Passed);
            }
            Command::Marks(marks) => return marks.run(&mut access, &class).await,
            Command::Links(links) => return links.run(&mut access).await,
            Command::Exam(command) => return command.run(&mut access, &class).await,
            Command::Lti(command) => return command.run(&mut access).await,
            Command::Backup(backup) => return backup.run(&mut access).await,
            Command::Restore(_) => unreachable!("it opens no class"),
            Command::Add { name, .. } => Order::Add { name },
            Command::Remove(one) => {
                if class.roster.is_some() {
                    note!("Take them off the roster too, or they will be listed again.");
                }
                Order::Remove { learner: access.learner(&one.learner).await? }
            }
            Command::Link(one) => Order::Link { learner: access.learner(&one.learner).await? },
            Command::Revoke(one) => Order::Revoke { learner: access.learner(&one.learner).await? },
            Command::Reset { one, step, assignment } => {
                let assignment = class.assignment(assignment.assignment.as_deref())?.id.clone();
                Order::Reset { assignment, learner: access.learner(&one.learner).await?, step }
            }
            Command::JoinLink { revoke, .. } => {
                if revoke {
                    Order::RevokeJoinLink
                } else {
                    Order::JoinLink
                }
            }
            Command::InstructorLink(_) => Order::InstructorLink,
        };
        let answer: Value = access.perform(order).await?;
        match answer["url"].as_str() {
            Some(url) => report::print(&format!("{url}\n"))?,
            None => note!("Done."),
        }
        Ok(Exit::Passed)
    }
}

impl Links {
    async fn run(self, access: &mut Access) -> Result<Exit> {
        let create = |path: &PathBuf| {
            File::options().write(true).create_new(true).mode(0o600).open(path).map_err(|why| {
                Error::usage(format!("cannot make {}: {why}", path.display())).with_help("name a new file in --output")
            })
        };
        let file = self.output.as_ref().map(create).transpose()?;
        let answer = access.perform::<Value>(Order::Links { all: self.all }).await;
        let answer = answer.inspect_err(|_| drop(self.output.as_ref().map(std::fs::remove_file)))?;
        let table = answer["csv"].as_str().unwrap_or_default();
        match file {
            Some(mut file) => file.write_all(table.as_bytes()).context("write the links")?,
            None => report::print(table)?,
        }
        note!("New links: {}. Keep them, since labrun stores only their digests.", table.lines().count() - 1);
        Ok(Exit::Passed)
    }
}

impl Marks {
    async fn run(self, access: &mut Access, class: &Class) -> Result<Exit> {
        let Self { assignment, learner, output, roster, column, out_of, .. } = self;
        let assignment = class.assignment(assignment.assignment.as_deref())?.id.clone();
        let learner = match learner {
            Some(name) => Some(access.learner(&name).await?),
            None => None,
        };
        let ClassView { learners, .. } = access.perform(Order::View).await?;
        let begun =
            learners.iter().filter(|one| one.seats.contains_key(&assignment) && learner.is_none_or(|id| id == one.id));
        let count = begun.count().max(1);
        let other = roster.map(|path| Roster::read(&path).map(Arc::new)).transpose()?;
        let roster = other.clone().or(class.roster.clone());
        let gradebook = roster.map(|roster| Gradebook { roster, lab: assignment.clone(), column, out_of });
        let plan = output.plan(count)?.with_gradebook(gradebook, false)?;
        let mut report: Report = access.perform(Order::Marks { assignment, learner }).await?;
        if let Some((own, other)) = class.roster.as_ref().zip(other) {
            address_to(&mut report, own, &other);
        }
        Ok(plan.write(report))
    }
}
