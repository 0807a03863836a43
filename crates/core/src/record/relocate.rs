//! Pointing a script's hard-coded paths at the copy that it is run on.
//!
//! A script may find its files by the path that they had on the learner's machine, which is a right answer there.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// An absolute path or one from the home folder: bare, or filling a pair of quotes, where it may hold spaces.
static PATH: LazyLock<Regex> = LazyLock::new(|| {
    let home = r#"~|"\$HOME"|"\$\{HOME\}"|\$HOME|\$\{HOME\}"#;
    let quoted = r#"(?<open>["'])(?<quoted_home>\$HOME|\$\{HOME\})?(?<quoted>/[^"'$`\n;|&<>:]+)["']"#;
    Regex::new(&format!(r#"(?m)(?<before>^|[\s=<>(]|:-)(?:{quoted}|["']?(?<home>{home})?(?<bare>(?:/(?:\\ |[^\s/"'$`;|&<>(){{}}:])+)+))"#)).expect("the pattern is valid")
});

/// kubectl or jq by the path that it has on some machine.
static TOOL: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)(^|[\s=("'`|]|:-)(?:~|\$HOME|\$\{HOME\})?(?:/[\w.@+-]+)*/bin/(kubectl|jq)\b"#)
        .expect("the pattern is valid")
});

/// Places that are never a learner's workspace.
const SYSTEM: [&str; 9] = ["/bin", "/dev", "/etc", "/lib", "/proc", "/sbin", "/sys", "/usr", "/apis"];

/// A set of folders, as a tree, so that a path is looked up in one pass however many there are.
#[derive(Default)]
struct Folders<'a> {
    /// From a node and a name to the node below. The root is 0.
    children: HashMap<(usize, &'a str), usize>,
    members: HashSet<usize>,
}

impl<'a> Folders<'a> {
    fn insert(&mut self, folder: &'a str) {
        let mut node = 0;
        for name in folder.split('/') {
            let unused = self.children.len() + 1;
            node = *self.children.entry((node, name)).or_insert(unused);
        }
        self.members.insert(node);
    }

    /// What follows the deepest folder that `path` is in.
    fn rest_of(&self, path: &'a str) -> Option<&'a str> {
        let mut node = 0;
        let mut start = 0;
        let mut rest = None;
        for name in path.split('/') {
            let Some(child) = self.children.get(&(node, name)) else { break };
            node = *child;
            if self.members.contains(&node) {
                rest = Some(&path[start + name.len()..]);
            }
            start += name.len() + 1;
        }
        rest
    }
}

pub struct Layout<'a> {
    /// Where the copy of the workspace is.
    pub workspace: &'a str,
    /// What stands in for `/tmp`.
    pub tmp: &'a str,
    /// The lab's files in the workspace.
    pub files: &'a [&'a str],
    /// What the learner's folder is likely to be called.
    pub folder_names: &'a [&'a str],
}

impl Layout<'_> {
    /// The part of `path` that was the workspace, if it plainly led there.
    fn workspace_in<'p>(&self, path: &'p str, is_folder_like: bool) -> Option<&'p str> {
        let path = path.trim_end_matches('/');
        if SYSTEM
            .iter()
            .any(|system| path.strip_prefix(system).is_some_and(|rest| rest.is_empty() || rest.starts_with('/')))
        {
            return None;
        }
        let holder = self.files.iter().find_map(|file| path.strip_suffix(file)?.strip_suffix('/'));
        let named = self.folder_names.iter().any(|name| path.rsplit('/').next() == Some(name));
        holder.or((named || is_folder_like).then_some(path))
    }

    pub fn relocate(&self, script: &str) -> String {
        let script = &*TOOL.replace_all(script, "$1$2");
        let parts = |found: &Captures| {
            let path = found.name("quoted").or(found.name("bare")).expect("one of them matched");
            let home = found.name("quoted_home").or(found.name("home"));
            (home.map(|home| home.start()), path.range())
        };
        // First learn which folders were the workspace, then move everything below them.
        let mut in_home = Folders::default();
        let mut absolute = Folders::default();
        for found in PATH.captures_iter(script) {
            let (home, range) = parts(&found);
            let lead = script[..found.get_match().start() + found["before"].len()].trim_end();
            let personal = home.is_some()
                || ["/home/", "/root/", "/Users/", "/mnt/", "/work"]
                    .iter()
                    .any(|start| script[range.clone()].starts_with(start));
            let plain_name =
                !script[range.clone()].rsplit('/').next().is_some_and(|name| name.contains('.') || name == "bin");
            let is_folder_like = personal
                && plain_name
                && (lead.ends_with("cd") || lead.ends_with('=') || lead.ends_with(":-"))
                && !script[range.clone()].contains("/.");
            match self.workspace_in(&script[range], is_folder_like) {
                Some(folder) if home.is_some() => in_home.insert(folder),
                Some(folder) if !folder.is_empty() => absolute.insert(folder),
                _ => {}
            }
        }
        let replace = |found: &Captures| {
            let whole = found.get_match();
            let (home, range) = parts(found);
            let path = &script[range.clone()];
            let below =
                |folder: &str| path.strip_prefix(folder).filter(|rest| rest.is_empty() || rest.starts_with('/'));
            let folders = if home.is_some() { &in_home } else { &absolute };
            let moved = folders.rest_of(path).map(|rest| (self.workspace, rest));
            let moved = moved.or_else(|| {
                ["/tmp", "/var/tmp"].into_iter().filter(|_| home.is_none()).find_map(below).map(|rest| (self.tmp, rest))
            });
            let Some((folder, rest)) = moved else { return whole.as_str().to_owned() };
            // `"$HOME"/a` may have had its first quote taken for the start of a quoted path.
            let start = home.unwrap_or(range.start);
            format!("{}{folder}{rest}{}", &script[whole.start()..start], &script[range.end..whole.end()])
        };
        PATH.replace_all(script, replace).into_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn relocate(script: &str) -> String {
        Layout { workspace: "/W", tmp: "/T", files: &["table.tsv"], folder_names: &["demo"] }.relocate(script)
    }

    #[test]
    fn paths_into_the_workspace_move() {
        for (script, moved) in [
            ("t=/root/demo/table.tsv", "t=/W/table.tsv"),
            ("k=/opt/homebrew/bin/kubectl; $k get x | ~/.local/bin/jq .", "k=kubectl; $k get x | jq ."),
            ("done < /home/kim/labs/k8s/table.tsv", "done < /W/table.tsv"),
            ("t=\"/Users/kim/My Labs/演習/table.tsv\"", "t=\"/W/table.tsv\""),
            ("t=/Users/kim/My\\ Labs/table.tsv", "t=/W/table.tsv"),
            ("t=\"${1:-/srv/x/table.tsv}\"", "t=\"${1:-/W/table.tsv}\""),
            ("t=~/labs/x/table.tsv", "t=/W/table.tsv"),
            ("t=\"$HOME/x/table.tsv\"", "t=\"/W/table.tsv\""),
            ("t=\"$HOME\"/x/table.tsv", "t=/W/table.tsv"),
            ("cd /srv/demo/ && cat table.tsv", "cd /W/ && cat table.tsv"),
            ("d=/home/kim/work; cat \"$d/table.tsv\"", "d=/W; cat \"$d/table.tsv\""),
            ("cat /tmp/w/table.tsv >/tmp/w/log 2>/tmp/err.$$", "cat /W/table.tsv >/W/log 2>/T/err.$$"),
        ] {
            assert_eq!(relocate(script), moved);
        }
    }

    #[test]
    fn many_folders_and_deep_ones_move() {
        let many: String = (0..30_000).map(|number| format!("d=/home/{number:x}\n")).collect();
        assert_eq!(relocate(&many), "d=/W\n".repeat(30_000));
        let deep = "/home".repeat(30_000);
        assert_eq!(relocate(&format!("cd {deep}; cat {deep}/a.txt")), "cd /W; cat /W/a.txt");
    }

    #[test]
    fn other_paths_stay() {
        for script in [
            "#!/usr/bin/env bash",
            "t=\"$(dirname \"$0\")/table.tsv\"",
            "t=\"$here\"/table.tsv; u=./table.tsv; v=${0%/*}/table.tsv",
            "t = os.path.dirname(f) + \"/table.tsv\"",
            "kubectl get --raw /apis/g/v1/namespaces/demo 2>/dev/null",
            "PATH=$HOME/bin:$PATH; sed 's/a/b/'",
        ] {
            assert_eq!(relocate(script), script);
        }
    }
}
