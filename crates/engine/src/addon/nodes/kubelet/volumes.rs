//! Whether a Pod's volumes can be mounted, and which files they supply.

use std::path::Path;

use serde_json::Value;

use super::container::{Container, LISTS};
use super::env::{Variables, expand};
use super::world::{CLAIM, CONFIG_MAP, Look, SECRET, fields, not_found};
use crate::addon::control::Kind;
use crate::addon::events::Event;
use crate::addon::object::{entry, items, name, namespace, text};

/// Every Pod mounts this, and a controller puts it into every namespace a moment after that is made.
const ROOT_CA: &str = "kube-root-ca.crt";
/// The folders of a node in which anything may be.
const SYSTEM_FOLDERS: [&str; 11] =
    ["/bin", "/boot", "/dev", "/etc", "/lib", "/lib64", "/proc", "/run", "/sbin", "/sys", "/usr"];
/// Its other folders. Below `/var`, anything may be in them. The rest are empty.
const OTHER_FOLDERS: [&str; 12] =
    ["/", "/home", "/media", "/mnt", "/opt", "/root", "/srv", "/tmp", "/var", "/var/lib", "/var/log", "/var/run"];

/// Whether every volume that a container uses is ready. It warns of each that is not.
pub fn mount(look: &mut Look) -> bool {
    let volumes = items(&look.pod["spec"]["volumes"]).iter().filter(|volume| users(look.pod, volume) > 0);
    let problems: Vec<_> = volumes.filter_map(|volume| ensure_ready(look, volume).err()).collect();
    look.events.extend(problems.iter().map(|why| Event::warning("FailedMount", why)));
    problems.is_empty()
}

/// How many containers use `volume`.
fn users(pod: &Value, volume: &Value) -> usize {
    users_in(pod, volume, "volumeMounts") + users_in(pod, volume, "volumeDevices")
}

fn users_in(pod: &Value, volume: &Value, key: &str) -> usize {
    let containers = LISTS.iter().flat_map(|(list, ..)| items(&pod["spec"][list]));
    containers.filter(|container| !entry(&container[key], "name", text(&volume["name"])).is_null()).count()
}

fn ensure_ready<'a>(look: &Look<'a>, volume: &'a Value) -> Result<(), String> {
    let own = text(&volume["name"]);
    let set_up = |why| format!("MountVolume.SetUp failed for volume {own:?} : {why}");
    if let Some(driver) = volume["csi"]["driver"].as_str() {
        let cause = format!("driver name {driver} not found in the list of registered CSI drivers");
        return Err(set_up(format!("kubernetes.io/csi: mounter.SetUpAt failed to get CSI client: {cause}")));
    }
    let generated = volume["ephemeral"].is_object().then(|| format!("{}-{own}", name(look.pod)));
    if let Some(claim) = volume["persistentVolumeClaim"]["claimName"].as_str().or(generated.as_deref()) {
        let of_claim = |why: &str| format!("error processing PVC {}/{claim}: {why}", namespace(look.pod));
        let cause = match look.find(CLAIM, claim) {
            Some(found) if found["status"]["phase"] == "Bound" => {
                let mode = text(&found["spec"]["volumeMode"]);
                let wrong = if mode == "Block" { "volumeMounts" } else { "volumeDevices" };
                if users_in(look.pod, volume, wrong) == 0 {
                    return Ok(());
                }
                format!("volume {own} has volumeMode {mode}, but is specified in {wrong}")
            }
            Some(_) => of_claim("PVC is not bound"),
            None => {
                of_claim(&format!("failed to fetch PVC from API server: persistentvolumeclaims {claim:?} not found"))
            }
        };
        return Err(format!(
            "Unable to attach or mount volumes: unmounted volumes=[{own}], unattached volumes=[], \
             failed to process volumes=[{own}]: {cause}"
        ));
    }
    ensure_on_host(&volume["hostPath"]).and_then(|()| files(look, volume)).map(drop).map_err(set_up)
}

/// A simulated node is taken to be a new Linux machine.
fn ensure_on_host(source: &Value) -> Result<(), String> {
    let path = Path::new(text(&source["path"]));
    let is_folder = SYSTEM_FOLDERS.iter().chain(&OTHER_FOLDERS).any(|folder| path == Path::new(folder));
    let open = SYSTEM_FOLDERS.iter().chain(OTHER_FOLDERS.iter().filter(|folder| folder.starts_with("/var/")));
    let may_exist = open.into_iter().any(|folder| path.starts_with(folder));
    let (wanted, fits) = match text(&source["type"]) {
        "Directory" => ("directory", is_folder || may_exist),
        "File" => ("file", !is_folder && may_exist),
        "FileOrCreate" => ("file", !is_folder),
        "Socket" => ("socket file", !is_folder && may_exist),
        "CharDevice" => ("character device", !is_folder && path.starts_with("/dev")),
        "BlockDevice" => ("block device", !is_folder && path.starts_with("/dev")),
        _ => return Ok(()),
    };
    if fits { Ok(()) } else { Err(format!("hostPath type check failed: {} is not a {wanted}", path.display())) }
}

/// The files in a volume that is made from the API's objects. Of any other, they are not known.
fn files<'a>(look: &Look<'a>, volume: &'a Value) -> Result<Option<Vec<&'a str>>, String> {
    let is_projected = volume["projected"].is_object();
    if !is_projected && ["configMap", "secret", "downwardAPI"].iter().all(|key| volume[key].is_null()) {
        return Ok(None);
    }
    let sources = if is_projected { items(&volume["projected"]["sources"]) } else { std::slice::from_ref(volume) };
    let mut found = Vec::new();
    let mut problems = Vec::new();
    for source in sources {
        for (kind, key) in [(CONFIG_MAP, "configMap"), (SECRET, "secret")] {
            match projection(look, kind, &source[key]) {
                Ok(paths) => found.extend(paths),
                Err(why) if problems.contains(&why) => {}
                Err(why) => problems.push(why),
            }
        }
        let others = items(&source["downwardAPI"]["items"]).iter().chain([&source["serviceAccountToken"]]);
        found.extend(others.filter_map(|item| item["path"].as_str()));
    }
    match problems.as_slice() {
        [] => Ok(Some(found)),
        [only] => Err(only.clone()),
        several => Err(format!("[{}]", several.join(", "))),
    }
}

fn projection<'a>(look: &Look<'a>, kind: Kind, source: &'a Value) -> Result<Vec<&'a str>, String> {
    let name = source["secretName"].as_str().unwrap_or(text(&source["name"]));
    let is_optional = source.is_null() || source["optional"] == true;
    let Some(object) = look.find(kind, name) else {
        let is_harmless = is_optional || kind == CONFIG_MAP && name == ROOT_CA;
        return if is_harmless { Ok(Vec::new()) } else { Err(not_found(kind, name)) };
    };
    let keys: Vec<_> =
        fields(&object["data"]).chain(fields(&object["binaryData"])).map(|(key, _)| key.as_str()).collect();
    let (present, absent): (Vec<_>, Vec<_>) =
        items(&source["items"]).iter().partition(|item| keys.contains(&text(&item["key"])));
    match absent.first().filter(|_| !is_optional).map(|item| text(&item["key"])) {
        Some(key) if kind == SECRET => Err(format!("references non-existent secret key: {key}")),
        Some(key) => Err(format!("configmap references non-existent config key: {key}")),
        None if items(&source["items"]).is_empty() => Ok(keys),
        None => Ok(present.iter().map(|item| text(&item["path"])).collect()),
    }
}

/// A mount of one file into a volume that is made from the API's objects, and its index. The kubelet has put a folder there.
pub fn file_on_folder<'a>(look: &Look<'a>, container: &Container<'a>) -> Option<(usize, &'a Value)> {
    let mounts = items(&container.spec["volumeMounts"]);
    let place = |mount: &Value| Path::new("/").join(text(&mount["mountPath"]));
    let files_of =
        |mount: &Value| files(look, entry(&look.pod["spec"]["volumes"], "name", text(&mount["name"]))).ok()?;
    mounts.iter().enumerate().filter(|(_, mount)| mount["subPath"].is_string()).find(|(_, mount)| {
        let above = mounts.iter().filter(|it| place(it) != place(mount) && place(mount).starts_with(place(it)));
        let nearest = above.max_by_key(|it| place(it).components().count());
        nearest.filter(|it| it["subPath"].is_null()).and_then(files_of).is_some()
            && files_of(mount).is_some_and(|files| files.contains(&text(&mount["subPath"])))
    })
}

/// Whether a volume gives `container` the file `wanted`, or the folder if that ends in a slash.
pub fn supplies<'a>(look: &Look<'a>, container: &Container, variables: &Variables, wanted: &str) -> bool {
    let mounts = items(&container.spec["volumeMounts"]).iter().filter_map(|mount| {
        Some((mount, Path::new(wanted).strip_prefix(Path::new("/").join(text(&mount["mountPath"]))).ok()?))
    });
    // A mount hides whatever one above it has there.
    let Some((mount, below)) = mounts.min_by_key(|(_, below)| below.components().count()) else { return false };
    let volume = entry(&look.pod["spec"]["volumes"], "name", text(&mount["name"]));
    let part = mount["subPath"].as_str().map_or_else(|| expand(text(&mount["subPathExpr"]), variables), str::to_owned);
    let inside = Path::new(&part).join(below);
    let is_folder = wanted.ends_with('/');
    match files(look, volume) {
        Ok(Some(files)) if is_folder => {
            files.iter().any(|file| Path::new(file).starts_with(&inside) && Path::new(file) != inside)
        }
        Ok(Some(files)) => files.iter().any(|file| Path::new(file) == inside),
        // Only another container could have put a file into an emptyDir.
        Ok(None) => volume["emptyDir"].is_null() || below.as_os_str().is_empty() || users(look.pod, volume) > 1,
        Err(_) => false,
    }
}
