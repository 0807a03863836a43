//! Building the web page from its sources, on a machine that need not have Node.

mod lock;

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::cluster::pins::{DENO, ESBUILD};
use crate::config::Config;
use crate::engine::Engine;
use crate::error::{Context, Error, Result};
use crate::event::Progress;
use crate::host::Host;
use crate::operations::Operation;
use crate::process::{Child, Lifetime};
use crate::{lab, store, text};

const INDEX: &str = "index.html";
/// The files of a built page.
pub const FILES: [&str; 3] = [INDEX, "app.js", "app.css"];
const TIMEOUT: Duration = Duration::from_secs(600);
const BUNDLE: &[&str] = &[
    "app=src/main.ts",
    "--bundle",
    "--minify",
    "--format=esm",
    "--target=es2022",
    // Each package is a link in node_modules, and finds the others beside that link.
    "--preserve-symlinks",
    "--log-level=error",
    "--outdir=built",
];

impl Engine {
    /// Gives a folder with `index.html`, `app.js` and `app.css`. The keys of `sources` are paths below `web/`.
    pub fn build_page(&self, sources: BTreeMap<String, Vec<u8>>) -> Operation<PathBuf> {
        self.run(async move |Self { host, .. }| build(host, &sources).await)
    }
}

fn folder_name(sources: &BTreeMap<String, Vec<u8>>) -> String {
    let recipe = [ESBUILD.name].into_iter().chain(BUNDLE.iter().copied()).map(str::as_bytes);
    let files = sources.iter().flat_map(|(path, bytes)| [path.as_bytes(), bytes]);
    format!("page-{}", lab::digest(recipe.chain(files)))
}

fn is_built(folder: &Path) -> bool {
    FILES.iter().all(|file| folder.join(file).is_file())
}

pub(crate) async fn build(host: &Host, sources: &BTreeMap<String, Vec<u8>>) -> Result<PathBuf> {
    let name = folder_name(sources);
    // Among the programs, and named like them, so that `clean` finds it.
    let cache = host.config.cache_dir.join("programs");
    let mut known = host.config.programs_dir.iter().chain([&cache]).map(|folder| folder.join(&name));
    if let Some(page) = known.find(|page| is_built(page)) {
        return Ok(page);
    }
    fetch_tools(host, &name).await?;
    let unwritable = |error: Error| error.with_help("make the cache writable, or name another in XDG_CACHE_HOME");
    fs::create_dir_all(&cache).context(format!("make {}", cache.display())).map_err(unwritable)?;
    let page = cache.join(&name);
    let _lock = store::lock(&page.with_extension("lock")).await.map_err(unwritable)?;
    if is_built(&page) {
        return Ok(page);
    }
    host.tell(Progress::BuildingPage);
    let work = page.with_extension("partial");
    store::remove_dir(&work)?;
    let built = compile(host, sources, &work).await.and_then(|()| store::remove_dir(&page));
    let moved = built.and_then(|()| fs::rename(work.join("built"), &page).context(format!("make {}", page.display())));
    store::remove_dir(&work)?;
    moved.map(|()| page)
}

async fn fetch_tools(host: &Host, name: &str) -> Result<()> {
    let tools = [&DENO, &ESBUILD];
    if let Some(folder) = &host.config.programs_dir
        && !tools.iter().all(|tool| tool.is_fetched(host))
    {
        let setting = Config::PROGRAMS_VARIABLE;
        let message =
            format!("{setting} names {}, which does not hold this labrun's web page, {name}", folder.display());
        return Err(Error::environment(message)
            .with_help(format!("add it with `labrun setup --web --copy-to DIR`, with {setting} unset")));
    }
    for tool in tools {
        tool.fetch(host).await?;
    }
    Ok(())
}

/// Leaves the page in `work/built`.
async fn compile(host: &Host, sources: &BTreeMap<String, Vec<u8>>, work: &Path) -> Result<()> {
    let source =
        |path: &str| sources.get(path).ok_or_else(|| Error::environment(format!("the web page has no {path}")));
    store::write_files(work, sources.iter().filter(|(path, _)| *path != lock::NPM_LOCK))?;
    install(host, &lock::packages(source(lock::NPM_LOCK)?)?, work).await?;
    let bundle = duct::cmd(ESBUILD.bin(host).join("esbuild"), BUNDLE).env_remove("NODE_PATH");
    run("build the web page", &bundle, work)
        .await
        .map_err(|error| error.with_help("unless the disk is full, this is a mistake in labrun's web/ folder"))?;
    let built = work.join("built");
    store::write(&built.join(INDEX), source(INDEX)?)?;
    if is_built(&built) { Ok(()) } else { Err(Error::environment("the web page's src/main.ts imports no CSS")) }
}

/// Fills `work/node_modules`. Deno runs no install script unless it is told to.
async fn install(host: &Host, packages: &[lock::Package], work: &Path) -> Result<()> {
    let deno = async |mode: &str| {
        // The user's proxy, certificates and npm settings are inherited.
        let command = duct::cmd(DENO.bin(host).join("deno"), ["install", mode, "--quiet", "--node-modules-dir=manual"])
            .env("DENO_DIR", work.join(".deno"))
            .env("DENO_TLS_CA_STORE", "system,mozilla")
            .env("DENO_NO_UPDATE_CHECK", "1")
            .env_remove("RUST_BACKTRACE")
            .env_remove("RUST_LIB_BACKTRACE");
        run("fetch the web page's npm packages", &command, work).await.map_err(|error| {
            error.with_help(
                "check the network, HTTPS_PROXY and SSL_CERT_FILE; NPM_CONFIG_REGISTRY or ~/.npmrc names a mirror of npm, \
                 which must hold the very same packages",
            )
        })
    };
    store::write(&work.join("package.json"), lock::manifest(packages).to_string())?;
    store::write(&work.join("deno.json"), "{}")?;
    // With a lock file Deno ignores the user's registry, so it first has to ask that where the packages are.
    deno("--lockfile-only").await?;
    let path = work.join("deno.lock");
    let own = serde_json::from_slice(&fs::read(&path).context("read deno.lock")?).context("read deno.lock")?;
    store::write(&path, lock::for_deno(packages, &own).to_string())?;
    deno("--frozen").await
}

async fn run(what: &str, command: &duct::Expression, dir: &Path) -> Result<()> {
    let command = command.dir(dir).env("NO_COLOR", "1").stdin_null().stdout_null().stderr_capture();
    let child = Child::spawn(&command, Lifetime::Killed).context(what)?;
    let Ok(ended) = tokio::time::timeout(TIMEOUT, child.wait()).await else {
        return Err(Error::environment(format!("cannot {what}: it was not done after {} s", TIMEOUT.as_secs())));
    };
    let ended = ended.context(what)?;
    if ended.status.success() {
        return Ok(());
    }
    let said = String::from_utf8_lossy(&ended.stderr);
    let lines: Vec<&str> = said.lines().filter(|line| !line.trim().is_empty()).collect();
    Err(Error::environment(format!("cannot {what} ({}):\n{}", ended.status, text::tail(&lines.join("\n"), 10))))
}

/// Copies a built page into `folder`, which can then serve as `LABRUN_PROGRAMS` for any user.
pub(crate) fn copy_to(page: &Path, folder: &Path) -> Result<()> {
    let copy = folder.join(page.file_name().unwrap_or_default());
    let what = format!("copy the web page to {}", folder.display());
    fs::create_dir_all(&copy)
        .and_then(|()| fs::set_permissions(&copy, Permissions::from_mode(0o755)))
        .context(&what)?;
    FILES.iter().try_for_each(|file| store::publish(&copy.join(file), fs::read(page.join(file)).context(&what)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_supplied_page_is_used_only_for_the_sources_that_it_was_built_from() {
        let dir = tempfile::tempdir().unwrap();
        let (programs, cache_dir) = (dir.path().join("programs"), dir.path().join("cache"));
        let host = Host::new(Config { programs_dir: Some(programs.clone()), cache_dir, ..Config::default() });
        let sources = |text: &str| BTreeMap::from([("src/main.ts".to_owned(), text.as_bytes().to_vec())]);
        let name = folder_name(&sources("a"));
        store::write_files(&dir.path().join(&name), FILES.map(|file| (file, file))).unwrap();
        copy_to(&dir.path().join(&name), &programs).unwrap();

        assert_eq!(build(&host, &sources("a")).await.unwrap(), programs.join(&name));
        assert_eq!(fs::read_to_string(programs.join(&name).join("app.js")).unwrap(), "app.js");
        let help = build(&host, &sources("b")).await.unwrap_err().help.unwrap();
        assert!(help.contains("labrun setup --web --copy-to"), "{help}");
        assert!(!host.config.cache_dir.exists());
    }
}
