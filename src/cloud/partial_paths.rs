//! IC-PCP (Abrishami, Naghibzadeh and Epema 2013): each partial critical path goes whole onto the cheapest machine that
//! meets its latest finish times, rented ones first.
//!
//! As published, it can miss a deadline, because a path is judged by times that placing it changes. Here a choice that
//! would is taken back.

use std::time::Instant;

use super::baselines::all_fastest;
use super::timing::{NONE, Slot, Timing};
use super::{Goal, Market, Plan};
use crate::graph::topological_order;
use crate::schedule::later;
use crate::search::has_passed;

/// IC-PCP takes time in the square of the workflow's size, so past this many tasks and edges it runs only when asked for.
pub const MOST_FOR_IC_PCP: usize = 20_000;

/// IC-PCP's state. A task that has no place yet is alone on a machine of its fastest type, numbered as the task is.
struct Planner<'a> {
    market: &'a Market,
    deadline: f64,
    plan: Plan,
    timing: Timing,
    /// The tasks of each rented machine. These machines are numbered after those of the tasks.
    rented: Vec<Vec<usize>>,
}

/// A machine, its type, and how many of its tasks come before the path.
#[derive(Clone, Copy)]
struct Spot {
    machine: usize,
    offer: usize,
    place: usize,
}

pub fn ic_pcp(market: &Market, deadline: f64) -> Plan {
    ic_pcp_until(market, deadline, None).unwrap_or_else(|| all_fastest(market))
}

/// IC-PCP's plan, unless it is not done by the `cutoff`.
pub fn ic_pcp_until(market: &Market, deadline: f64, cutoff: Option<Instant>) -> Option<Plan> {
    let plan = all_fastest(market);
    let timing = Timing::of(market, &plan);
    let mut planner = Planner { market, deadline: later(deadline, timing.makespan), plan, timing, rented: Vec::new() };
    let exits: Vec<usize> = (0..market.tasks()).filter(|&task| market.children[task].is_empty()).collect();
    let mut waiting = Vec::new();
    while !has_passed(cutoff) {
        let last = match waiting.last() {
            Some(&task) => planner.critical_parent(task),
            None => planner.latest(exits.iter().map(|&task| (task, 0.0))),
        };
        if last.is_none() && waiting.pop().is_none() {
            return Some(planner.plan);
        }
        let mut path: Vec<usize> = std::iter::successors(last, |&task| planner.critical_parent(task)).collect();
        waiting.extend(&path);
        path.reverse();
        if !path.is_empty() && !planner.assign(&path) {
            // No one type is quick enough for all of it, or can run all of it.
            path.iter().for_each(|&task| planner.keep_alone(task));
        }
    }
    None
}

impl Planner<'_> {
    fn slot(&self, task: usize) -> &Slot {
        &self.timing.tasks[task]
    }

    /// Of the tasks without a place, the one whose data comes last.
    fn latest(&self, tasks: impl Iterator<Item = (usize, f64)>) -> Option<usize> {
        let free = tasks.filter(|&(task, _)| self.plan.machine(task) == task);
        free.map(|(task, delay)| (task, self.slot(task).finish + delay))
            .reduce(|a, b| if b.1 > a.1 { b } else { a })
            .map(|best| best.0)
    }

    fn critical_parent(&self, task: usize) -> Option<usize> {
        self.latest(self.market.parents[task].iter().map(|arc| (arc.task, arc.delay)))
    }

    fn assign(&mut self, path: &[usize]) -> bool {
        let (tasks, last) = (self.market.tasks(), path[path.len() - 1]);
        let priced = |spot: Spot| Some((self.price(path, spot)?, spot));
        let fresh =
            (0..self.market.offers.len()).map(|offer| Spot { machine: tasks + self.rented.len(), offer, place: 0 });
        let mut rented = Vec::new();
        for (machine, own) in (tasks..).zip(&self.rented) {
            let spot = |place| Spot { machine, offer: self.plan.offer(machine), place };
            let children = self.market.children[last].iter().filter(|arc| self.plan.machine(arc.task) == machine);
            match children.filter_map(|arc| own.iter().position(|&task| task == arc.task)).min() {
                Some(place) => rented.extend(priced(spot(place))),
                None => rented.extend([own.len(), 0].map(spot).into_iter().filter_map(priced)),
            }
        }
        let mut options: Vec<(f64, Spot)> = fresh.filter_map(priced).collect();
        // A rented machine comes first only where the path uses time that is paid for.
        let new_price = options.iter().map(|option| option.0).fold(f64::INFINITY, f64::min);
        options.extend(rented.into_iter().filter(|option| option.0 < new_price * (1.0 - 1e-9)));
        options.sort_by(|a, b| a.0.total_cmp(&b.0));
        options.into_iter().any(|(_, spot)| self.settle(path, spot))
    }

    /// What the path would add to the bill, if by the present times it fits there.
    fn price(&self, path: &[usize], Spot { machine, offer, place }: Spot) -> Option<f64> {
        let (market, terms) = (self.market, &self.market.offers[offer]);
        let own = self.rented.get(machine - market.tasks()).map_or(&[][..], |own| own);
        let mut clock = place.checked_sub(1).map_or(terms.boot, |before| self.slot(own[before]).finish);
        let mut first = None;
        for (step, &task) in path.iter().enumerate() {
            let delay = |arc: &super::market::Arc| arc.delay * f64::from(self.plan.machine(arc.task) != machine);
            let parents = market.parents[task].iter().filter(|arc| !path[..step].contains(&arc.task));
            let start = parents.map(|arc| self.slot(arc.task).finish + delay(arc)).fold(clock, later);
            clock = start + market.time(task, offer);
            let children = market.children[task].iter().filter(|arc| !path[step..].contains(&arc.task));
            let next = own.get(place).map_or(0.0, |&next| self.slot(next).tail);
            if Goal::breaks(
                clock + children.map(|arc| self.slot(arc.task).tail + delay(arc)).fold(next, later),
                self.deadline,
            ) {
                return None;
            }
            first.get_or_insert(start);
        }
        let Some((&head, &end)) = own.first().zip(own.last()) else {
            return Some(terms.price(terms.boot + clock - first?));
        };
        let (start, finish) = (self.slot(head).start, self.slot(end).finish);
        let pushed =
            own[place..].iter().fold(clock, |clock, &task| later(clock + self.slot(task).time, self.slot(task).finish));
        Some(
            terms.price(terms.boot + pushed - if place == 0 { first? } else { start })
                - terms.price(terms.boot + finish - start),
        )
    }

    /// Puts the path there, unless that would break the deadline or make tasks wait for each other.
    fn settle(&mut self, path: &[usize], Spot { machine, offer, place }: Spot) -> bool {
        let market = self.market;
        let number = machine - self.market.tasks();
        let mut plan = self.plan.clone();
        let mut own = self.rented.get(number).cloned().unwrap_or_default();
        own.splice(place..place, path.iter().copied());
        path.iter().for_each(|&task| plan.machine_of[task] = machine as u32);
        plan.offer_of.resize(plan.offer_of.len().max(machine + 1), offer as u16);
        if !own.is_sorted_by_key(|&task| self.slot(task).place) {
            let data =
                (0..market.tasks()).flat_map(|task| market.parents[task].iter().map(move |arc| (arc.task, task)));
            let turns = self
                .timing
                .tasks
                .iter()
                .enumerate()
                .filter(|(_, slot)| slot.next != NONE)
                .map(|(task, slot)| (task, slot.next as usize));
            let edges: Vec<_> = data.chain(turns).chain(own.windows(2).map(|pair| (pair[0], pair[1]))).collect();
            let Ok(order) = topological_order(market.tasks(), edges.into_iter()) else { return false };
            plan.order = order.into_iter().map(|task| task as u32).collect();
        }
        let timing = Timing::of(market, &plan);
        if Goal::breaks(timing.makespan, self.deadline) {
            return false;
        }
        self.rented.resize(self.rented.len().max(number + 1), Vec::new());
        (self.plan, self.timing, self.rented[number]) = (plan, timing, own);
        true
    }

    /// Rents for a task the machine that it was assumed to have, unless a cheaper place fits. That changes no time.
    fn keep_alone(&mut self, task: usize) {
        if !self.assign(&[task]) {
            self.plan.machine_of[task] = self.plan.offer_of.len() as u32;
            self.plan.offer_of.push(self.plan.offer_of[task]);
            self.rented.push(vec![task]);
            self.timing = Timing::of(self.market, &self.plan);
        }
    }
}
