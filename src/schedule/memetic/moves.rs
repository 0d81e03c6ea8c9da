//! The wide moves of the annealing. Each rearranges a window of tasks that starts at the sweep's cut.

use super::lengths::Lengths;
use super::sweep::Sweep;
use crate::engine::Random;

/// No move costs more than walking this many tasks.
const LONGEST_WINDOW: usize = 1024;

/// Proposes random moves, and holds the memory for that.
#[derive(Default)]
pub struct Moves {
    /// The arrangement that was last proposed.
    pub window: Vec<(u32, u32)>,
    /// For each task, the last move in which it had to follow the window's first task, or precede its last.
    follows: Vec<u64>,
    precedes: Vec<u64>,
    number: u64,
    /// The median distance to a partner, in positions.
    reach: f64,
}

impl Moves {
    /// Sizes the memory for an instance.
    pub fn prepare(&mut self, tasks: usize, machines: usize) {
        self.follows.resize(tasks, 0);
        self.precedes.resize(tasks, 0);
        self.reach = 1.0 + machines.min(tasks) as f64 / 4.0;
    }

    /// Fills the window with a random move. Returns false where the one drawn changes nothing or is impossible.
    #[inline]
    pub fn propose<L: Lengths>(&mut self, sweep: &Sweep<L>, random: &mut Random) -> bool {
        let rest = &sweep.plan[sweep.cut..sweep.end.min(sweep.cut + LONGEST_WINDOW)];
        let (task, machine) = rest[0];
        self.window.clear();
        self.number += 1;
        if rest.len() == 1 {
            return false;
        }
        let kind = random.below(100);
        let can_run = |task: u32, machine: u32| sweep.graph.instance.time(task as usize, machine as usize).is_finite();
        if kind < 15 {
            // The task and one that follows it on its machine: either passes all between them.
            let followers = std::iter::successors(Some(task), |&own| {
                Some(sweep.nodes.get(own as usize)?.next).filter(|&next| (next as usize) < sweep.plan.len())
            });
            let Some(other) = followers.skip(1).nth(random.word().trailing_ones() as usize) else { return false };
            let Some(near) = rest.get(..=sweep.nodes[other as usize].position as usize - sweep.cut) else {
                return false;
            };
            let is_first = random.word() & 1 == 0;
            return self.rearrange(sweep, near, is_first.then_some(machine), (!is_first).then_some(machine), random);
        }
        // Near partners are cheap to try and far ones dear, so each doubling of the distance gets the same time.
        let distance = 1 + (self.reach * (1.0 / (1.0 - random.unit()) - 1.0)) as usize % (rest.len() - 1);
        let (near, (other, its_machine)) = (&rest[..=distance], rest[distance]);
        if kind < 54 {
            if !can_run(task, its_machine) || !can_run(other, machine) {
                return false;
            }
            // Two tasks trade machines, and perhaps places.
            if random.word() & 1 == 0 {
                return self.rearrange(sweep, near, Some(its_machine), Some(machine), random);
            }
            self.window.extend_from_slice(near);
            (self.window[0].1, self.window[distance].1) = (its_machine, machine);
            machine != its_machine
        } else if kind < 78 {
            // One task passes the others, and perhaps changes machines.
            match random.below(3) {
                0 => can_run(task, its_machine) && self.rearrange(sweep, near, Some(its_machine), None, random),
                1 => can_run(other, machine) && self.rearrange(sweep, near, None, Some(machine), random),
                _ => {
                    let target = destination(sweep, other, its_machine, random);
                    can_run(other, target) && self.rearrange(sweep, near, None, Some(target), random)
                }
            }
        } else if kind < 88 {
            self.move_with_descendants(sweep, rest, distance, random)
        } else {
            // Two machines trade all that they do for a while, or from here on.
            let target = destination(sweep, task, machine, random);
            if !can_run(task, target) {
                return false;
            }
            let traded = |on| {
                if on == machine {
                    target
                } else if on == target {
                    machine
                } else {
                    on
                }
            };
            let stretch = if random.below(rest.len()) < 16 { rest } else { &rest[..rest.len().min(2 * distance + 2)] };
            self.window.extend(stretch.iter().map(|&(task, on)| (task, traded(on))));
            target != machine
        }
    }

    /// Sends the first task to the back, on machine `first_to`, and the last to the front, on `last_to`. Descendants
    /// and ancestors in between are pushed along, and sometimes those on the same machine change it too.
    fn rearrange<L: Lengths>(
        &mut self,
        sweep: &Sweep<L>,
        tasks: &[(u32, u32)],
        first_to: Option<u32>,
        last_to: Option<u32>,
        random: &mut Random,
    ) -> bool {
        let number = self.number;
        let first = tasks[0];
        let last = tasks[tasks.len() - 1];
        if first_to.is_some() {
            self.follows[first.0 as usize] = number;
            for &(task, _) in tasks {
                if self.follows[task as usize] == number {
                    sweep.graph.children[task as usize].iter().for_each(|child| self.follows[child.task()] = number);
                }
            }
            if self.follows[last.0 as usize] == number {
                return false;
            }
        }
        if last_to.is_some() {
            self.precedes[last.0 as usize] = number;
            for &(task, _) in tasks.iter().rev() {
                if self.precedes[task as usize] == number {
                    sweep.graph.parents[task as usize].iter().for_each(|parent| self.precedes[parent.task()] = number);
                }
            }
        }
        let carries = random.word() & 1 == 0;
        let moved = |entry: &(u32, u32), mover: (u32, u32), to: Option<u32>| {
            (entry.0, to.filter(|_| *entry == mover || (carries && entry.1 == mover.1)).unwrap_or(entry.1))
        };
        let precedes = |entry: &&(u32, u32)| self.precedes[entry.0 as usize] == number;
        let follows = |entry: &&(u32, u32)| self.follows[entry.0 as usize] == number;
        self.window.extend(tasks.iter().filter(precedes).map(|entry| moved(entry, last, last_to)));
        self.window.extend(tasks.iter().filter(|entry| !precedes(entry) && !follows(entry)));
        self.window.extend(tasks.iter().filter(follows).map(|entry| moved(entry, first, first_to)));
        true
    }

    /// The first task changes machines together with the descendants that share its machine, as far as a random child
    /// and some way beyond. Alone, it would pay for a transfer that the group does not.
    fn move_with_descendants<L: Lengths>(
        &mut self,
        sweep: &Sweep<L>,
        rest: &[(u32, u32)],
        beyond: usize,
        random: &mut Random,
    ) -> bool {
        let (task, machine) = rest[0];
        let children = &sweep.graph.children[task as usize];
        let Some(child) = children.get(random.below(children.len())).map(|child| sweep.nodes[child.task()]) else {
            return false;
        };
        let (target, distance) = (destination(sweep, task, machine, random), child.position as usize - sweep.cut);
        if child.machine != machine
            || sweep.graph.instance.time(task as usize, target as usize).is_infinite()
            || target == machine
            || distance >= rest.len()
        {
            return false;
        }
        let length = (distance + 1 + if random.word() & 1 == 0 { 0 } else { 2 * beyond }).min(rest.len());
        self.follows[task as usize] = self.number;
        for &(task, on) in &rest[..length] {
            let goes_along = on == machine && self.follows[task as usize] == self.number;
            if goes_along {
                sweep.graph.children[task as usize].iter().for_each(|child| self.follows[child.task()] = self.number);
            }
            self.window.push((task, if goes_along { target } else { on }));
        }
        true
    }
}

/// The machine of a random neighbour, which saves a transfer, or else any other machine.
#[inline]
fn destination<L: Lengths>(sweep: &Sweep<L>, task: u32, machine: u32, random: &mut Random) -> u32 {
    let (parents, children) = (&sweep.graph.parents[task as usize], &sweep.graph.children[task as usize]);
    let index = random.below(3 * (parents.len() + children.len()));
    let neighbour = parents.get(index).or_else(|| children.get(index - parents.len()));
    match neighbour.map(|neighbour| sweep.nodes[neighbour.task()].machine) {
        Some(theirs) if theirs != machine => theirs,
        _ => random.below_except(sweep.graph.instance.machines, machine as usize) as u32,
    }
}
