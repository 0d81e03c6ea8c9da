//! The best of the moves that the task at the cut can make with any machine, estimated for all machines at once.
//!
//! It may go to another machine, trade machines with that one's next task, or let the next task on its own machine pass.
//! Nothing after the cut waits to be walked for these, so each takes a few operations. The lanes never meet but to find
//! their least, so the answer is the same at any vector width.

use super::lengths::Lengths;
use super::sweep::{LANES, Sweep};
use crate::engine::Random;
use crate::graph::Lists;
use crate::schedule::Instance;

type Lanes = [f64; LANES];

/// How many tolerances are drawn from. A table of them has `LANES` more, so that a vector can begin at any.
pub const QUANTILES: usize = 64;
pub type Tolerances = [f64; QUANTILES + LANES];

/// Each task's times on all machines, in whole vectors. A task that only one machine can run has none.
pub struct Times(Lists<Lanes>);

impl Times {
    pub fn new(instance: &Instance) -> Self {
        let blocks = |task: usize| {
            let is_pinned = instance.columns == instance.machines
                && instance.times(task).iter().filter(|time| time.is_finite()).count() < 2;
            let time = move |machine: usize| {
                if machine < instance.machines { instance.time(task, machine) } else { f64::INFINITY }
            };
            let firsts = (0..if is_pinned { 0 } else { instance.machines }).step_by(LANES);
            firsts.map(move |first| (task, lanes(|lane| time(first + lane))))
        };
        Self(Lists::new(instance.tasks(), (0..instance.tasks()).flat_map(blocks)))
    }

    #[inline(always)]
    fn of(&self, task: u32) -> &[Lanes] {
        &self.0[task as usize]
    }
}

#[derive(Clone, Copy)]
enum Move {
    Reassign(usize),
    Exchange(usize),
    LetPass,
}

/// The move that stays furthest within its tolerance.
struct Best {
    margin: f64,
    tolerance: f64,
    chosen: Option<Move>,
}

impl Best {
    #[inline(always)]
    fn consider(&mut self, margins: Lanes, tolerances: &Lanes, of_lane: impl Fn(usize) -> Move) {
        if margins.iter().fold(false, |any, &margin| any | (margin < self.margin)) {
            for (lane, &margin) in margins.iter().enumerate() {
                if margin < self.margin {
                    *self = Self { margin, tolerance: tolerances[lane], chosen: Some(of_lane(lane)) };
                }
            }
        }
    }
}

#[inline(always)]
fn lanes(each: impl Fn(usize) -> f64) -> Lanes {
    let mut all = [0.0; LANES];
    for (lane, own) in all.iter_mut().enumerate() {
        *own = each(lane);
    }
    all
}

/// Tries the best of these moves, unless each would lengthen the paths by more than its random tolerance.
#[inline(always)]
pub fn step<L: Lengths>(sweep: &mut Sweep<L>, times: &Times, tolerances: &Tolerances, random: &mut Random) {
    let end = sweep.end;
    let (lengths, instance, (task, machine)) = (sweep.lengths, sweep.graph.instance, sweep.plan[sweep.cut]);
    let (own, home) = (sweep.nodes[task as usize], machine as usize);
    let (head, time) = (sweep.machine_heads[home], instance.time(task as usize, home));
    let through = |[head, entry]: [f64; 2], time: f64, [behind, exit]: [f64; 2]| {
        lengths.then(lengths.then(lengths.or(head, entry), time), lengths.or(behind, exit))
    };
    let mut best = Best { margin: f64::MIN_POSITIVE, tolerance: 0.0, chosen: None };
    let mut bits = random.word();
    let mut draw = || {
        bits = bits.rotate_right(7);
        tolerances[bits as usize % QUANTILES..].first_chunk::<LANES>().unwrap_or(&[0.0; LANES])
    };

    // The paths along the other machines, and those along this one with and without the task.
    let others = sweep.beside;
    let before = lengths.or(others, lengths.then(lengths.or(head, own.entry), own.tail));
    let without = lengths.or(others, lengths.then(head, own.behind));

    let next = sweep.nodes[own.next as usize];
    if next.missing == 0 && (next.position as usize) < end {
        let passed = lengths.then(lengths.or(head, next.entry), instance.time(own.next as usize, home));
        let after =
            lengths.or(lengths.then(passed, next.exit), through([passed, own.entry], time, [next.behind, own.exit]));
        let tolerance = draw()[0];
        let margin = lengths.or(others, after)
            - lengths.then(lengths.or(before, lengths.then(next.entry, next.tail)), tolerance);
        if margin < best.margin {
            best = Best { margin, tolerance, chosen: Some(Move::LetPass) };
        }
    }

    let blocks = sweep.machine_heads.as_chunks::<LANES>().0.iter().zip(sweep.machine_tails.as_chunks::<LANES>().0);
    for ((first, (heads, tails)), own_times) in (0..).step_by(LANES).zip(blocks).zip(times.of(task)) {
        let own_times = lanes(|lane| if first + lane == home { f64::INFINITY } else { own_times[lane] });
        if own_times.iter().fold(true, |all, &time| all & (time == f64::INFINITY)) {
            continue;
        }
        // An edge within a machine is no path of its own.
        let add_remote = |sum: Lanes, on: u32, paths: f64| {
            lanes(|lane| lengths.or(sum[lane], if (first + lane) as u32 == on { L::NONE } else { paths }))
        };
        let (mut entries, mut exits) = ([L::NONE; LANES], [L::NONE; LANES]);
        for parent in &sweep.graph.parents[task as usize] {
            let paths = lengths.then(sweep.heads[parent.task()], parent.delay);
            entries = add_remote(entries, sweep.nodes[parent.task()].machine, paths);
        }
        for child in &sweep.graph.children[task as usize] {
            let node = &sweep.nodes[child.task()];
            exits = add_remote(exits, node.machine, lengths.then(child.delay, node.tail));
        }
        let ends = lanes(|lane| lengths.then(lengths.or(heads[lane], entries[lane]), own_times[lane]));
        let along = lanes(|lane| lengths.then(heads[lane], tails[lane]));

        let allowed = draw();
        let margins = lanes(|lane| {
            let moved = lengths.then(ends[lane], lengths.or(tails[lane], exits[lane]));
            lengths.replaced(without, along[lane], moved) - lengths.then(before, allowed[lane])
        });
        best.consider(margins, allowed, |lane| Move::Reassign(first + lane));

        // A partner's transfers are taken to stay as they are.
        let (mut arrived, mut entering, mut behinds) = ([f64::INFINITY; LANES], [L::NONE; LANES], [L::NONE; LANES]);
        for (lane, &partner) in sweep.firsts[first..].iter().take(LANES).enumerate() {
            let node = &sweep.nodes[partner as usize];
            let time = instance.time((partner as usize).min(instance.tasks() - 1), home);
            let is_free = (node.missing == 0) & ((node.position as usize) < end);
            let paths = through([head, node.entry], time, [own.behind, node.exit]);
            arrived[lane] =
                f64::from_bits(std::hint::select_unpredictable(is_free, paths.to_bits(), f64::INFINITY.to_bits()));
            (entering[lane], behinds[lane]) = (lengths.then(node.entry, node.tail), node.behind);
        }
        let allowed = draw();
        let margins = lanes(|lane| {
            let both = lengths.or(arrived[lane], lengths.then(ends[lane], lengths.or(behinds[lane], exits[lane])));
            lengths.replaced(others, along[lane], both)
                - lengths.then(lengths.or(before, entering[lane]), allowed[lane])
        });
        best.consider(margins, allowed, |lane| Move::Exchange(first + lane));
    }

    let (window, length) = match best.chosen {
        None => return,
        Some(Move::Reassign(to)) => ([(task, to as u32); 2], 1),
        Some(Move::Exchange(to)) => {
            match sweep.firsts.get(to).filter(|&&partner| (partner as usize) < sweep.plan.len()) {
                Some(&partner) => ([(partner, machine), (task, to as u32)], 2),
                None => return,
            }
        }
        Some(Move::LetPass) => ([(own.next, machine), (task, machine)], 2),
    };
    if length == 2 {
        sweep.pull(window[0].0);
    }
    sweep.try_window(&window[..length], best.tolerance);
}
