//! The lab shell and the watch, in a real terminal.

use std::time::{Duration, Instant};

use crate::common::{BINARY, Ran, User, eventually};
use crate::{notes, program};

/// A tmux server of the user's own.
struct Tmux<'a>(&'a User);

impl Tmux<'_> {
    fn run(&self, args: &[&str]) -> Ran {
        let mut tmux = program(self.0, "tmux");
        for name in ["TMUX", "ZDOTDIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME"] {
            tmux.env_remove(name);
        }
        tmux.env("SHELL", "/bin/sh")
            .env("TERM", "xterm")
            .args(["-u", "-f", "/dev/null", "-S"])
            .arg(self.0.path("tmux"));
        Ran::from(tmux.args(args).output().unwrap())
    }

    fn open(&self, name: &str, command: &str) {
        let command = format!("{command}; echo ended with $?; stty -a | grep -o -- '.\\?icanon'; read -r _");
        self.run(&["new-session", "-d", "-s", name, "-x", "80", "-y", "24", &command]).expect(0);
    }

    fn press(&self, name: &str, keys: &[&str]) {
        self.run(&[&["send-keys", "-t", name], keys].concat()).expect(0);
    }

    /// Waits until the screen shows `text`, and gives the screen with its colour codes.
    #[track_caller]
    fn shows(&self, name: &str, text: &str) -> String {
        let started = Instant::now();
        loop {
            let screen = self.run(&["capture-pane", "-p", "-J", "-t", name]).stdout;
            if screen.contains(text) {
                return self.run(&["capture-pane", "-p", "-e", "-t", name]).stdout;
            }
            assert!(started.elapsed() < Duration::from_secs(90), "{name} never showed {text:?}:\n{screen}");
            std::thread::sleep(Duration::from_millis(100));
        }
    }
}

impl Drop for Tmux<'_> {
    fn drop(&mut self) {
        self.run(&["kill-server"]);
    }
}

#[test]
#[ignore = "needs tmux, zsh and fish: cargo test --test learner -- --ignored"]
fn the_shell_and_the_watch_work_in_a_terminal() {
    let user = User::new();
    let work = user.start(&notes());
    let tmux = Tmux(&user);

    // Each configuration does its best to point kubectl elsewhere.
    let posix = "export KUBECONFIG=~/production PATH=~/bin:/usr/bin:/bin; alias k=kubectl; PS1='mine> '; cd /\n";
    user.write("home/.bashrc", posix);
    user.write("home/.zshenv", "ZDOTDIR=~/zsh\n");
    user.write("home/zsh/.zshrc", format!("{posix}autoload -U compinit; compinit -u\n"));
    let fish = "set -gx KUBECONFIG ~/production; set -gx PATH ~/bin /usr/bin /bin; alias k=kubectl; cd /
        function fish_prompt; printf 'mine> '; end\n";
    user.write("home/.config/fish/config.fish", fish);
    // Without this folder, fish would first read every manual page.
    user.write("home/.local/share/fish/generated_completions/none", "");
    for name in ["kubectl", "own"] {
        let path = user.write(&format!("home/bin/{name}"), "#!/bin/sh\necho \"my program in $(pwd)\"\n");
        std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    }
    for shell in ["bash", "zsh", "fish"] {
        tmux.open(shell, &format!("SHELL={shell} {BINARY} start"));
        tmux.shows(shell, "(notes) mine>");
        tmux.press(shell, &["own; k get namespace notes -o name", "Enter"]);
        tmux.shows(shell, &format!("my program in {}", work.canonicalize().unwrap().display()));
        tmux.shows(shell, "namespace/notes");
        tmux.press(shell, &["labrun statu", "Tab", "Enter"]);
        tmux.shows(shell, "0 of 2 steps passed");
        tmux.press(shell, &["exit", "Enter"]);
        tmux.shows(shell, "ended with 0");
    }

    user.run(&["show", "lab"]).expect(0).says("Two ConfigMaps.");
    tmux.open("quit", &format!("env -u NO_COLOR {BINARY} check --watch"));
    assert!(tmux.shows("quit", "holds no object").contains("\x1b[36mfirst.yaml"));
    tmux.press("quit", &["q"]);
    tmux.shows("quit", "ended with 130\n icanon");

    for (name, redirection) in [("interrupt", ""), ("no-keys", "</dev/null")] {
        // The trap keeps the shell alive when the terminal itself sends the signal.
        tmux.open(name, &format!("trap : INT; {BINARY} check --watch {redirection}"));
        tmux.shows(name, "holds no object");
        tmux.run(&["resize-window", "-t", name, "-x", "50", "-y", "40"]).expect(0);
        eventually("the pane fills the resized window", || {
            tmux.shows(name, "q quit").lines().nth(39).is_some_and(|line| line.contains("q quit"))
        });
        tmux.press(name, &["C-c"]);
        tmux.shows(name, "ended with 130\n icanon");
    }

    tmux.open("watch", &format!("{BINARY} check --watch"));
    assert!(!tmux.shows("watch", "Apply `first.yaml`").contains('\x1b'), "NO_COLOR is set");
    tmux.press("watch", &["h"]);
    tmux.shows("watch", "Ask for the metadata.");
    user.write("work/first.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: { name: first }\n");
    tmux.shows("watch", "written but not applied");
    user.sh("kubectl apply -f first.yaml");
    tmux.shows("watch", "first.txt is missing");
    user.sh("kubectl get configmap first -o jsonpath='uid={.metadata.uid}' >first.txt");
    tmux.shows("watch", "Step 2 of 2");

    // The last check finds step 1 broken and goes back to it. The first key pressed after that counts.
    user.sh("cp first.txt good.txt; echo uid=0 >first.txt");
    tmux.open("back", &format!("{BINARY} check --watch"));
    tmux.shows("back", "Step 2 of 2");
    user.run(&["solve", "2"]).expect(0);
    tmux.shows("back", "first.txt:1");
    tmux.shows("back", "q quit");
    tmux.press("back", &["q"]);
    tmux.shows("back", "ended with 130");
    user.sh("mv good.txt first.txt");

    let piped = user.command(&["check", "--watch"]).env_remove("NO_COLOR").stdout(std::process::Stdio::piped()).spawn();
    tmux.shows("watch", "2 of 2 steps passed");
    tmux.shows("watch", "ended with 0\n icanon");
    let piped = Ran::from(piped.unwrap().wait_with_output().unwrap()).expect(0).says("2 of 2 steps passed");
    assert!(!piped.stdout.contains('\x1b'));
}
