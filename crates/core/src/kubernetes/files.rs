//! The files that volumes put into a container.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::configuration::{Content, Sources};
use super::workload::{Workload, capital};
use super::{Judged, Work, because, env, items, listed, text};

#[derive(Deserialize)]
pub struct GetsFile {
    workload: Value,
    #[serde(flatten)]
    sources: Sources,
    container: Option<String>,
    path: String,
    content: Value,
    from: Option<String>,
    key: Value,
    read_only: bool,
}

/// A path from the root, with no `.`, `..`, or slash to spare.
pub fn absolute(path: &str) -> PathBuf {
    let mut whole = PathBuf::from("/");
    for part in Path::new(path).components() {
        match part {
            Component::Normal(name) => whole.push(name),
            Component::ParentDir => drop(whole.pop()),
            _ => {}
        }
    }
    whole
}

pub fn mount_point(mount: &Value) -> PathBuf {
    absolute(text(&mount["mountPath"]))
}

/// The deepest mount above a path hides the others.
fn mount_over<'a>(container: &'a Value, path: &Path) -> Option<&'a Value> {
    let above = items(&container["volumeMounts"]).iter().filter(|mount| path.starts_with(mount_point(mount)));
    above.max_by_key(|mount| mount_point(mount).components().count())
}

impl GetsFile {
    fn is_folder(&self) -> bool {
        self.path.ends_with('/')
    }

    pub fn judge(&self, work: &Work) -> Judged {
        let (workload, path) = (Workload::new(&self.workload)?, absolute(&self.path));
        let is_close = |container: &Value| mount_over(container, &path).is_some();
        workload.in_some_container(self.container.as_deref(), is_close, |container| {
            let whose = workload.naming(container);
            // A folder may be filled by mounts of single files.
            let within =
                items(&container["volumeMounts"]).iter().filter(|mount| mount_point(mount).parent() == Some(&path));
            let within = within.filter(|mount| self.is_folder() && mount["subPath"].is_string());
            let mounts = mount_over(container, &path).into_iter().chain(within);
            let outcomes = mounts.map(|mount| self.judge_mount(workload, container, mount, work));
            outcomes.reduce(Result::or).unwrap_or_else(|| {
                let points = listed(items(&container["volumeMounts"]).iter().map(|mount| text(&mount["mountPath"])));
                because(format!(
                    "No volume is mounted at or above {} in {whose}. Its mounts: {points}.",
                    path.display()
                ))
            })
        })
    }

    fn judge_mount(&self, workload: Workload, container: &Value, mount: &Value, work: &Work) -> Judged {
        let (path, whose, point) = (absolute(&self.path), workload.naming(container), mount_point(mount));
        let volumes = items(&workload.spec()["volumes"]);
        work.spend(volumes.len())?;
        let volume = volumes.iter().find(|volume| volume["name"] == mount["name"]).unwrap_or(&Value::Null);
        let Some(held) = self.files_of(volume, workload, work)? else {
            return because(format!(
                "In {whose}, {} is in the volume {}, which is not made from a ConfigMap or a Secret.",
                path.display(),
                text(&mount["name"])
            ));
        };
        let part = match mount["subPathExpr"].as_str() {
            Some(source) => {
                let environment = env::environment(workload, container, &self.sources, work)?;
                env::expand(source, &environment, work)?.text.unwrap_or_else(|| source.to_owned())
            }
            None => text(&mount["subPath"]).to_owned(),
        };
        let root = absolute(&part);
        let placed = |(inner, content): (&PathBuf, _)| Some((point.join(inner.strip_prefix(&root).ok()?), content));
        let files: Vec<(PathBuf, &Content)> = held.iter().filter_map(placed).collect();
        let asked = files.iter().filter(|(own, _)| own.starts_with(&path) && (*own != path) == self.is_folder());
        let outcomes = asked.map(|(own, content)| {
            let what = format!("The file {} of {whose}", shown(own));
            content.ensure_from(&what, self.from.as_deref(), &self.key)?;
            content.ensure_is(&what, &self.content, |text| text.trim_end_matches(['\r', '\n']))
        });
        outcomes.reduce(Result::or).unwrap_or_else(|| {
            let hint = if files.is_empty() && !part.is_empty() {
                format!("The volume has nothing at the subPath {part}.")
            } else if point == path && !files.is_empty() && !self.is_folder() {
                "That is a folder, with a file for each key. A subPath mounts one file.".to_owned()
            } else {
                format!(
                    "The mount at {} gives it {}.",
                    point.display(),
                    listed(files.iter().map(|(own, _)| shown(own)))
                )
            };
            let within = if self.is_folder() { "in " } else { "" };
            because(format!("{} gets no file {within}{}. {hint}", capital(&whose), path.display()))
        })?;
        if self.read_only && mount["readOnly"] != true {
            return because(format!("The mount at {} in {whose} does not say `readOnly: true`.", point.display()));
        }
        Ok(())
    }

    /// By their paths within the volume. Gives nothing for a sort of volume whose files the API does not know.
    fn files_of(&self, volume: &Value, workload: Workload, work: &Work) -> Judged<Option<BTreeMap<PathBuf, Content>>> {
        if !["configMap", "secret", "downwardAPI", "projected"].iter().any(|sort| volume[sort].is_object()) {
            return Ok(None);
        }
        work.read(volume)?;
        let user = format!("The volume {} of {}", text(&volume["name"]), workload.title());
        let mut files = BTreeMap::new();
        for source in std::iter::once(volume).chain(items(&volume["projected"]["sources"])) {
            for item in items(&source["downwardAPI"]["items"]) {
                files.insert(absolute(text(&item["path"])), Content::of_field(item, workload));
            }
            if let Some(path) = source["serviceAccountToken"]["path"].as_str() {
                let origins = [("serviceAccountToken".to_owned(), String::new())].into();
                files.insert(absolute(path), Content { text: None, origins });
            }
            let stores = [("ConfigMap", &source["configMap"]), ("Secret", &source["secret"])];
            let Some((kind, reference)) = stores.into_iter().find(|(_, reference)| reference.is_object()) else {
                continue;
            };
            let Some(store) = self.sources.find(kind, reference, &user, work)? else { continue };
            let chosen = items(&reference["items"]).iter().map(|item| (text(&item["key"]), text(&item["path"])));
            let all = store.keys(true).filter(|_| items(&reference["items"]).is_empty()).map(|key| (key, key));
            for (key, path) in chosen.chain(all) {
                match store.get(key, true, work)? {
                    Some(content) => drop(files.insert(absolute(path), content)),
                    None if reference["optional"] == true => {}
                    None => return store.lacks(key, &user),
                }
            }
        }
        Ok(Some(files))
    }
}

/// Joining an empty path leaves a slash at the end.
fn shown(path: &Path) -> String {
    path.components().as_path().display().to_string()
}
