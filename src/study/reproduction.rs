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
        /// HGA against its rivals, beside the claims of its thesis (Ahmad 2017, section 3.4)
        HgaThesis = "hga-thesis",
        /// Five scenarios of faults and their recovery, on a simulation chain (Trifan 2013, section 4.3)
        Resilience = "resilience",
        /// RRRSD against four rivals under deadlines (Donyadari et al., Tables 2 and 3)
        Rrrsd = "rrrsd",
    }
}

impl Reproduction {
    /// Its file in `configs/`.
    pub fn source(self) -> Source {
        let text = match self {
            Self::AdfmsTable4 => include_str!("../../configs/adfms-table4.toml"),
            Self::AdfmsRoute => include_str!("../../configs/adfms-route.toml"),
            Self::HgaThesis => include_str!("../../configs/hga-thesis.toml"),
            Self::Rrrsd => include_str!("../../configs/rrrsd.toml"),
            Self::Resilience => include_str!("../../configs/resilient-duct.toml"),
        };
        Source::new(format!("configs/{self}.toml"), text)
    }

    /// Of one that is no study: the experiment, and the text of each input that it names.
    pub fn load(self) -> Result<(Experiment, Embedded), InputError> {
        let source = self.source();
        let input = Path::new("configs").join("../datasets/eurexpress.toml");
        let embedded = vec![(input, include_str!("../../datasets/eurexpress.toml").to_owned())];
        Ok((Experiment::parse(&source, source.name.as_ref())?, embedded))
    }
}
