//! The one file that labrun keeps in a workspace. It holds nothing secret and nothing about the machine.

use serde::{Deserialize, Serialize};

pub const MARKER: &str = ".labrun.json";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Marker {
    pub lab: String,
    pub version: u32,
    pub seed: String,
}
