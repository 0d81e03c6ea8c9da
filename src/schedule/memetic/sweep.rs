//! Incremental evaluation: a cut that moves through a plan from its first task to its last.
//!
//! The paths into every task before the cut are known, and so are the paths out of every task after it. A change to
//! the few tasks just after the cut is therefore measured by walking only those, whatever the size of the workflow.

use super::lengths::Lengths;
use crate::schedule::directed::Directed;
use crate::schedule::instance::Neighbour;

/// The machines are padded to a multiple of this many, which a vector path takes at once.
pub const LANES: usize = 8;

/// What a sweep knows about a task.
#[derive(Clone, Copy, Default)]
pub struct Node {
    /// The paths from its start to the end of the schedule.
    pub tail: f64,
    /// The tail of the next task on its machine.
    pub behind: f64,
    /// The paths that reach it by a transfer from before the cut, and those that leave it by one.
    pub entry: f64,
    pub exit: f64,
    pub machine: u32,
    pub position: u32,
    /// The next task on its machine. After the last comes a node of no task, which is never ready.
    pub next: u32,
    /// How many of its parents lie after the cut.
    pub missing: u32,
}

/// The memory that one sweep after another reuses.
#[derive(Default)]
pub struct SweepMemory {
    nodes: Vec<Node>,
    /// The paths up to each task's finish; none for a task after the cut.
    heads: Vec<f64>,
    /// For each machine: the head of its last task before the cut, and the tail of its first one after it.
    /// `trial_tails` is the latter under a move that is being tried.
    machine_heads: Vec<f64>,
    machine_tails: Vec<f64>,
    trial_tails: Vec<f64>,
    firsts: Vec<u32>,
    saved: Vec<Node>,
}

/// One pass of the cut through a plan.
pub struct Sweep<'a, L> {
    /// The graph, whose times and delays are already in the measure of `lengths`.
    pub graph: Directed<'a>,
    pub lengths: L,
    pub plan: &'a mut [(u32, u32)],
    /// The position of the first task after the cut.
    pub cut: usize,
    pub nodes: &'a mut [Node],
    pub heads: &'a mut [f64],
    pub machine_heads: &'a mut [f64],
    pub machine_tails: &'a mut [f64],
    /// Each machine's first task after the cut.
    pub firsts: &'a mut [u32],
    trial_tails: &'a mut [f64],
    saved: &'a mut [Node],
    /// The position of the first task that may not move.
    pub end: usize,
    /// The paths that cross the cut on the other machines than that of its task.
    pub beside: f64,
}

impl<'a, L: Lengths> Sweep<'a, L> {
    /// Measures the paths out of every task, and puts the cut before the first.
    pub fn new(
        graph: Directed<'a>,
        lengths: L,
        plan: &'a mut [(u32, u32)],
        end: usize,
        memory: &'a mut SweepMemory,
    ) -> Self {
        let SweepMemory { nodes, heads, machine_heads, machine_tails, trial_tails, firsts, saved } = memory;
        nodes.resize(plan.len() + 1, Node::default());
        nodes[plan.len()] = Node { missing: 1, ..Node::default() };
        firsts.clear();
        firsts.resize(graph.instance.machines, plan.len() as u32);
        saved.resize(plan.len(), Node::default());
        heads.clear();
        heads.resize(plan.len(), L::NONE);
        for values in [&mut *machine_heads, machine_tails, trial_tails] {
            values.clear();
            values.resize(graph.instance.machines, L::ORIGIN);
            values.resize(graph.instance.machines.next_multiple_of(LANES), L::NONE);
        }
        let sweep = Self {
            graph,
            lengths,
            plan,
            cut: 0,
            nodes,
            heads,
            machine_heads,
            machine_tails,
            trial_tails,
            firsts,
            saved,
            end,
            beside: L::NONE,
        };
        for position in (0..sweep.plan.len()).rev() {
            let (task, machine) = sweep.plan[position];
            let behind = sweep.machine_tails[machine as usize];
            let (tail, exit) = sweep.tail(task as usize, machine, behind);
            let next = std::mem::replace(&mut sweep.firsts[machine as usize], task);
            let missing = graph.parents[task as usize].len() as u32;
            sweep.nodes[task as usize] =
                Node { tail, behind, entry: L::NONE, exit, machine, position: position as u32, next, missing };
            sweep.machine_tails[machine as usize] = tail;
        }
        sweep
    }

    /// Readies the cut for moves. Passing a task without trying any does not need it.
    #[inline(always)]
    pub fn settle(&mut self) {
        self.beside = self.across(self.machine_tails, self.plan[self.cut].1 as usize);
    }

    /// Moves the cut past one task.
    #[inline(always)]
    pub fn advance(&mut self) {
        let (lengths, (task, machine)) = (self.lengths, self.plan[self.cut]);
        let (task, index) = (task as usize, machine as usize);
        let start = lengths.or(self.machine_heads[index], self.nodes[task].entry);
        let head = lengths.then(start, self.graph.instance.time(task, index));
        (self.heads[task], self.machine_heads[index], self.machine_tails[index]) =
            (head, head, self.nodes[task].behind);
        for child in &self.graph.children[task] {
            let arrival = lengths.then(head, self.transfer(child, machine, self.nodes[child.task()].machine));
            let node = &mut self.nodes[child.task()];
            node.entry = lengths.or(node.entry, arrival);
            node.missing -= 1;
        }
        self.firsts[index] = self.nodes[task].next;
        self.cut += 1;
    }

    /// Puts `window` in place of as many tasks after the cut, unless that lengthens the paths by more than `tolerance`.
    /// It holds the same tasks, in a topological order.
    ///
    /// Transfers that leap over the whole window are left out of the comparison, since no move in it changes them.
    #[inline(always)]
    pub fn try_window(&mut self, window: &[(u32, u32)], tolerance: f64) -> bool {
        let (lengths, replaced) = (self.lengths, self.cut..self.cut + window.len());
        self.trial_tails.copy_from_slice(self.machine_tails);
        let mut before = self.across(self.machine_tails, usize::MAX);
        for (&(task, machine), saved) in self.plan[replaced.clone()].iter().zip(&mut *self.saved) {
            *saved = self.nodes[task as usize];
            before = lengths.or(before, lengths.then(saved.entry, saved.tail));
            self.trial_tails[machine as usize] = saved.behind;
        }

        let mut by_transfer = L::NONE;
        for (position, &(task, machine)) in replaced.clone().zip(window).rev() {
            let (task, behind) = (task as usize, self.trial_tails[machine as usize]);
            let (tail, exit) = self.tail(task, machine, behind);
            let entry =
                if machine == self.nodes[task].machine { self.nodes[task].entry } else { self.entry(task, machine) };
            self.nodes[task] =
                Node { tail, behind, entry, exit, machine, position: position as u32, ..self.nodes[task] };
            self.trial_tails[machine as usize] = tail;
            by_transfer = lengths.or(by_transfer, lengths.then(entry, tail));
        }
        let after = lengths.or(self.across(self.trial_tails, usize::MAX), by_transfer);

        let is_accepted = after <= lengths.then(before, tolerance) && after < f64::INFINITY;
        if is_accepted {
            for saved in &self.saved[..window.len()] {
                self.firsts[saved.machine as usize] = saved.next;
            }
            for &(task, machine) in window.iter().rev() {
                self.nodes[task as usize].next = std::mem::replace(&mut self.firsts[machine as usize], task);
            }
            self.plan[replaced].copy_from_slice(window);
            std::mem::swap(&mut self.machine_tails, &mut self.trial_tails);
        } else {
            for (&(task, _), saved) in self.plan[replaced].iter().zip(&*self.saved) {
                self.nodes[task as usize] = *saved;
            }
        }
        is_accepted
    }

    /// Moves a task up to second place after the cut. Only the first may be one that it waits for, so no path changes.
    #[inline]
    pub fn pull(&mut self, task: u32) {
        let (from, to) = (self.nodes[task as usize].position as usize, self.cut + 1);
        let entry = self.plan[from];
        for position in (to..from).rev() {
            self.plan[position + 1] = self.plan[position];
            self.nodes[self.plan[position].0 as usize].position += 1;
        }
        self.plan[to] = entry;
        self.nodes[task as usize].position = to as u32;
    }

    /// Whether the longest paths, give or take `slack`, pass through the task at the cut.
    #[inline]
    pub fn is_critical(&self, slack: f64) -> bool {
        let (lengths, (task, machine)) = (self.lengths, self.plan[self.cut]);
        let node = &self.nodes[task as usize];
        let through = lengths.then(lengths.or(self.machine_heads[machine as usize], node.entry), node.tail);
        lengths.then(through, slack) >= self.beside
    }

    /// The measure of an edge's transfer. An edge within a machine is no path of its own, since the machine's sequence
    /// is already a longer one.
    #[inline(always)]
    fn transfer(&self, edge: &Neighbour, from: u32, to: u32) -> f64 {
        let is_uniform = self.graph.instance.has_uniform_links();
        let delay = if is_uniform { edge.delay } else { self.graph.delay(edge, from as usize, to as usize) };
        f64::from_bits(std::hint::select_unpredictable(from == to, L::NONE.to_bits(), delay.to_bits()))
    }

    #[inline(always)]
    fn tail(&self, task: usize, machine: u32, behind: f64) -> (f64, f64) {
        let lengths = self.lengths;
        let by_transfer = self.graph.children[task].iter().fold(L::NONE, |paths, child| {
            let node = &self.nodes[child.task()];
            lengths.or(paths, lengths.then(self.transfer(child, machine, node.machine), node.tail))
        });
        (lengths.then(lengths.or(by_transfer, behind), self.graph.instance.time(task, machine as usize)), by_transfer)
    }

    #[inline(always)]
    fn entry(&self, task: usize, machine: u32) -> f64 {
        self.graph.parents[task].iter().fold(L::NONE, |paths, parent| {
            let transfer = self.transfer(parent, self.nodes[parent.task()].machine, machine);
            self.lengths.or(paths, self.lengths.then(self.heads[parent.task()], transfer))
        })
    }

    /// The paths that cross the cut on their machines, but for one that is `skipped`. Fixed lanes vectorize, with one result
    /// everywhere.
    #[inline(always)]
    fn across(&self, tails: &[f64], skipped: usize) -> f64 {
        let (lengths, mut sums) = (self.lengths, [L::NONE; LANES]);
        let blocks = self.machine_heads.as_chunks::<LANES>().0.iter().zip(tails.as_chunks::<LANES>().0);
        for (first, (heads, tails)) in (0..).step_by(LANES).zip(blocks) {
            for lane in 0..LANES {
                let paths = if first + lane == skipped { L::NONE } else { lengths.then(heads[lane], tails[lane]) };
                sums[lane] = lengths.or(sums[lane], paths);
            }
        }
        let [a, b, c, d] = [0, 1, 2, 3].map(|lane| lengths.or(sums[lane], sums[lane + 4]));
        lengths.or(lengths.or(a, c), lengths.or(b, d))
    }
}
