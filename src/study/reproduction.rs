//! The papers' tables, with their inputs built in so that an installed binary needs no checkout.

use std::path::Path;

use crate::choice::choice;
use crate::experiment::{Embedded, Experiment};
use crate::files::{InputError, Source};

choice! {
    Reproduction {
        /// The cost of 1 to 10 executions of EURExpress (Li et al. 2018, Table 4)
        AdfmsTable4 = "adfms-table4",
        /// Ten runs of route detection on EURExpress (Li et al. 2018, section 4.3)
        AdfmsRoute = "adfms-route",
    }
}

impl Reproduction {
    /// The experiment, and the text of each input that it names.
    pub fn load(self) -> Result<(Experiment, Embedded), InputError> {
        let eurexpress = ("../datasets/eurexpress.toml", include_str!("../../datasets/eurexpress.toml"));
        let (settings, inputs) = match self {
            Self::AdfmsTable4 => (include_str!("../../configs/adfms-table4.toml"), [eurexpress]),
            Self::AdfmsRoute => (include_str!("../../configs/adfms-route.toml"), [eurexpress]),
        };
        let path = format!("configs/{self}.toml");
        let experiment = Experiment::parse(&Source::new(&path, settings), path.as_ref())?;
        Ok((
            experiment,
            inputs.into_iter().map(|(input, text)| (Path::new("configs").join(input), text.to_owned())).collect(),
        ))
    }
}
