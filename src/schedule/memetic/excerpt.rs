//! Cutting a stretch out of a large plan, so that it can be improved as a small problem of its own.
//!
//! What comes before the stretch is replaced by a few fixed tasks, which end when its machines come free and its data is
//! ready. What comes after it is replaced likewise.

use std::ops::Range;

use crate::engine::Random;
use crate::schedule::Instance;
use crate::schedule::directed::Directed;
use crate::schedule::instance::{Neighbour, later};
use crate::schedule::plan::Plan;

const OUTSIDE: usize = usize::MAX;

/// A stretch as a problem of its own.
pub struct Excerpt {
    pub instance: Instance,
    pub plan: Plan,
    /// How many fixed tasks stand before the stretch, and after it.
    pub fixed: [usize; 2],
    /// How much time the machines waste in it, as a multiple of the mean over the stretches.
    pub waste: f64,
}

/// A plan's times in one direction.
struct Pass<'a> {
    graph: Directed<'a>,
    /// Each task's machine and finish.
    tasks: Vec<(usize, f64)>,
    free: Vec<f64>,
}

/// A fixed task: its finish, its machine, and the real task that it stands for, if any.
type Stand = (f64, usize, Option<usize>);

impl<'a> Pass<'a> {
    fn new(graph: Directed<'a>) -> Self {
        Self { graph, tasks: vec![(0, 0.0); graph.instance.tasks()], free: vec![0.0; graph.instance.machines] }
    }

    /// Appends some tasks, and returns the earliest of their starts.
    fn append<'p>(&mut self, tasks: impl Iterator<Item = &'p (u32, u32)>) -> f64 {
        let mut earliest = f64::INFINITY;
        for (task, machine) in tasks.map(|&(task, machine)| (task as usize, machine as usize)) {
            let start = self.graph.parents[task].iter().fold(self.free[machine], |start, parent| {
                let (source, finish) = self.tasks[parent.task()];
                later(start, finish + self.graph.delay(parent, source, machine))
            });
            self.free[machine] = start + self.graph.instance.time(task, machine);
            self.tasks[task] = (machine, self.free[machine]);
            earliest = earliest.min(start);
        }
        earliest
    }

    /// Whether an edge from outside can delay a task that starts at `floor` or later.
    fn matters(&self, parent: &Neighbour, floor: f64) -> bool {
        !self.graph.instance.has_uniform_links() || self.tasks[parent.task()].1 + parent.delay > floor
    }

    /// The fixed tasks on this side of a stretch, the first first. No task of the stretch will start before `floor`.
    fn stands(&self, stretch: &[(u32, u32)], local: &[usize], free: &[f64], floor: f64) -> Vec<Stand> {
        let parents = stretch.iter().flat_map(|entry| &self.graph.parents[entry.0 as usize]);
        let senders = parents.filter(|parent| local[parent.task()] == OUTSIDE && self.matters(parent, floor));
        let mut senders: Vec<usize> = senders.map(Neighbour::task).collect();
        senders.sort_unstable();
        senders.dedup();
        let senders = senders.into_iter().map(|task| (self.tasks[task].1, self.tasks[task].0, Some(task)));
        let machines = free.iter().enumerate().map(|(machine, &free)| (later(free, floor), machine, None));
        let mut stands: Vec<Stand> = senders.chain(machines).collect();
        stands.sort_by(|a, b| a.0.total_cmp(&b.0));
        stands
    }
}

/// How long each fixed task takes, so that they end as far apart as the real ones.
fn durations(stands: &[Stand], machines: usize) -> Vec<f64> {
    let mut free = vec![stands[0].0; machines];
    stands.iter().map(|&(finish, machine, _)| finish - std::mem::replace(&mut free[machine], finish)).collect()
}

/// Cuts a `part` of a plan into stretches of about `length`, and has `improve` give each a new plan in turn.
pub fn improve_stretches(
    instance: &Instance,
    plan: &mut Plan,
    part: Range<usize>,
    length: usize,
    random: &mut Random,
    mut improve: impl FnMut(Excerpt, &mut Random) -> Plan,
) {
    // The cuts move from one call to the next, so that no two tasks stay apart.
    let first_cut = part.start + if part.len() > length { length / 2 + random.below(length) } else { length };
    let inner_cuts = (first_cut..part.end).step_by(length);
    let cuts: Vec<usize> = [part.start].into_iter().chain(inner_cuts).chain([part.end]).collect();

    let (mut heads, mut tails) = (Pass::new(Directed::new(instance, false)), Pass::new(Directed::new(instance, true)));
    tails.append(plan[part.end..].iter().rev());
    let mut stretches = Vec::new();
    for range in cuts.windows(2).rev().map(|ends| ends[0]..ends[1]) {
        let free = tails.free.clone();
        let floor = tails.append(plan[range.clone()].iter().rev());
        let needed = |&(task, machine): &(u32, u32)| match instance.speeds {
            Some(_) => instance.time(task as usize, machine as usize),
            None => instance.least_time(task as usize),
        };
        let spent = tails.free.iter().sum::<f64>() - free.iter().sum::<f64>();
        let waste = later(spent - plan[range.clone()].iter().map(needed).sum::<f64>(), 0.0);
        stretches.push((range, free, floor, waste));
    }
    let mean_waste = stretches.iter().map(|stretch| stretch.3).sum::<f64>() / stretches.len() as f64;

    heads.append(plan[..part.start].iter());
    let mut local = vec![OUTSIDE; instance.tasks()];
    for (range, free_after, floor_after, waste) in stretches.into_iter().rev() {
        let (stretch, free_before) = (plan[range.clone()].to_vec(), heads.free.clone());
        let floors = [heads.append(stretch.iter()), floor_after];
        stretch.iter().for_each(|entry| local[entry.0 as usize] = 0);
        let before = heads.stands(&stretch, &local, &free_before, floors[0]);
        let after = tails.stands(&stretch, &local, &free_after, floors[1]);

        let stand = |&(_, machine, task): &Stand| (task, machine as u32);
        let inner = stretch.iter().map(|&(task, machine)| (Some(task as usize), machine));
        let all: Vec<_> = before.iter().map(stand).chain(inner).chain(after.iter().rev().map(stand)).collect();
        let numbered = || all.iter().enumerate().filter_map(|(number, own)| Some((number, own.0?)));
        numbered().for_each(|(number, task)| local[task] = number);
        let row = |time: f64| std::iter::repeat_n(time, instance.columns);
        let mut times: Vec<f64> = durations(&before, instance.machines).into_iter().flat_map(row).collect();
        let (mut edges, first_after) = (Vec::new(), before.len() + stretch.len());
        for task in stretch.iter().map(|entry| entry.0 as usize) {
            times.extend(instance.times(task));
            let parents = instance.parents[task].iter().filter(|parent| local[parent.task()] != OUTSIDE);
            edges.extend(parents.map(|parent| (local[parent.task()], local[task], *parent)));
            let children =
                instance.children[task].iter().filter(|child| (first_after..OUTSIDE).contains(&local[child.task()]));
            edges.extend(children.map(|child| (local[task], local[child.task()], *child)));
        }
        times.extend(durations(&after, instance.machines).into_iter().rev().flat_map(row));
        numbered().for_each(|(_, task)| local[task] = OUTSIDE);

        let excerpt = Excerpt {
            instance: instance.excerpt(times, &edges),
            plan: (0..).zip(&all).map(|(number, own)| (number, own.1)).collect(),
            fixed: [before.len(), after.len()],
            waste: if mean_waste > 0.0 { waste / mean_waste } else { 1.0 },
        };
        let improved = improve(excerpt, random);
        for (entry, &(number, machine)) in plan[range.clone()].iter_mut().zip(&improved[before.len()..]) {
            *entry = (stretch[number as usize - before.len()].0, machine);
        }
        heads.free = free_before;
        heads.append(plan[range].iter());
    }
}
