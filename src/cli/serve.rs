use std::net::SocketAddr;
use std::num::NonZeroUsize;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use futures::future::OptionFuture;
use labrun_engine::Engine;
use nix::sys::resource::{Resource, getrlimit, setrlimit};

use crate::error::{Context, Exit, Result};
use crate::lab::Lab;
use crate::serve::http::{self, Listener, Site, TlsFiles};
use crate::serve::{Capacity, Class, Classroom, Holder, PodOptions, control};
use crate::text::{shell_word, shorten};
use crate::{page, report};

/// Serve labs to browsers, with a sandbox for each learner
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  labrun serve op-scale\n  \
    labrun serve class.yaml --listen 0.0.0.0:8443 --url https://labs.example.edu:8443 --tls-cert chain.pem --tls-key key.pem")]
pub struct Args {
    #[command(flatten)]
    which: WhichClass,
    /// The address and port to listen on
    #[arg(long, value_name = "ADDRESS:PORT", default_value = "127.0.0.1:8080")]
    listen: SocketAddr,
    /// The address that learners open, such as a proxy's [default: the one listened on]
    #[arg(long)]
    url: Option<String>,
    /// Serve HTTPS with this chain of certificates, in PEM
    #[arg(long, value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,
    /// The certificate's key, in PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// How many seats may be awake at once; other learners queue [default: as many as the memory or the quota holds]
    #[arg(long, value_name = "N")]
    max_awake: Option<NonZeroUsize>,
    /// How long a seat may be idle before it sleeps, as in 90s, 20m or 2h
    #[arg(long, value_name = "TIME", default_value = "20m", value_parser = duration)]
    sleep_after: Duration,
    /// Also serve /metrics, /healthz and /readyz here, over plain HTTP
    #[arg(long, value_name = "ADDRESS:PORT")]
    metrics_listen: Option<SocketAddr>,
    /// Run each seat as a Pod from this PodTemplate, which the Helm chart makes
    #[arg(long, value_name = "NAME", env = TEMPLATE_VARIABLE, help_heading = "On Kubernetes")]
    pod_template: Option<String>,
    /// Seat learners even if the cluster does not enforce NetworkPolicy
    #[arg(long, requires = "pod_template", help_heading = "On Kubernetes")]
    accept_open_network: bool,
}

pub const TEMPLATE_VARIABLE: &str = "LABRUN_POD_TEMPLATE";

/// Which class a command is about.
#[derive(clap::Args)]
pub struct WhichClass {
    /// A lab's name or folder, a folder of Killercoda scenarios, or a class file
    #[arg(value_name = "LAB|CLASS.yaml")]
    class: String,
    /// The folder for the class's seats and database [default: one for this class, in labrun's state folder]
    #[arg(long, value_name = "DIR", env = "LABRUN_DATA")]
    data: Option<PathBuf>,
}

impl WhichClass {
    /// The class, and its folder.
    pub fn load(&self, engine: &Engine) -> Result<(Class, PathBuf)> {
        let class = Class::load(&self.class)?;
        let dir = self.data.clone().unwrap_or_else(|| class.usual_data_dir(&engine.config().state_dir));
        Ok((class, dir))
    }

    /// As it would be typed.
    fn words(&self) -> String {
        let data = self.data.as_deref().map(|dir| format!(" --data {}", shell_word(dir)));
        shell_word(self.class.as_ref()) + &data.unwrap_or_default()
    }
}

fn duration(text: &str) -> Result<Duration, &'static str> {
    let span = text.parse::<jiff::SignedDuration>().ok().and_then(|span| Duration::try_from(span).ok());
    span.filter(|span| span.as_secs() >= 2).ok_or("write two seconds or more, as in 90s, 20m or 2h")
}

fn print_links(room: &Classroom, is_new: bool) -> Result<()> {
    if room.class.roster.is_none() {
        report::print(&format!("Learners join at:  {}\n", room.new_link(Holder::Newcomer)?))?;
    }
    report::print(&format!("Instructor's link: {}\n", room.new_link(Holder::Instructor)?))?;
    if !is_new {
        note!("The links from earlier runs still work.");
    }
    Ok(())
}

/// Becomes the same command again, which finds the backup as it opens the class.
async fn restart(engine: &Engine, room: &Classroom) -> Result<Exit> {
    note!("Starting again, with the class that was restored.");
    room.remove_unused_seats().await?;
    Err(std::process::Command::new(&engine.config().labrun).args(std::env::args_os().skip(1)).exec())
        .context("start again")
}

impl Args {
    pub async fn run(self, engine: &Engine) -> Result<Exit> {
        let (class, dir) = self.which.load(engine)?;
        let class = Class { tls_key: self.tls_key.clone(), ..class };
        let tls = self.tls_cert.zip(self.tls_key).map(|(certificate, key)| TlsFiles { certificate, key });
        let listener = Listener::bind(self.listen, tls, self.url.as_deref()).await?;
        // Each learner takes five, and the usual soft limit is 1024.
        let _ = getrlimit(Resource::RLIMIT_NOFILE).and_then(|(_, most)| setrlimit(Resource::RLIMIT_NOFILE, most, most));

        let is_new = !Classroom::exists(&dir);
        let capacity =
            Capacity { max_awake: self.max_awake.map_or(usize::MAX, usize::from), sleep_after: self.sleep_after };
        let metrics =
            self.metrics_listen.map(|address| Listener::bind_plain(address, "--metrics-listen")).transpose()?;
        let (port, accepts_open_network) = (listener.address()?.port(), self.accept_open_network);
        let pods = self.pod_template.map(|template| PodOptions { template, accepts_open_network, port });
        let has_pods = pods.is_some();
        let room = Classroom::open(engine, class, &dir, capacity, pods).await?;
        room.try_sandbox().await?;
        room.adopt_pods().await?;
        let site = Site::new(page::load(engine).await?, listener.origins.clone());
        let (router, commands) = (http::router(Arc::clone(&room), site)?, control::bind(&room).await?);
        room.set_url(&listener.origins[0])?;

        note!("{}\nThe class's work is kept in {}", report::sanitize(&room.class.title), room.dir.display());
        if has_pods {
            // A link is a password, and many can read a cluster's logs.
            note!(
                "No link is printed here. `labrun class instructor-link {}` makes the instructor's.",
                self.which.words()
            );
        } else {
            print_links(&room, is_new)?;
        }
        if accepts_open_network {
            note!("The NetworkPolicy is not tried. If the cluster ignores it, learners can reach all that a Pod can.");
        }
        if let unlinked @ 1.. = room.unlinked()? {
            let output = if has_pods { ">links.csv" } else { "--output links.csv" };
            note!(
                "Learners with no link yet: {unlinked}. To make theirs: labrun class links {} {output}",
                self.which.words()
            );
        }
        if let names @ [_, ..] = &room.off_roster()?[..] {
            let names = report::sanitize(&shorten(&names.join("; "), 300));
            note!("No longer on the roster, but still in the class until you remove them: {names}");
        }
        if room.roster_misses_launches() {
            note!("The roster has no email addresses or Canvas ids, so a launch from the LMS finds nobody on it.");
        }
        let is_lacking = |lab: &Lab| lab.scenario.as_ref().is_some_and(|scenario| !scenario.sightings.is_empty());
        let lacking =
            Vec::from_iter(room.class.assignments.iter().filter(|one| is_lacking(&one.lab)).map(|one| one.id.as_str()));
        if !lacking.is_empty() {
            let names = shorten(&lacking.join(", "), 300);
            note!("These seem to need what a seat lacks, and may give no score; `labrun test` tells: {names}");
        }
        if listener.is_exposed() {
            note!("Without TLS, anyone on the network can read the class's links and all that learners type.");
        }
        if !has_pods {
            note!("Ctrl-C stops the server, and loses no work.");
        }
        let metrics = OptionFuture::from(metrics.map(|port| port.serve(http::status::with_metrics(Arc::clone(&room)))));
        tokio::select! {
            Some(served) = metrics => served?,
            () = room.restart.notified() => return restart(engine, &room).await,
            () = room.tend_pods() => {}
            served = listener.serve(router) => served?,
            () = room.keep_up() => {}
            () = room.keep_time() => {}
            () = room.deliver_scores() => {}
            () = control::serve(&room, commands) => {}
        }
        Ok(Exit::Passed)
    }
}
