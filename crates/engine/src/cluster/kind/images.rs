//! Getting images into the container engine, and from there into a node.

use std::time::Duration;

use super::container_engine::{ContainerEngine, output};
use crate::error::{Context, Error, Result};
use crate::event::Progress;
use crate::host::Host;
use crate::lab::split_registry;

const TRANSFER_TIMEOUT: Duration = Duration::from_secs(3600);
const CTR_IMAGES: [&str; 3] = ["ctr", "--namespace=k8s.io", "images"];

impl ContainerEngine {
    /// Podman has no default registry, and files an image that was built or tagged with a short name under `localhost`.
    fn is_podman(&self) -> bool {
        self.0 == "podman"
    }

    async fn has_image(&self, image: &str) -> bool {
        self.run(&["image", "inspect", "--format", "{{.Id}}", "--", image]).await.is_ok()
    }

    /// The name by which this engine holds `image`, or else would pull it.
    async fn name_for(&self, image: &str) -> String {
        if !self.is_podman() {
            return image.to_owned();
        }
        let own = full_name(&format!("localhost/{image}"));
        if self.has_image(&own).await { own } else { full_name(image) }
    }

    /// Pulls `image`, unless the engine has it.
    pub async fn pull(&self, host: &Host, image: &str) -> Result<()> {
        let name = self.name_for(image).await;
        if self.has_image(&name).await {
            return Ok(());
        }
        host.tell(Progress::PullingImage { image: image.to_owned() });
        let pull = duct::cmd!(&self.0, "pull", "--quiet", "--", &name);
        output(&format!("{} pull {name}", self.0), &pull, TRANSFER_TIMEOUT).await.map(drop)
    }

    /// Copies `images` into a node. `kind load` asks for every platform of an image, which an engine seldom holds.
    pub async fn load(&self, images: &[String], node: &str) -> Result<()> {
        if images.is_empty() {
            return Ok(());
        }
        // ctr would unpack with its own default, which a rootless node, or one on ZFS, cannot use.
        let snapshotter = snapshotter(&self.run(&["exec", node, "containerd", "config", "dump"]).await?)?;
        let ctr = [&["exec", "-i", node][..], &CTR_IMAGES].concat();
        for image in images {
            let name = self.name_for(image).await;
            let save = duct::cmd!(&self.0, "save", "--", &name);
            let import = duct::cmd(&self.0, [&ctr[..], &["import", "--snapshotter", &snapshotter, "-"]].concat());
            output(&format!("load {image}"), &save.pipe(import), TRANSFER_TIMEOUT).await?;
            if self.is_podman() && name != full_name(image) {
                self.run(&[&ctr[..], &["tag", "--force", &name, &full_name(image)]].concat()).await?;
            }
        }
        Ok(())
    }
}

/// With the registry that Docker and the kubelet assume. As kind does for Podman, it drops a tag that comes with a digest.
fn full_name(image: &str) -> String {
    let (registry, rest) = split_registry(image);
    let path = rest.split([':', '@']).next().unwrap_or_default();
    match rest.split_once('@') {
        Some((_, digest)) => format!("{registry}/{path}@{digest}"),
        None if path == rest => format!("{registry}/{path}:latest"),
        None => format!("{registry}/{rest}"),
    }
}

/// The snapshotter that the node's Pods use, from what `containerd config dump` printed.
fn snapshotter(dump: &str) -> Result<String> {
    let config: serde_json::Value = toml::from_str(dump).context("read the node's containerd configuration")?;
    let plugins = &config["plugins"];
    let since_version_3 = plugins["io.containerd.cri.v1.images"]["snapshotter"].as_str();
    let name = since_version_3.or(plugins["io.containerd.grpc.v1.cri"]["containerd"]["snapshotter"].as_str());
    name.map(str::to_owned)
        .ok_or_else(|| Error::environment("the node's containerd configuration names no snapshotter"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cluster::pins::KIND_NODE_IMAGE;

    #[test]
    fn only_a_short_name_gets_a_registry() {
        let digest = KIND_NODE_IMAGE.split_once('@').unwrap().1;
        for (short, path) in
            [(KIND_NODE_IMAGE, format!("kindest/node@{digest}")), ("busybox", "library/busybox:latest".into())]
        {
            let full = full_name(short);
            assert!(
                full.split_once('/').is_some_and(|(registry, rest)| registry.contains('.') && rest == path),
                "{full}"
            );
        }
        for full in ["mirror.invalid/kindest/node:v1", "mirror:5000/app:1", "localhost/app:1"] {
            assert_eq!(full_name(full), full);
        }
    }

    #[test]
    fn the_snapshotter_is_found_in_either_version_of_the_configuration() {
        let unrelated = "[plugins.'io.containerd.transfer.v1.local']\nsnapshotter = ''\n";
        for table in ["'io.containerd.grpc.v1.cri'.containerd", "'io.containerd.cri.v1.images'"] {
            let dump = format!("{unrelated}[plugins.{table}]\nsnapshotter = 'fuse-overlayfs'\n");
            assert_eq!(snapshotter(&dump).unwrap(), "fuse-overlayfs");
        }
        assert!(snapshotter(unrelated).is_err());
    }
}
