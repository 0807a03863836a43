//! The packages of npm's lock file, in the forms that Deno reads.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::error::{Context, Error, Result};

pub(super) const NPM_LOCK: &str = "package-lock.json";

#[derive(Deserialize)]
struct NpmLock {
    /// By where npm would put each. The project itself has the empty path.
    packages: BTreeMap<String, Entry>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    version: Option<String>,
    integrity: Option<String>,
    #[serde(default)]
    dev: bool,
    #[serde(default)]
    dev_optional: bool,
}

#[derive(Debug)]
pub(super) struct Package {
    name: String,
    version: String,
    integrity: String,
}

/// The locked packages, without those for development.
pub(super) fn packages(npm_lock: &[u8]) -> Result<Vec<Package>> {
    let lock: NpmLock = serde_json::from_slice(npm_lock).context(format!("read the web page's {NPM_LOCK}"))?;
    let package = |(path, entry): (String, Entry)| {
        let refusal = |why: &str| Error::environment(format!("the web page's {NPM_LOCK} {why}: {path}"));
        let Some(name) = path.strip_prefix("node_modules/").filter(|name| !name.contains("/node_modules/")) else {
            return Err(refusal("has a nested package").with_help("keep one version of each, as `npm dedupe` does"));
        };
        let integrity = entry.integrity.filter(|integrity| integrity.starts_with("sha512-"));
        let Some((version, integrity)) = entry.version.zip(integrity) else {
            return Err(refusal("has a package with no SHA-512").with_help("make it again with `npm install`"));
        };
        Ok(Package { name: name.to_owned(), version, integrity })
    };
    let is_needed = |(path, entry): &(String, Entry)| !path.is_empty() && !entry.dev && !entry.dev_optional;
    lock.packages.into_iter().filter(is_needed).map(package).collect()
}

/// A `package.json` that asks for each package by its exact version.
pub(super) fn manifest(packages: &[Package]) -> Value {
    let dependencies: Value = packages.iter().map(|package| (&package.name, package.version.as_str())).collect();
    json!({ "type": "module", "dependencies": dependencies })
}

/// A `deno.lock` with these packages, their hashes and no others. From Deno's `own` it takes only where they are.
pub(super) fn for_deno(packages: &[Package], own: &Value) -> Value {
    let (mut specifiers, mut locked) = (Map::new(), Map::new());
    for Package { name, version, integrity } in packages {
        let (id, mut entry) = (format!("{name}@{version}"), json!({ "integrity": integrity }));
        // Deno adds a package's peers to its id, and gives no address for the public registry.
        let is_same =
            |other: &str| other.strip_prefix(&id).is_some_and(|rest| rest.is_empty() || rest.starts_with('_'));
        let found = own["npm"].as_object().into_iter().flatten().find(|(other, _)| is_same(other));
        if let Some(address) = found.and_then(|(_, found)| found.get("tarball")) {
            entry["tarball"] = address.clone();
        }
        specifiers.insert(format!("npm:{id}"), json!(version));
        locked.insert(id, entry);
    }
    let workspace = json!({ "packageJson": { "dependencies": Vec::from_iter(specifiers.keys()) } });
    json!({ "version": "5", "specifiers": specifiers, "npm": locked, "workspace": workspace })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(entries: Value) -> Result<Vec<Package>> {
        packages(json!({ "packages": entries }).to_string().as_bytes())
    }

    #[test]
    fn a_mirror_says_where_packages_are_and_not_what_they_hold() {
        let packages = read(json!({
            "": { "dependencies": { "@a/b": "^1" } },
            "node_modules/@a/b": { "version": "1.2.3", "integrity": "sha512-x" },
            "node_modules/linter": { "version": "1.0.0", "integrity": "sha512-y", "dev": true },
        }))
        .unwrap();
        assert_eq!(manifest(&packages)["dependencies"], json!({ "@a/b": "1.2.3" }));
        let own = json!({ "npm": {
            "@a/b@1.2.30": { "tarball": "newer" },
            "@a/b@1.2.3_c@1.0.0": { "integrity": "sha512-z", "tarball": "mirrored", "dependencies": ["c"] },
        } });
        let expected = json!({ "@a/b@1.2.3": { "integrity": "sha512-x", "tarball": "mirrored" } });
        assert_eq!(for_deno(&packages, &own)["npm"], expected);
    }

    #[test]
    fn a_package_that_cannot_be_checked_or_placed_is_refused() {
        let refusal = |path: &str, entry: Value| read(json!({ path: entry })).unwrap_err().message;
        assert!(refusal("node_modules/a", json!({ "version": "1.0.0" })).ends_with("no SHA-512: node_modules/a"));
        let sound = json!({ "version": "1.0.0", "integrity": "sha512-x" });
        assert!(refusal("node_modules/a/node_modules/b", sound).contains("nested"));
    }
}
