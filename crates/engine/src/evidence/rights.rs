//! Every right that RBAC gives a user now, beyond those that Kubernetes gives to all.

use indexmap::IndexSet;
use serde_json::{Value, json};

use super::access::groups_of;
use super::{Fact, LabCluster};
use crate::cluster::{Api, wait_until};
use crate::error::{Context, Result};
use crate::lab::format::RightsSource;
use crate::lab::request::Request;

/// A few rules can multiply out to millions of rights, and the first ones tell enough.
const MAX_RIGHTS: usize = 1000;

/// What Kubernetes' own bindings give to every user, or to every ServiceAccount.
const EVERYONES: [(&str, &str); 3] = [
    (
        "create",
        "selfsubjectaccessreviews.authorization.k8s.io selfsubjectrulesreviews.authorization.k8s.io selfsubjectreviews.authentication.k8s.io",
    ),
    ("get list watch", "clustertrustbundles.certificates.k8s.io"),
    (
        "get",
        "/api /api/* /apis /apis/* /healthz /livez /readyz /openapi /openapi/* /version /version/ \
        /.well-known/openid-configuration /.well-known/openid-configuration/ /openid/v1/jwks /openid/v1/jwks/",
    ),
];

pub(super) async fn gather(lab_cluster: &LabCluster<'_>, source: &RightsSource) -> Result<Fact> {
    let list = async |resource: &str| -> Result<Vec<Value>> {
        let listed = lab_cluster.api.get_path(&format!("/apis/rbac.authorization.k8s.io/v1/{resource}")).await?;
        Ok(items(&listed.context(format!("list the {resource}"))?["items"]).to_vec())
    };
    let (roles, cluster_roles, bindings, cluster_bindings) =
        futures::try_join!(list("roles"), list("clusterroles"), list("rolebindings"), list("clusterrolebindings"))?;
    let (roles, bindings) = ([roles, cluster_roles].concat(), [bindings, cluster_bindings].concat());
    Ok(Value::from(rights(source, &lab_cluster.lab.namespace, &roles, &bindings)).into())
}

/// In a new cluster `view`, `edit` and `admin` are empty until a controller fills each in from the one before.
pub(super) async fn await_aggregated_roles(api: &Api) -> Result<()> {
    wait_until("fill in its built-in roles", || async {
        let admin = api.get_path("/apis/rbac.authorization.k8s.io/v1/clusterroles/admin").await?.unwrap_or_default();
        // Only `view` has this.
        Ok(items(&admin["rules"]).iter().any(|rule| items(&rule["resources"]).iter().any(|it| it == "pods/log")))
    })
    .await
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn rights(source: &RightsSource, home: &str, roles: &[Value], bindings: &[Value]) -> Vec<Value> {
    let groups = groups_of(&source.user, &source.groups);
    let is_bound = |binding: &&Value| {
        items(&binding["subjects"]).iter().any(|subject| match (text(&subject["kind"]), text(&subject["name"])) {
            ("User", name) => name == source.user,
            ("Group", name) => groups.iter().any(|group| group == name),
            (_, name) => {
                let own = subject["namespace"].as_str().unwrap_or(text(&binding["metadata"]["namespace"]));
                source.user == format!("system:serviceaccount:{own}:{name}")
            }
        })
    };
    let granted = bindings.iter().filter(is_bound).flat_map(|binding| {
        let (namespace, role) = (text(&binding["metadata"]["namespace"]), &binding["roleRef"]);
        let place = if role["kind"] == "Role" { namespace } else { "" };
        let role = roles
            .iter()
            .find(|it| it["metadata"]["name"] == role["name"] && text(&it["metadata"]["namespace"]) == place);
        let kind = if namespace.is_empty() { "ClusterRoleBinding" } else { "RoleBinding" };
        let name = format!("{kind} {}", text(&binding["metadata"]["name"]));
        let rules = role.into_iter().flat_map(|role| items(&role["rules"]));
        rules.flat_map(move |rule| requests(rule, namespace)).map(move |request| (request, name.clone()))
    });
    let is_extra = |request: &Request| {
        !is_everyones(request) && !source.besides.iter().any(|allowed| covers(allowed, request, home))
    };
    let extra = granted.filter(|(request, _)| is_extra(request));
    extra
        .take(MAX_RIGHTS)
        .map(|(request, binding)| json!({ "request": words(&request, home), "binding": binding }))
        .collect()
}

/// Each request that one rule allows in `namespace`, which is empty for all.
fn requests<'a>(rule: &'a Value, namespace: &'a str) -> impl Iterator<Item = Request> + 'a {
    // Words that are repeated would multiply out without ever giving a new right.
    let texts = |key: &'static str| items(&rule[key]).iter().map(text).collect::<IndexSet<&str>>().into_iter();
    let names = move || texts("resourceNames").chain(items(&rule["resourceNames"]).is_empty().then_some(""));
    let objects = texts("apiGroups").flat_map(move |group| {
        texts("resources").flat_map(move |resource| {
            let (resource, subresource) = resource.split_once('/').unwrap_or((resource, ""));
            names().map(move |name| [group, resource, subresource, name])
        })
    });
    // A RoleBinding cannot grant a path that is not a resource.
    let paths = texts("nonResourceURLs").filter(|_| namespace.is_empty()).map(|path| ["", path, "", ""]);
    objects.chain(paths).flat_map(move |target| {
        texts("verbs").map(move |verb| {
            let [group, resource, subresource, name] = target.map(str::to_owned);
            let (verb, namespace) = (verb.to_owned(), Some(namespace.to_owned()));
            Request { words: String::new(), verb, resource, group, name, subresource, namespace }
        })
    })
}

fn is_everyones(request: &Request) -> bool {
    let target = if request.group.is_empty() {
        request.resource.clone()
    } else {
        format!("{}.{}", request.resource, request.group)
    };
    let has = |list: &str, word: &str| list.split_whitespace().any(|own| own == word);
    request.subresource.is_empty()
        && EVERYONES.iter().any(|(verbs, targets)| has(verbs, &request.verb) && has(targets, &target))
}

fn covers(allowed: &Request, granted: &Request, home: &str) -> bool {
    let fits = |allowed: &str, granted: &str| allowed == "*" || allowed == granted;
    let namespace = allowed.namespace.as_deref().unwrap_or(home);
    fits(&allowed.verb, &granted.verb)
        && fits(&allowed.group, &granted.group)
        && fits(&allowed.resource, &granted.resource)
        && fits(&allowed.subresource, &granted.subresource)
        && (allowed.name.is_empty() || allowed.name == granted.name)
        && (namespace.is_empty() || Some(namespace) == granted.namespace.as_deref())
}

/// The request as a lab would write it.
fn words(request: &Request, home: &str) -> String {
    let part = |lead: &str, value: &str| if value.is_empty() { String::new() } else { format!("{lead}{value}") };
    let place = match request.namespace.as_deref() {
        Some("") => " -A".to_owned(),
        other => part(" -n ", other.filter(|namespace| *namespace != home).unwrap_or_default()),
    };
    let (group, name) = (part(".", &request.group), part("/", &request.name));
    format!(
        "{} {}{group}{name}{place}{}",
        request.verb,
        request.resource,
        part(" --subresource=", &request.subresource)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_right_beyond_the_given_ones_is_listed() {
        let rule = |verbs, group, resources, names| json!({ "verbs": verbs, "apiGroups": [group], "resources": resources, "resourceNames": names });
        let roles = [
            json!({ "metadata": { "name": "basic" }, "rules": [{ "verbs": ["get"], "nonResourceURLs": ["/api", "/metrics"] }] }),
            json!({ "metadata": { "name": "r", "namespace": "lab" }, "rules": [
                rule(json!(["get", "*"]), "", json!(["secrets"]), json!(["a"])),
                rule(json!(["get"]), "apps", json!(["deployments/scale"]), json!(null)),
            ] }),
            json!({ "metadata": { "name": "r" }, "rules": [rule(json!(["get"]), "", json!(["secrets"]), json!([]))] }),
        ];
        let binding = |metadata, kind, subject| json!({ "metadata": metadata, "roleRef": { "kind": kind, "name": "r" }, "subjects": [subject] });
        let (account, all) = (
            json!({ "kind": "ServiceAccount", "name": "web" }),
            json!({ "kind": "Group", "name": "system:authenticated" }),
        );
        let bindings = [
            binding(json!({ "name": "own", "namespace": "lab" }), "Role", account.clone()),
            binding(json!({ "name": "namesake", "namespace": "other" }), "ClusterRole", account),
            binding(json!({ "name": "everyone" }), "ClusterRole", all.clone()),
            json!({ "metadata": { "name": "built-in" }, "roleRef": { "kind": "ClusterRole", "name": "basic" }, "subjects": [all] }),
        ];
        let besides = vec![Request::try_from("get secrets".to_owned()).unwrap()];
        let source = RightsSource { user: "system:serviceaccount:lab:web".into(), groups: Vec::new(), besides };
        let found = rights(&source, "lab", &roles, &bindings);
        assert_eq!(
            found.iter().map(|it| format!("{}, {}", text(&it["request"]), text(&it["binding"]))).collect::<Vec<_>>(),
            [
                "* secrets/a, RoleBinding own",
                "get deployments.apps --subresource=scale, RoleBinding own",
                "get secrets -A, ClusterRoleBinding everyone",
                "get /metrics -A, ClusterRoleBinding built-in",
            ]
        );
    }
}
