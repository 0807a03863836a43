//! A container's ID, which holds what was decided when that run began.
//!
//! A process reads its variables once, so its fate cannot be worked out again from objects that have since changed. The ID
//! is in the status, and in `lastState`, so it outlasts the supervisor.

use sha2::{Digest, Sha256};

const SCHEME: &str = "simulated://";
/// The hexadecimal digits that only make the ID unique. Four for each of four numbers follow them.
const UNIQUE: usize = 48;

/// Why a program gives up as it starts. Each has an index into its list in the lab's table, or a port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    UnsetVariable(usize),
    WrongVariable(usize),
    MissingFile(usize),
    PortTaken(usize),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct RunId {
    /// The index of its image in the lab's table.
    pub image: Option<usize>,
    pub fault: Option<Fault>,
    /// How many runs have ended one after another before it.
    pub crashes: usize,
}

impl RunId {
    pub fn write(self, unique: &str) -> String {
        let (kind, index) = match self.fault {
            None => (0, 0),
            Some(Fault::UnsetVariable(index)) => (1, index),
            Some(Fault::WrongVariable(index)) => (2, index),
            Some(Fault::MissingFile(index)) => (3, index),
            Some(Fault::PortTaken(port)) => (4, port),
        };
        let numbers = [self.image.map_or(0, |index| index + 1), kind, index, self.crashes];
        let digits = numbers.map(|number| format!("{:04x}", number.min(0xffff))).concat();
        format!("{SCHEME}{}{digits}", hex::encode(&Sha256::digest(unique)[..UNIQUE / 2]))
    }

    pub fn is_one(id: &str) -> bool {
        id.starts_with(SCHEME)
    }

    /// Any other text stands for a first run with no fault.
    pub fn read(id: &str) -> Self {
        let number = |place: usize| {
            let digits = id.strip_prefix(SCHEME).and_then(|rest| rest.get(UNIQUE + place * 4..)?.get(..4));
            digits.and_then(|digits| usize::from_str_radix(digits, 16).ok()).unwrap_or(0)
        };
        let fault = match number(1) {
            1 => Some(Fault::UnsetVariable(number(2))),
            2 => Some(Fault::WrongVariable(number(2))),
            3 => Some(Fault::MissingFile(number(2))),
            4 => Some(Fault::PortTaken(number(2))),
            _ => None,
        };
        Self { image: number(0).checked_sub(1), fault, crashes: number(3) }
    }
}
