use std::path::PathBuf;

use labrun_engine::store::write_files;

use crate::error::{Context, Error, Exit, Result};
use crate::text::shell_word;

use crate::{report, scaffold};

/// Write a small working lab to make your own
#[derive(clap::Args)]
#[command(after_help = "Example:\n  labrun new my-lab")]
pub struct Args {
    /// A new or empty folder. The lab is named after it
    dir: PathBuf,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let whole = self.dir.canonicalize().or_else(|_| std::path::absolute(&self.dir));
        let whole = whole.context(format!("find {}", self.dir.display()))?;
        let is_empty = whole.read_dir().is_ok_and(|entries| entries.flatten().all(|entry| entry.file_name() == ".git"));
        if whole.symlink_metadata().is_ok() && !is_empty {
            return Err(Error::usage(format!("{} is there already, and is not an empty folder", self.dir.display()))
                .with_help("choose another name; nothing was written"));
        }
        write_files(&whole, scaffold::scaffold(&whole.file_name().unwrap_or_default().to_string_lossy()))?;
        // With ./ it cannot be taken for a built-in lab of the same name.
        let path = shell_word(&PathBuf::from(".").join(&self.dir).components().collect::<PathBuf>());
        report::print(&format!(
            "Wrote a lab of two steps. Begin with its lab.yaml.\n\n  labrun lint {path}\n  labrun test {path} --mutate\n  labrun start {path}\n"
        ))?;
        Ok(Exit::Passed)
    }
}
