//! The `argocd` add-on: the real Argo CD as processes beside the cluster, and a Git repository for it to read.

mod git_server;
mod repository;
mod servers;
mod settings;

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::cluster::pins::{Bundle, Package};
use crate::cluster::{Cluster, Services, User, path_string};
use crate::error::Result;
use crate::lab::Need;
use crate::store;
pub use git_server::URL as SEAT_REPOSITORY;
use repository::Repository;
use settings::Secrets;

const USER: User = User::Addon(Need::Argocd);
const NAMESPACE: &str = "argocd";
const FUNCTIONS: &str = "functions.sh";

/// One program is the command line and, under other names, each of the servers.
pub const ARGOCD: Bundle = Bundle {
    name: "argocd-3.4.3",
    programs: &["argocd"],
    packages: &[Package {
        platform: "linux-64",
        file: "argocd-cli-3.4.3-ha770c72_0.conda",
        sha256: "168a21319ac98dd1275f133484d08936e771acf57e2de4f2eea80fae611d4fe4",
        keep: &["bin/argocd"],
    }],
};

pub const VALKEY: Bundle = Bundle {
    name: "valkey-9.1.0",
    programs: &["valkey-server"],
    packages: &[
        Package {
            platform: "linux-64",
            file: "valkey-server-9.1.0-h519b1b1_0.conda",
            sha256: "0246587170f378baf8f72175e680b049abe39cf5ce412b6f1635fa12f93a1806",
            keep: &["bin/valkey-server"],
        },
        Package {
            platform: "linux-64",
            file: "openssl-3.6.5-h781a0a9_0.conda",
            sha256: "9c1533f1cf784f0e250919c0c9762d0b0e6bc727a79290ffb7cea1ceca1d038c",
            keep: &["lib/libssl.so.3", "lib/libcrypto.so.3"],
        },
    ],
};

/// Where the add-on keeps its files.
fn home(cluster: &Cluster) -> PathBuf {
    cluster.dir().join("argocd")
}

/// The folder of the command line's own settings, in place of `~/.config/argocd`.
fn client_dir(cluster: &Cluster) -> PathBuf {
    home(cluster).join("client")
}

pub async fn start(cluster: &Cluster, services: &mut Services) -> Result<()> {
    store::private_dir(&client_dir(cluster))?;
    store::write(&home(cluster).join(FUNCTIONS), include_str!("functions.sh"))?;
    let repository = Repository::of(cluster);
    let git = repository.prepare(cluster).await?;
    if cluster.host.config.in_seat {
        git_server::start(cluster, services, repository.origin.clone()).await?;
    }
    let secrets = Secrets::of(cluster)?;
    settings::put(cluster, &secrets).await?;
    let port = servers::start(cluster, services, &secrets, &git).await?;
    store::replace(&client_dir(cluster).join("config"), secrets.client_config(port))
}

/// The variables that point `argocd` at this cluster's server, and name the clone to commit in.
pub fn env(cluster: &Cluster) -> Result<BTreeMap<String, String>> {
    // These would take precedence, and the user may have set them for a real Argo CD.
    let blanked = ["ARGOCD_SERVER", "ARGOCD_AUTH_TOKEN", "ARGOCD_OPTS"].map(|name| (name, String::new()));
    let own = [
        ("ARGOCD_CONFIG_DIR", path_string(&client_dir(cluster))?),
        ("ARGOCD_FUNCTIONS", path_string(&home(cluster).join(FUNCTIONS))?),
        ("REPO", path_string(&Repository::of(cluster).clone)?),
    ];
    Ok(own.into_iter().chain(blanked).map(|(name, value)| (name.to_owned(), value)).collect())
}
