//! `start --web`.

use std::net::Ipv4Addr;
use std::sync::Arc;

use labrun_core::policy::Policy;
use labrun_engine::Engine;
use labrun_engine::attempt::StartOptions;

use crate::error::{Exit, Result};
use crate::seat::Seat;
use crate::serve::alone;
use crate::serve::http::{Listener, Site};
use crate::{page, report};

pub(super) async fn serve(engine: &Engine, options: StartOptions, port: u16) -> Result<Exit> {
    let listener = Listener::bind((Ipv4Addr::LOCALHOST, port).into(), None, None).await;
    let listener = listener.map_err(|error| error.with_help("choose another with --port"))?;
    let site = Site::new(page::load(engine).await?, listener.origins.clone());
    // This start shows its progress in the terminal. What happens later is for the page to show.
    let (_, overview, _) = engine.start(options.clone(), Policy::PRACTICE).await?;
    let policy = overview.summary.mock_exam.map_or(Policy::PRACTICE, |exam| exam.policy().within(Policy::PRACTICE));
    let options = StartOptions { is_exam: false, minutes: None, ..options };
    let seat = Seat::open(engine.with_observer(Arc::new(())), options, policy, None).await?;
    let url = listener.origins[0].clone();
    let (router, secret) = alone::router(Arc::clone(&seat), site, url.rsplit(':').next().unwrap_or_default())?;
    report::print(&format!("Open the lab at: {url}/enter#{secret}\n"))?;
    if overview.is_exam {
        note!("The exam's clock is running.");
    }
    note!("Whoever has that link on this machine has your shell.");
    note!("Ctrl-C closes the page and leaves the cluster running, and `labrun stop` stops it.");
    tokio::select! { served = listener.serve(router) => served?, () = seat.run() => {} }
    Ok(Exit::Passed)
}
