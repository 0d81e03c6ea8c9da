//! The scheduling algorithms by name, and the settings that belong to one of them.

use serde::{Deserialize, Serialize};

use super::hga::TaskOrder;
use super::packing::fifo::fifo;
use super::{Instance, heuristics};
use crate::choice::choice;
use crate::files::limits;
use crate::search::{Context, table_with_defaults};
use crate::units::Count;
use crate::workflow::Schedule;

choice! {
    /// A scheduler.
    #[non_exhaustive]
    Algorithm {
        /// A genetic search over machines and order, with annealing; the best that darwinflow has
        Memetic = "memetic",
        /// The hybrid genetic algorithm of Ahmad 2017
        Hga = "hga",
        /// A genetic search over orders, mapped by earliest finish
        Mpqga = "mpqga",
        /// A genetic search seeded by a successor-weighted list
        Hscgs = "hscgs",
        /// A genetic search over machines, without a seed
        Pega = "pega",
        /// Heterogeneous Earliest Finish Time, with insertion
        Heft = "heft",
        /// Critical Path On a Processor
        Cpop = "cpop",
        /// Predict Earliest Finish Time
        Peft = "peft",
        /// Modified Critical Path
        Mcp = "mcp",
        /// The ready task that can finish first
        MinMin = "min-min",
        /// The ready task whose earliest finish is the latest
        MaxMin = "max-min",
        /// The ready task that would lose most by missing its best machine
        Sufferage = "sufferage",
        /// Tasks in the order in which they become ready, each on the first machine with room
        Fifo = "fifo",
        /// Tasks dealt out in turn
        RoundRobin = "round-robin",
        /// Every algorithm, side by side; the result is the best schedule
        All = "all",
    }
}

impl Algorithm {
    /// Whether it can put several tasks on a machine at once.
    pub(crate) fn knows_cores(self) -> bool {
        match self {
            Self::Memetic | Self::Hga | Self::Mpqga | Self::Hscgs | Self::Pega => true,
            Self::Heft | Self::Fifo | Self::RoundRobin | Self::All => true,
            Self::Cpop | Self::Peft | Self::Mcp | Self::MinMin | Self::MaxMin | Self::Sufferage => false,
        }
    }

    /// The function of a heuristic, or `None` for a search.
    pub(crate) fn heuristic(self) -> Option<fn(&Instance) -> Schedule> {
        match self {
            Self::Heft => Some(heuristics::heft),
            Self::Cpop => Some(heuristics::cpop),
            Self::Peft => Some(heuristics::peft),
            Self::Mcp => Some(heuristics::mcp),
            Self::MinMin => Some(heuristics::min_min),
            Self::MaxMin => Some(heuristics::max_min),
            Self::Sufferage => Some(heuristics::sufferage),
            Self::Fifo => Some(|instance| fifo(instance, 0.0)),
            Self::RoundRobin => Some(heuristics::round_robin),
            Self::Memetic | Self::Hga | Self::Mpqga | Self::Hscgs | Self::Pega | Self::All => None,
        }
    }
}

table_with_defaults!(HgaSettings, "schedule.hga", {
    /// Start from HEFT's schedule, so that the result is never worse [default: true]
    heft_seed: bool,
    /// Move tasks off the machine that ends last [default: true]
    load_balancing: bool,
    /// The task order that all individuals share [default: heft-start with the seed, else upward-rank]
    order: TaskOrder,
});

table_with_defaults!(MemeticSettings, "schedule.memetic", {
    /// How many children are improved at once [default: 4; under a time limit one for each thread]
    children: Count<1, { limits::THREADS }>,
    /// Start from the list heuristics' schedules [default: true]
    heuristic_seeds: bool,
    /// Improve each child by simulated annealing [default: true]
    annealing: bool,
    /// Follow each annealing with tabu search, on shops and small graphs [default: true]
    tabu_search: bool,
    /// Judge moves by a smoothed maximum over all paths [default: true]
    smoothing: bool,
    /// Give the tasks on the critical path more tries [default: true]
    critical_focus: bool,
});
