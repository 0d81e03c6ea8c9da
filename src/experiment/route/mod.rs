//! The `[route]` experiment: detecting a net, or choosing its route, settings and kept datasets together.

mod choose;
mod detect;
mod output;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::search::Search;
use super::settings::is_default;
use super::{Error, Outcome, Session};
use crate::choice::choice;
use crate::dataflow::native::{self, StatedPrices};
use crate::files::limits;
use crate::units::{Count, Hours, Rate};

/// A monthly cost can take time in the square of the net's size, and the clock is read only between generations.
const MOST_STEPS: u64 = 2000;
const MOST_PARTS: u64 = 30_000;

choice! {
    RouteObjective {
        /// Recover the net's wiring from its list of steps
        Detect = "detect",
        /// The least summed computing time
        Time = "time",
        /// The least monthly cost of the route and its storage plan
        Cost = "cost",
    }
}

choice! {
    StepOrder {
        Given = "given",
        Evolved = "evolved",
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a table with a `dataflow`")]
pub struct RouteSettings {
    /// The data flow's file, relative to this one.
    pub dataflow: PathBuf,
    /// What to find [default: cost where the file has alternatives or settings, else detect]
    pub objective: Option<RouteObjective>,
    /// The datasets that a route must deliver, in place of the data flow's own list.
    pub wanted: Option<Vec<String>>,
    /// The longest that one execution of the route may take. A bare number is in hours.
    pub deadline: Option<Hours>,
    /// The chance of a mutation for each constant, under `cost` and `time` [default: 0.1]
    pub constant_mutation_rate: Option<Rate>,
    /// How many detections, with seeds that count up from the experiment's [default: 1]
    pub runs: Option<Count<1, 1000>>,
    /// The order of the steps in detection [default: given]
    pub order: Option<StepOrder>,
    /// The share of children in which a fragment moves, where the order evolves [default: 0.2]
    pub move_rate: Option<Rate>,
    /// Prices that override the data flow's own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub prices: StatedPrices,
}

pub(super) fn run(settings: &mut RouteSettings, search: Search, session: &mut Session) -> Result<Outcome, Error> {
    let choices = session.read(&settings.dataflow, |source, _| {
        let choices = native::read_choices(source, settings.prices, settings.wanted.as_deref())?;
        limits::check(choices.steps.len(), MOST_STEPS, "steps to route", "split the data flow")
            .and_then(|()| {
                limits::check(choices.size(), MOST_PARTS, "places, arcs and settings", "split the data flow")
            })
            .map_err(|error| error.in_file(&source.name))?;
        Ok(choices)
    })?;
    let has_choices = choices.has_alternatives() || choices.has_settings();
    let usual = if has_choices { RouteObjective::Cost } else { RouteObjective::Detect };
    let objective = *settings.objective.get_or_insert(usual);
    let mut drop_unused = |keys: &[(&str, bool)], hint: &str| {
        for (key, _) in keys.iter().filter(|(_, was_set)| *was_set) {
            session.monitor.warn(&format!("route.{key} has no effect on the objective `{objective}`{hint}"));
        }
    };
    if objective == RouteObjective::Detect {
        let unused = [
            ("wanted", settings.wanted.take().is_some()),
            ("deadline", settings.deadline.take().is_some()),
            ("constant_mutation_rate", settings.constant_mutation_rate.take().is_some()),
            ("prices", !is_default(&std::mem::take(&mut settings.prices))),
        ];
        drop_unused(&unused, "; try --objective cost");
        return detect::run(&choices, settings, search, session);
    }
    let unused = [
        ("runs", settings.runs.take().is_some()),
        ("order", settings.order.take().is_some()),
        ("move_rate", settings.move_rate.take().is_some()),
    ];
    drop_unused(&unused, "");
    choose::run(&choices, objective, settings, search, session)
}
