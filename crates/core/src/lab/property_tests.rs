//! Seeded properties of reading a lab.

use fastrand::Rng;

use super::request::Request;
use super::{Lab, LabSource};
use crate::arbitrary::pick;
use crate::error::Exit;

#[test]
fn a_damaged_lab_loads_or_is_refused_with_a_place() {
    let whole = LabSource::built_in("rbac-basics");
    let slips = ["", "{{", "{% if", "[", ": ", "'", "-1", "99999999999999999999", "null", "\n- ", "*a", "値", "("];
    let mut refused = 0;
    for seed in 0..150 {
        let mut rng = Rng::with_seed(seed);
        let mut lab = whole.clone();
        let text = lab.files.get_mut("lab.yaml").unwrap();
        let mut words: Vec<&str> = text.split(' ').collect();
        let at = rng.usize(..words.len());
        words[at] = pick(&mut rng, &slips);
        *text = words.join(" ");
        if let Err(error) = Lab::load(&lab, "1", "en") {
            assert_eq!(error.fault.exit(), Exit::BadUsage, "{seed}");
            assert!(!error.problems.is_empty(), "{seed}: {error}");
            assert!(error.problems.iter().all(|problem| problem.line > 0 && !problem.file.is_empty()), "{seed}");
            refused += 1;
        }
    }
    assert!(refused > 50, "{refused}");
}

#[test]
fn a_request_reads_back_with_its_flags_in_any_order() {
    for seed in 0..200 {
        let mut rng = Rng::with_seed(seed);
        let (group, written_group) = pick(&mut rng, &[("", ""), ("apps", ".apps"), ("a.k8s.io", ".a.k8s.io")]);
        let (name, written_name) = pick(&mut rng, &[("", ""), ("web.v2", "/web.v2")]);
        let namespaces = [(None, ""), (Some(""), "-A"), (Some("a"), "-n a"), (Some("a"), "--namespace=a")];
        let (namespace, namespace_flag) = pick(&mut rng, &namespaces);
        let (subresource, subresource_flag) = pick(&mut rng, &[("", ""), ("scale", "--subresource scale")]);
        let mut flags = [namespace_flag, subresource_flag];
        rng.shuffle(&mut flags);
        let read = Request::try_from(format!("get things{written_group}{written_name} {}", flags.join(" "))).unwrap();
        assert_eq!([&read.resource, &read.group, &read.name, &read.subresource], ["things", group, name, subresource]);
        assert_eq!(read.namespace.as_deref(), namespace);
    }
}
