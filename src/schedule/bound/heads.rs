//! The earliest that each task can start. Read backwards, the same gives the time that must follow each task.

use super::capacity::Capacity;
use crate::schedule::directed::Directed;
use crate::schedule::instance::{Neighbour, later};

/// About how many steps the walks over ancestors may take.
const STEPS: usize = 400_000;
/// At least this many tasks get a walk at any size, which covers the joins between a large workflow's phases.
const LEAST_WALKS: usize = 4;
/// The clusters of all tasks on all kinds of machine may have this many members, and each at most `LARGEST_CLUSTER`.
const CLUSTERED: usize = 100_000;
const LARGEST_CLUSTER: usize = 32;
/// Past this many entries, all kinds of machine are treated as one, with each task's least time.
const MOST_STARTS: usize = 16_000_000;

/// A lower bound on each task's start.
pub struct Heads<'a> {
    graph: Directed<'a>,
    columns: usize,
    /// The earliest start of each task on each kind of machine.
    starts: Vec<f64>,
    /// The earliest start of each task on any machine.
    pub least: Vec<f64>,
    least_finish: Vec<f64>,
}

impl<'a> Heads<'a> {
    /// Computes the heads in the direction of `graph`.
    pub fn new(graph: Directed<'a>, capacity: &Capacity) -> Self {
        let (instance, tasks) = (graph.instance, graph.instance.tasks());
        let columns = if tasks * instance.columns > MOST_STARTS { 1 } else { instance.columns };
        let mut heads = Self {
            graph,
            columns,
            starts: vec![0.0; tasks * columns],
            least: vec![0.0; tasks],
            least_finish: vec![0.0; tasks],
        };

        let mut joins: Vec<usize> = (0..tasks).filter(|&task| graph.parents[task].len() > 1).collect();
        joins.sort_by_key(|&task| std::cmp::Reverse(graph.parents[task].len()));
        let mut gets_walk = vec![false; tasks];
        joins
            .into_iter()
            .take((STEPS / (tasks + instance.edges())).max(LEAST_WALKS))
            .for_each(|task| gets_walk[task] = true);

        let mut arrivals = Vec::new();
        for task in graph.order() {
            let floor = if gets_walk[task] { heads.after_ancestors(task, capacity) } else { 0.0 };
            arrivals.clear();
            arrivals.extend(graph.parents[task].iter().map(|parent| (heads.arrival(parent), parent.task())));
            arrivals.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
            (heads.least[task], heads.least_finish[task]) = (f64::INFINITY, f64::INFINITY);
            for column in 0..columns {
                let (mut start, time) =
                    (later(floor, heads.after_parents(&arrivals, column)), heads.time(task, column));
                if time.is_finite() && arrivals.first().is_some_and(|last| last.0 > start) {
                    start = later(start, heads.after_cluster(task, column));
                }
                heads.starts[task * columns + column] = start;
                if time.is_finite() {
                    heads.least[task] = heads.least[task].min(start);
                    heads.least_finish[task] = heads.least_finish[task].min(start + time);
                }
            }
        }
        heads
    }

    /// The shortest that the longest path through a task can be.
    pub fn path_through(&self, tails: &Self, task: usize) -> f64 {
        let on = |column| self.start(task, column) + self.time(task, column) + tails.start(task, column);
        (0..self.columns).map(on).fold(f64::INFINITY, f64::min)
    }

    /// When a parent's data can reach another machine.
    fn arrival(&self, parent: &Neighbour) -> f64 {
        let instance = self.graph.instance;
        if instance.machines > 1 {
            self.least_finish[parent.task()] + instance.least_delay(parent)
        } else {
            f64::INFINITY
        }
    }

    fn start(&self, task: usize, column: usize) -> f64 {
        self.starts[task * self.columns + column]
    }

    fn time(&self, task: usize, column: usize) -> f64 {
        let instance = self.graph.instance;
        if self.columns == instance.columns { instance.times(task)[column] } else { instance.least_time(task) }
    }

    /// The earliest start that a task's parents allow. Each parent either sends its data, or shares the task's machine,
    /// where parents run one after another unless it has cores. It is best to share it with those whose data would come last. `arrivals`
    /// has the latest first.
    fn after_parents(&self, arrivals: &[(f64, usize)], column: usize) -> f64 {
        let mut best = f64::INFINITY;
        let mut local_end = 0.0;
        let mut first_start = f64::INFINITY;
        let mut busy = 0.0;
        for &(arrival, parent) in arrivals {
            best = best.min(later(local_end, arrival));
            let (start, time) = (self.start(parent, column), self.time(parent, column));
            let in_turn = if self.graph.instance.amounts.is_none() { time } else { 0.0 };
            (first_start, busy) = (first_start.min(start), busy + in_turn);
            local_end = later(local_end, later(start + time, first_start + busy));
            if local_end >= best {
                break;
            }
        }
        best.min(local_end)
    }

    /// As [`after_parents`](Self::after_parents), but a parent that shares the machine needs its own parents' data there
    /// too. So a cluster of ancestors grows by the sender whose data would delay the task most (Palis, Liou and Wei 1996).
    fn after_cluster(&self, task: usize, column: usize) -> f64 {
        let largest = (CLUSTERED / self.starts.len()).min(LARGEST_CLUSTER);
        if largest < 3 || self.graph.parents[task].len() > largest || self.graph.instance.amounts.is_some() {
            return 0.0;
        }
        // Each edge into the cluster: the start that its transfer would force, and the least time from its head to the task.
        let entries = |member: usize, distance: f64| {
            let entry = move |parent: &Neighbour| (self.arrival(parent) + distance, parent.task(), distance);
            self.graph.parents[member].iter().map(entry)
        };
        let (mut crossing, mut cluster) = (Vec::from_iter(entries(task, 0.0)), Vec::<usize>::new());
        let (mut best, mut local_end) = (f64::INFINITY, 0.0);
        while let Some(&(forced, sender, distance)) = crossing.iter().max_by(|a, b| a.0.total_cmp(&b.0))
            && local_end < best
            && cluster.len() < largest
        {
            best = best.min(later(local_end, forced));
            let start = self.start(sender, column);
            cluster.insert(cluster.partition_point(|&member| self.start(member, column) < start), sender);
            local_end = cluster
                .iter()
                .fold(0.0, |end, &member| later(end, self.start(member, column)) + self.time(member, column));
            crossing.extend(entries(sender, distance + self.time(sender, column)));
            crossing.retain(|edge| !cluster.contains(&edge.1));
        }
        best.min(local_end)
    }

    /// The earliest start that the work of a task's ancestors allows. Those that cannot start before some time still
    /// have all their work to do after it.
    fn after_ancestors(&self, task: usize, capacity: &Capacity) -> f64 {
        let mut is_reached = vec![false; self.least.len()];
        let mut reached = vec![task];
        let mut next = 0;
        while let Some(&descendant) = reached.get(next) {
            let parents = self.graph.parents[descendant].iter().map(|parent| parent.task());
            reached.extend(parents.filter(|&parent| !std::mem::replace(&mut is_reached[parent], true)));
            next += 1;
        }
        let mut ancestors: Vec<_> = reached[1..].iter().map(|&task| (self.least[task].to_bits(), task)).collect();
        ancestors.sort_unstable();
        let (mut work, mut bound) = (0.0, 0.0);
        for (head, ancestor) in ancestors.into_iter().rev() {
            work += capacity.spread[ancestor];
            bound = later(bound, f64::from_bits(head) + work);
        }
        if self.graph.instance.is_integral { (bound * (1.0 - super::ROUNDING)).ceil() } else { bound }
    }
}
