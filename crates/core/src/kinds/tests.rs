use serde_json::Value;

use super::*;
use crate::text::{Document, path_text};

fn yaml(text: &str) -> Value {
    Document::parse(&format!("{{ {text} }}")).unwrap().value
}

fn object(kind: &str, fields: &str) -> Value {
    let api_version = Kind::named(kind).map_or("example.com/v1", |kind| kind.api_version);
    yaml(&format!("apiVersion: {api_version}, kind: {kind}, {fields}"))
}

fn container(fields: &str) -> String {
    format!("spec: {{ containers: [{{ name: app, {fields} }}] }}")
}

/// Where the object is not as expected, or nothing.
fn place(kind: &str, found: &str, expected: &str) -> String {
    misfit(&object(kind, found), &yaml(expected)).map(|misfit| path_text(&misfit.path)).unwrap_or_default()
}

#[test]
fn a_kind_has_the_names_that_kubectl_gives_it() {
    for word in ["Deployment", "deployment", "deploy", "deployments", "deployments.apps", "Deployment.apps"] {
        assert_eq!(Kind::named(word).map(Kind::resource).as_deref(), Some("deployments.apps"), "{word}");
    }
    assert_eq!(Kind::named("hpa").unwrap().api_version, "autoscaling/v2");
    assert!(["", "deployments.example.com", "Shard", ".apps"].iter().all(|word| Kind::named(word).is_none()));
}

#[test]
fn a_containers_fields_are_compared_by_their_types() {
    for (found, expected, at) in [
        ("resources: { limits: { cpu: 500m } }", "resources: { limits: { cpu: 0.5 } }", ""),
        ("resources: { limits: { memory: 1G } }", "resources: { limits: { memory: 1Gi } }", "resources.limits.memory"),
        ("env: [{ name: V, value: '1.10' }]", "env: [{ name: V, value: '1.1' }]", "env[0].value"),
        ("env: [{ name: V, value: 1k }]", "env: [{ name: V, value: 1000 }]", "env[0].value"),
        ("env: [{ name: A }, { name: V, value: '5' }]", "env: [{ name: V, value: 5 }, { name: A, value: '' }]", ""),
        ("env: [{ name: A, value: x }]", "env: [{ name: V, value: x }]", "env"),
        ("image: docker.io/library/nginx:latest", "image: nginx", ""),
        ("image: nginx:1.27", "image: nginx", "image"),
        ("image: b", "image: { anyOf: [a, b] }", ""),
        ("image: c", "image: { anyOf: [a, b] }", "image"),
        ("args: [b, a]", "args: [a, b]", "args"),
        ("command: [sleep, '5', '6']", "command: [sleep, '5']", "command"),
        ("command: [sleep], args: ['5']", "command: [sleep, 5]", ""),
        ("command: [sleep, '5']", "command: [sleep], args: ['5']", ""),
        ("args: [sleep, '5']", "command: [sleep, '5']", "command"),
        ("volumeMounts: [{ mountPath: /data/ }]", "volumeMounts: [{ mountPath: /data, readOnly: false }]", ""),
        ("image: a", "securityContext: { privileged: false }", ""),
        ("image: a", "securityContext: { runAsUser: 0 }", "securityContext.runAsUser"),
        (
            "image: a",
            "securityContext: { allowPrivilegeEscalation: false }",
            "securityContext.allowPrivilegeEscalation",
        ),
        ("livenessProbe: { exec: {} }", "livenessProbe: null", "livenessProbe"),
        ("image: a", "livenessProbe: {}", "livenessProbe"),
        ("ports: [{ containerPort: 80, protocol: TCP }]", "ports: { only: [{ containerPort: 80 }] }", ""),
        (
            "ports: [{ containerPort: 80 }, { containerPort: 81 }]",
            "ports: { only: [{ containerPort: 80 }] }",
            "ports[1]",
        ),
        ("ports: [{ containerPort: 80 }]", "ports: []", "ports[0]"),
    ] {
        let wanted = if at.is_empty() { String::new() } else { format!("spec.containers[0].{at}") };
        assert_eq!(place("Pod", &container(found), &container(expected)), wanted, "{found} against {expected}");
    }
}

#[test]
fn other_kinds_have_their_own_equivalents() {
    let by_expression = "spec: { selector: { matchExpressions: [{ key: app, operator: In, values: [api] }] } }";
    let only_api = "spec: { selector: { only: { matchLabels: { app: api } } } }";
    for (kind, found, expected, at) in [
        ("Secret", "data: { key: dGVhbA== }", "stringData: { key: teal }", ""),
        ("Secret", "data: { key: dGVhbAo= }", "stringData: { key: teal }", "stringData.key"),
        ("Secret", "data: { a: dg== }, stringData: 'k:v'", "stringData: { k: v }", "stringData.k"),
        ("Secret", "data: { k: dg== }, stringData: { k: w }", "stringData: { k: w }", ""),
        ("Pod", "spec: {}", "spec: { enableServiceLinks: false }", "spec.enableServiceLinks"),
        (
            "NetworkPolicy",
            "spec: { podSelector: { matchLabels: { a: b } } }",
            "spec: { podSelector: { matchLabels: {} } }",
            "spec.podSelector.matchLabels",
        ),
        ("NetworkPolicy", "spec: { podSelector: {} }", "spec: { podSelector: { matchLabels: {} } }", ""),
        ("Role", "rules: [{ apiGroups: [''], verbs: [get] }]", "rules: { only: [{ verbs: [get] }] }", ""),
        ("Role", "rules: [{ verbs: [get, delete] }]", "rules: { only: [{ verbs: [get] }] }", "rules[0].verbs[1]"),
        ("PodDisruptionBudget", by_expression, only_api, ""),
        (
            "PodDisruptionBudget",
            "spec: { selector: { matchLabels: { app: api, b: c } } }",
            only_api,
            "spec.selector.matchLabels.b",
        ),
        ("PodDisruptionBudget", by_expression, "spec: { selector: {} }", "spec.selector.matchExpressions"),
        ("PodDisruptionBudget", "spec: { minAvailable: 50% }", "spec: { minAvailable: 50 }", "spec.minAvailable"),
        ("Deployment", "status: {}", "spec: { paused: false }, status: { readyReplicas: 0 }", ""),
        ("PersistentVolumeClaim", "spec: {}", "spec: { storageClassName: '' }", "spec.storageClassName"),
        ("Shard", "spec: { cpu: '0.5', size: 2 }", "spec: { cpu: 500m, size: '2' }", ""),
        ("Shard", "spec: { version: '1.10' }", "spec: { version: '1.1' }", "spec.version"),
        ("Shard", "spec: {}", "spec: { enabled: false }", "spec.enabled"),
        ("Shard", "metadata: { labels: { size: 1k } }", "metadata: { labels: { size: 1000 } }", "metadata.labels.size"),
    ] {
        assert_eq!(place(kind, found, expected), at, "{found} against {expected}");
    }
}

#[test]
fn a_field_that_cannot_be_is_named_with_the_nearest_that_can() {
    let said = |kind: &str, expected: &str| {
        let api_version = Kind::named(kind).map_or("example.com/v1", |kind| kind.api_version);
        let objections = root(api_version, kind).objections(&yaml(expected));
        objections.iter().map(|it| format!("{}: {}; {}", path_text(&it.path), it.message, it.fix)).collect::<String>()
    };
    assert_eq!(
        said("Deployment", "spec: { replica: null }"),
        "spec.replica: `spec` has no field `replica`; did you mean `replicas`?"
    );
    for (kind, expected, words) in [
        ("Deployment", "spec: { containers: [] }", "did you mean `template.spec.containers`?"),
        ("Deployment", "replicas: 3", "did you mean `spec.replicas`?"),
        ("Pod", "spec: { containers: { name: a } }", "`containers` holds a list"),
        ("Pod", "spec: { containers: { only: [{ imag: a }] } }", "spec.containers.only[0].imag"),
        ("ConfigMap", "data: { version: 1.10 }", "holds text, and this reads as 1.1"),
        ("ConfigMap", "data: { on: { anyOf: [a, yes] } }", "this reads as true"),
        ("Pod", "spec: { overhead: { cpu: lots } }", "holds a quantity"),
        ("Shard", "metadata: { label: {} }", "did you mean `labels`?"),
    ] {
        assert!(said(kind, expected).contains(words), "{}", said(kind, expected));
    }
    for (kind, expected) in [
        (
            "Deployment",
            "metadata: { labels: { any/name: 5 } }, spec: { replicas: '3', strategy: { rollingUpdate: { maxSurge: 25% } } }",
        ),
        ("CustomResourceDefinition", "spec: { versions: [{ schema: { openAPIV3Schema: { default: 5 } } }] }"),
        ("Shard", "spec: { anything: [1.5] }"),
    ] {
        assert_eq!(said(kind, expected), "");
    }
}
