//! Downloading one pinned package, and trying again when that may help.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::time::Duration;

use jiff::Timestamp;
use rattler_conda_types::{Channel, ChannelConfig};
use reqwest::header::{HeaderMap, RETRY_AFTER};
use reqwest::{Response, StatusCode, Url};
use sha2::{Digest, Sha256};

use super::pins::Package;
use crate::config::Config;
use crate::error::{Context, Error, Result};
use crate::event::Progress;
use crate::host::Host;

const CHANNEL: &str = "conda-forge";
const CHANNEL_SETTING: &str = Config::CHANNEL_VARIABLE;
const TRIES: u32 = 4;
/// Each later pause is twice as long.
const FIRST_PAUSE: Duration = Duration::from_secs(1);
/// A server that asks for a longer one is not asked again.
const LONGEST_PAUSE: Duration = Duration::from_secs(120);

struct Failure {
    error: Error,
    /// The least pause before another try, if one could help.
    retry_after: Option<Duration>,
}

impl Failure {
    fn temporary(error: Error) -> Self {
        Self { error, retry_after: Some(Duration::ZERO) }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self { error, retry_after: None }
    }
}

/// Downloads a package into a nameless file, and gives it back only if its digest is the pinned one.
pub(super) async fn download(host: &Host, package: &Package, scratch: &Path) -> Result<File> {
    let name = host.config.channel.as_deref().unwrap_or(CHANNEL);
    let config = ChannelConfig::default_with_root_dir(host.config.current_dir.clone());
    let channel = Channel::from_str(name, &config).context(format!("read {CHANNEL_SETTING}"))?;
    let url = channel.base_url.url().join(&format!("{}/{}", package.platform, package.file));
    let url = url.context(format!("read {CHANNEL_SETTING}"))?;

    let mut file = transfer_patiently(host, &url, package.file, scratch).await?;
    let digest = sha256(&mut file).context(format!("read {}", package.file))?;
    if digest != package.sha256 {
        let message =
            format!("{} has SHA-256 {digest}, not the pinned {}, so it was not unpacked", package.file, package.sha256);
        return Err(Error::environment(message).with_help("the download was damaged or the mirror holds another build"));
    }
    Ok(file)
}

async fn transfer_patiently(host: &Host, url: &Url, name: &str, scratch: &Path) -> Result<File> {
    let elsewhere = format!(
        "{CHANNEL_SETTING} names a mirror of {CHANNEL}, and {} a folder of programs",
        Config::PROGRAMS_VARIABLE
    );
    let mut failures = 0;
    loop {
        let Failure { error, retry_after } = match transfer(host, url, name, scratch).await {
            Ok(file) => return Ok(file),
            Err(failure) => failure,
        };
        failures += 1;
        match retry_after {
            Some(asked) if asked > LONGEST_PAUSE => {
                let minutes = asked.as_secs().div_ceil(60);
                return Err(error.with_help(format!("the server asks you to wait {minutes} minutes; {elsewhere}")));
            }
            Some(asked) if failures < TRIES => {
                let pause = pause(failures, asked, crate::random::fraction()?);
                host.tell(Progress::WaitingToRetry { why: error.message, seconds: pause.as_secs() });
                tokio::time::sleep(pause).await;
            }
            _ => return Err(error.with_help(format!("check the network and HTTPS_PROXY; {elsewhere}"))),
        }
    }
}

/// `chance`, from 0 to 1, keeps a class that was refused together from coming back together.
fn pause(failures: u32, asked: Duration, chance: f64) -> Duration {
    let backoff = FIRST_PAUSE * (1 << (failures - 1));
    backoff.max(asked) + backoff.mul_f64(chance / 2.0)
}

/// How long a reply asks its client to wait, whether it gives seconds or a date.
pub fn retry_after(headers: &HeaderMap, now: Timestamp) -> Option<Duration> {
    let value = headers.get(RETRY_AFTER)?.to_str().ok()?;
    if let Ok(seconds) = value.parse() {
        return Some(Duration::from_secs(seconds));
    }
    let date = jiff::fmt::rfc2822::parse(value).ok()?.timestamp();
    Some(now.duration_until(date).try_into().unwrap_or_default())
}

fn ensure_accepted(response: &Response, what: &str) -> Result<(), Failure> {
    let status = response.status();
    if status.is_success() {
        return Ok(());
    }
    let is_temporary =
        status.is_server_error() || matches!(status, StatusCode::TOO_MANY_REQUESTS | StatusCode::REQUEST_TIMEOUT);
    Err(Failure {
        error: Error::environment(format!("cannot {what}: the server answered {status}")),
        retry_after: retry_after(response.headers(), Timestamp::now()).or(is_temporary.then_some(Duration::ZERO)),
    })
}

async fn transfer(host: &Host, url: &Url, name: &str, scratch: &Path) -> Result<File, Failure> {
    let what = format!("fetch {name}");
    if url.scheme() == "file" {
        return Ok(File::open(url.to_file_path().unwrap_or_default()).context(what)?);
    }
    let client =
        reqwest::Client::builder().connect_timeout(Duration::from_secs(20)).read_timeout(Duration::from_secs(120));
    let response = client.build().context(&what)?.get(url.clone()).send().await;
    let mut response = response.map_err(reqwest::Error::without_url).context(&what).map_err(Failure::temporary)?;
    ensure_accepted(&response, &what)?;

    let total = response.content_length().unwrap_or(0);
    let mut bytes = 0;
    host.tell(Progress::Fetching { file: name.to_owned(), bytes, total });
    let mut file = tempfile::tempfile_in(scratch).context(&what)?;
    while let Some(chunk) = response.chunk().await.context(&what).map_err(Failure::temporary)? {
        file.write_all(&chunk).context(&what)?;
        bytes += chunk.len() as u64;
        host.tell(Progress::Fetching { file: name.to_owned(), bytes, total });
    }
    host.tell(Progress::Fetched);
    Ok(file)
}

fn sha256(file: &mut File) -> io::Result<String> {
    file.rewind()?;
    let mut digest = Sha256::new();
    let mut buffer = vec![0; 1 << 16];
    while let count @ 1.. = file.read(&mut buffer)? {
        digest.update(&buffer[..count]);
    }
    file.rewind()?;
    Ok(hex::encode(digest.finalize()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_double_and_are_never_shorter_than_the_server_asked() {
        let seconds = |failures, asked, chance| pause(failures, Duration::from_secs(asked), chance).as_secs_f64();
        assert_eq!([1, 2, 3].map(|failures| seconds(failures, 0, 0.0)), [1.0, 2.0, 4.0]);
        assert_eq!([seconds(3, 0, 1.0), seconds(1, 30, 0.0), seconds(1, 30, 1.0)], [6.0, 30.0, 30.5]);
    }

    #[test]
    fn retry_after_is_seconds_or_a_date() {
        let now = "2027-01-01T12:00:00Z".parse().unwrap();
        for (value, seconds) in [
            ("7", Some(7)),
            ("Fri, 01 Jan 2027 12:01:30 GMT", Some(90)),
            ("Fri, 01 Jan 2027 11:00:00 GMT", Some(0)),
            ("-1", None),
            ("soon", None),
        ] {
            let headers = HeaderMap::from_iter([(RETRY_AFTER, value.parse().unwrap())]);
            assert_eq!(retry_after(&headers, now), seconds.map(Duration::from_secs), "{value}");
        }
    }
}
