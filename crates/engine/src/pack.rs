//! Writing the learners' copy of a lab.

use std::path::Path;

use crate::error::{Error, Result};
use crate::lab::{DEFAULT_LANGUAGE, Lab, LabSource};
use crate::{store, zipping};

pub struct Packed {
    /// The paths in the lab's folder that learners get, and those that they do not.
    pub given: Vec<String>,
    pub left_out: Vec<String>,
    pub hidden_checks: usize,
}

/// Writes a zip if `output` ends in `.zip`, and else a new folder.
pub fn pack(source: &LabSource, output: &Path) -> Result<Packed> {
    let copy = source.learners_copy()?;
    let contents = copy.contents();
    let above =
        std::path::absolute(output).ok().and_then(|path| path.ancestors().find_map(|it| it.canonicalize().ok()));
    if above.is_some_and(|above| Path::new(&source.location).is_absolute() && above.starts_with(&source.location)) {
        return Err(Error::usage(format!("{} is inside the lab, and would become a part of it", output.display()))
            .with_help("name a place outside the lab's folder in --output"));
    }
    if output.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("zip")) {
        store::publish(output, zipping::zip(contents.clone())?)?;
    } else if output.symlink_metadata().is_ok() && !output.read_dir().is_ok_and(|mut entries| entries.next().is_none())
    {
        return Err(Error::usage(format!("{} is there already, and is not an empty folder", output.display()))
            .with_help("remove it, or choose another name; nothing was written"));
    } else {
        store::write_files(output, &contents)?;
    }
    Ok(Packed {
        left_out: source
            .contents()
            .into_keys()
            .filter(|path| !contents.contains_key(path))
            .map(str::to_owned)
            .collect(),
        given: contents.into_keys().map(str::to_owned).collect(),
        hidden_checks: Lab::load(&copy, "", DEFAULT_LANGUAGE)?.steps.iter().map(|step| step.withheld).sum(),
    })
}
