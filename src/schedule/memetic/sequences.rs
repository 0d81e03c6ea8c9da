//! A schedule as each machine's sequence of tasks, whose heads and tails follow each move.

use crate::engine::Random;
use crate::graph::Lists;
use crate::schedule::Instance;
use crate::schedule::instance::{Neighbour, later};
use crate::schedule::plan::Plan;

/// A task's place and times. One more, of no time, stands before and after every sequence.
#[derive(Clone, Copy, Default)]
pub struct Timed {
    pub time: f64,
    /// When its data is there, and when it ends.
    pub ready: f64,
    pub finish: f64,
    /// The longest path that leaves it by an edge, and the longest from its start.
    pub due: f64,
    pub tail: f64,
    pub machine: u32,
    pub previous: u32,
    pub next: u32,
    /// Its place on its machine, and in the order of all tasks.
    pub place: u32,
    position: u32,
    /// The last move that it had to go along with.
    mark: u32,
}

/// A move of a task to a place of a machine's sequence.
#[derive(Clone, Copy, Debug)]
pub struct Shift {
    pub task: u32,
    pub machine: u32,
    pub place: u32,
}

/// An edge's other task, and its delay between the two tasks' present machines.
type Arc = (u32, f64);

pub struct Sequences<'a> {
    instance: &'a Instance,
    /// The machines that can run each task, with its times there.
    pub able: Lists<(u32, f64)>,
    pub tasks: Vec<Timed>,
    pub machines: Vec<Vec<u32>>,
    pub makespan: f64,
    parents: Lists<Arc>,
    children: Lists<Arc>,
    /// The tasks, each after all that it waits for.
    order: Vec<u32>,
    moves: u32,
    held: Vec<u32>,
}

impl<'a> Sequences<'a> {
    pub fn new(instance: &'a Instance, plan: &[(u32, u32)]) -> Self {
        let count = instance.tasks();
        let (mut tasks, mut machines) = (vec![Timed::default(); count + 1], vec![Vec::new(); instance.machines]);
        for (position, &(task, machine)) in (0..).zip(plan) {
            let time = instance.time(task as usize, machine as usize);
            tasks[task as usize] = Timed { time, machine, position, ..Timed::default() };
            machines[machine as usize].push(task);
        }
        let times =
            |task| (0..instance.machines).map(move |machine| (task, (machine as u32, instance.time(task, machine))));
        let arcs = |lists: &Lists<Neighbour>| {
            Lists::new(
                count,
                (0..count).flat_map(|task| lists[task].iter().map(move |own| (task, (own.task() as u32, 0.0)))),
            )
        };
        let mut schedule = Self {
            instance,
            able: Lists::new(count, (0..count).flat_map(times).filter(|own| own.1.1.is_finite())),
            tasks,
            machines,
            makespan: 0.0,
            parents: arcs(&instance.parents),
            children: arcs(&instance.children),
            order: plan.iter().map(|entry| entry.0).collect(),
            moves: 0,
            held: Vec::new(),
        };
        (0..count).for_each(|task| schedule.update_delays(task));
        (0..instance.machines).for_each(|machine| schedule.link(machine as u32, 0, usize::MAX));
        schedule.retime(0, count - 1);
        schedule
    }

    /// The number of tasks and edges.
    pub fn size(&self) -> usize {
        self.instance.tasks() + self.instance.edges()
    }

    pub fn plan(&self) -> Plan {
        self.order.iter().map(|&task| (task, self.tasks[task as usize].machine)).collect()
    }

    /// When a task's data would be on a machine, and the longest path that would leave it by an edge.
    #[inline]
    pub fn limits_on(&self, task: u32, machine: u32) -> [f64; 2] {
        let (instance, machine) = (self.instance, machine as usize);
        let arrival = |parent: &Neighbour| {
            let own = &self.tasks[parent.task()];
            own.finish + instance.delay(parent, own.machine as usize, machine)
        };
        let departure = |child: &Neighbour| {
            let own = &self.tasks[child.task()];
            instance.delay(child, machine, own.machine as usize) + own.tail
        };
        let ready = instance.parents[task as usize].iter().map(arrival).fold(0.0, later);
        [ready, instance.children[task as usize].iter().map(departure).fold(0.0, later)]
    }

    /// The longest path through some tasks of one machine, if they ran in this order between two others.
    #[inline(always)]
    pub fn estimate(&self, before: u32, tasks: impl Iterator<Item = u32>, after: u32) -> f64 {
        let (mut free, mut longest) = (self.tasks[before as usize].finish, 0.0);
        for own in tasks.map(|task| &self.tasks[task as usize]) {
            free = later(free, own.ready) + own.time;
            longest = later(longest, free + own.due);
        }
        later(longest, free + self.tasks[after as usize].tail)
    }

    /// Fills `path` with a random one of the longest paths.
    pub fn critical_path(&self, path: &mut Vec<u32>, random: &mut Random) {
        let mut pick = |candidates: &mut dyn Iterator<Item = u32>| {
            candidates
                .enumerate()
                .reduce(|chosen, own| if random.below(own.0 + 1) == 0 { own } else { chosen })
                .map(|own| own.1)
        };
        let lasts = self.machines.iter().filter_map(|sequence| sequence.last().copied());
        let mut next = pick(&mut lasts.filter(|&task| self.tasks[task as usize].finish == self.makespan));
        path.clear();
        while let Some(task) = next {
            path.push(task);
            let own = &self.tasks[task as usize];
            let free = if own.place > 0 { self.tasks[own.previous as usize].finish } else { -1.0 };
            next = if free > own.ready {
                Some(own.previous)
            } else {
                let latest = self.parents[task as usize]
                    .iter()
                    .filter(|arc| self.tasks[arc.0 as usize].finish + arc.1 == own.ready);
                pick(&mut latest.map(|arc| arc.0).chain((free == own.ready).then_some(own.previous)))
            };
        }
        path.reverse();
    }

    /// Makes a move, unless the task would then wait for itself.
    pub fn apply(&mut self, shift: Shift) {
        let Timed { machine, place, position, .. } = self.tasks[shift.task as usize];
        self.put(shift);
        let own = self.tasks[shift.task as usize];
        let position_of = |task: u32| ((task as usize) < self.order.len()).then(|| self.tasks[task as usize].position);
        let (from, to) = match (position_of(own.previous), position_of(own.next)) {
            (Some(before), _) if before > position => (position, before),
            (_, Some(after)) if after < position => (after, position),
            _ => (position, position),
        };
        if from == to || self.reorder(from as usize, to as usize, from == position) {
            self.retime(from as usize, to as usize);
        } else {
            self.put(Shift { task: shift.task, machine, place });
        }
    }

    fn put(&mut self, Shift { task, machine, place }: Shift) {
        let own = self.tasks[task as usize];
        let (from, to) = (own.place as usize, place as usize);
        self.machines[own.machine as usize].remove(from);
        self.machines[machine as usize].insert(to, task);
        if machine == own.machine {
            return self.link(machine, from.min(to), from.max(to));
        }
        let time = self.instance.time(task as usize, machine as usize);
        self.tasks[task as usize] = Timed { machine, time, ..own };
        self.link(own.machine, from, usize::MAX);
        self.link(machine, to, usize::MAX);
        let neighbours = self.instance.parents[task as usize].iter().chain(&self.instance.children[task as usize]);
        neighbours.map(Neighbour::task).chain([task as usize]).for_each(|task| self.update_delays(task));
    }

    /// Tells the tasks at these places of a machine, and the two around them, of their neighbours.
    fn link(&mut self, machine: u32, first: usize, last: usize) {
        let (sequence, none) = (&self.machines[machine as usize], self.order.len() as u32);
        for place in first.saturating_sub(1)..last.saturating_add(2).min(sequence.len()) {
            let own = &mut self.tasks[sequence[place] as usize];
            own.place = place as u32;
            own.previous = sequence.get(place.wrapping_sub(1)).copied().unwrap_or(none);
            own.next = sequence.get(place + 1).copied().unwrap_or(none);
        }
    }

    fn update_delays(&mut self, task: usize) {
        let (instance, machine_of) = (self.instance, |task: usize| self.tasks[task].machine as usize);
        for (arc, parent) in self.parents[task].iter_mut().zip(&instance.parents[task]) {
            arc.1 = instance.delay(parent, machine_of(parent.task()), machine_of(task));
        }
        for (arc, child) in self.children[task].iter_mut().zip(&instance.children[task]) {
            arc.1 = instance.delay(child, machine_of(task), machine_of(child.task()));
        }
    }

    /// Mends the order between two positions. The moved task stands at the first if it `is_forwards`, and else at the last.
    /// It goes to the other end, with all that must follow or precede it. Returns `false` if the task at that end must too.
    fn reorder(&mut self, from: usize, to: usize, is_forwards: bool) -> bool {
        let Self { tasks, order, held, moves, .. } = self;
        let (stretch, arcs) = (&mut order[from..=to], if is_forwards { &self.parents } else { &self.children });
        *moves += 1;
        if !is_forwards {
            stretch.reverse();
        }
        tasks[stretch[0] as usize].mark = *moves;
        for &task in &stretch[1..] {
            let own = &tasks[task as usize];
            let neighbour = if is_forwards { own.previous } else { own.next };
            let is_marked = |other: u32| tasks[other as usize].mark == *moves;
            if arcs[task as usize].iter().fold(is_marked(neighbour), |any, arc| any | is_marked(arc.0)) {
                tasks[task as usize].mark = *moves;
            }
        }
        let is_possible = tasks[stretch[stretch.len() - 1] as usize].mark != *moves;
        if is_possible {
            held.clear();
            held.extend(stretch.iter().filter(|&&task| tasks[task as usize].mark != *moves));
            held.extend(stretch.iter().filter(|&&task| tasks[task as usize].mark == *moves));
            stretch.copy_from_slice(held);
        }
        if !is_forwards {
            stretch.reverse();
        }
        (from as u32..).zip(&*stretch).for_each(|(position, &task)| tasks[task as usize].position = position);
        is_possible
    }

    /// Finds the heads from one position on, and the tails up to another.
    fn retime(&mut self, from: usize, to: usize) {
        let tasks = &mut self.tasks[..];
        for &task in &self.order[from..] {
            let ready = self.parents[task as usize]
                .iter()
                .fold(0.0, |ready, arc| later(ready, tasks[arc.0 as usize].finish + arc.1));
            let free = tasks[tasks[task as usize].previous as usize].finish;
            let own = &mut tasks[task as usize];
            (own.ready, own.finish) = (ready, later(ready, free) + own.time);
        }
        for &task in self.order[..=to].iter().rev() {
            let due = self.children[task as usize]
                .iter()
                .fold(0.0, |due, arc| later(due, arc.1 + tasks[arc.0 as usize].tail));
            let behind = tasks[tasks[task as usize].next as usize].tail;
            let own = &mut tasks[task as usize];
            (own.due, own.tail) = (due, later(due, behind) + own.time);
        }
        self.makespan = self
            .machines
            .iter()
            .filter_map(|sequence| sequence.last())
            .map(|&task| tasks[task as usize].finish)
            .fold(0.0, later);
    }
}
