//! The simulator that goes from event to event. Between two, whole rounds of quanta are a multiplication.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::board::Board;
use super::{Rules, Run, Ticks};
use crate::events::Events;

/// In the order in which they are dealt with at one instant.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    Wake { machine: usize },
    Miss { task: usize },
    Arrival { rank: usize, task: usize },
}

#[derive(Clone, Copy, Default)]
enum Activity {
    #[default]
    Free,
    /// The class with the lowest key has been taking turns since then. None of it starts or ends before the wake.
    Turns { since: Ticks },
    /// One task runs until the wake. What it has left is counted as of then.
    Slice { task: usize },
}

#[derive(Clone, Default)]
struct Machine {
    classes: BTreeMap<u64, VecDeque<usize>>,
    activity: Activity,
    /// A wake at any other time is out of date.
    wake: Option<Ticks>,
}

#[derive(Clone, Copy, Default)]
struct Task {
    key: u64,
    left: Ticks,
    has_started: bool,
}

struct Simulator<'a> {
    rules: &'a Rules<'a>,
    board: Board<'a>,
    events: Events<Ticks, Event>,
    machines: Vec<Machine>,
    tasks: Vec<Task>,
    /// The machines that may have to choose at this instant.
    free: BTreeSet<usize>,
    misses: u64,
    now: Ticks,
}

pub fn simulate(rules: &Rules) -> Vec<Run> {
    let (machines, tasks) =
        (vec![Machine::default(); rules.terms.fleet.len()], vec![Task::default(); rules.ranks.len()]);
    let mut simulator = Simulator {
        rules,
        board: Board::new(rules),
        events: Events::default(),
        machines,
        tasks,
        free: BTreeSet::new(),
        misses: 0,
        now: 0,
    };
    loop {
        simulator.instant();
        let Some(next) = simulator.events.next_time() else { return simulator.board.runs };
        simulator.now = next;
    }
}

impl Simulator<'_> {
    fn instant(&mut self) {
        let now = self.now;
        let mut arrivals = Vec::new();
        while let Some(event) = self.events.due(now) {
            match event {
                Event::Wake { machine } if self.machines[machine].wake == Some(now) => self.wake(machine),
                Event::Miss { task } if self.board.runs[task].finish == 0 => self.demote(task),
                Event::Arrival { rank, task } => arrivals.push((rank, task)),
                _ => {}
            }
        }
        while let Some((task, time)) = self.board.place(now) {
            let rank = self.rules.ranks[task];
            if time == now {
                arrivals.push((rank, task))
            } else {
                self.events.schedule(time, Event::Arrival { rank, task })
            }
        }
        arrivals.sort_unstable();
        for (_, task) in arrivals {
            let machine = self.board.runs[task].machine;
            self.tasks[task] =
                Task { key: self.rules.key(task), left: self.rules.work(task, machine), has_started: false };
            self.board.arrive(task);
            self.interrupt(machine);
            self.enqueue(task, machine);
        }
        self.choose_all();
        while let Some((task, old, time)) = self.board.take(now) {
            self.dequeue(task, old);
            self.events.schedule(time, Event::Arrival { rank: self.rules.ranks[task], task });
        }
        self.choose_all();
    }

    fn wake(&mut self, machine: usize) {
        if let Activity::Slice { task } = self.machines[machine].activity {
            self.machines[machine].activity = Activity::Free;
            if self.tasks[task].left == 0 { self.board.finish(task, self.now) } else { self.enqueue(task, machine) }
        }
        self.interrupt(machine);
    }

    fn demote(&mut self, task: usize) {
        let machine = self.board.runs[task].machine;
        let was_waiting = self.dequeue(task, machine);
        self.misses += 1;
        self.tasks[task].key = Rules::key_after_miss(self.misses);
        if was_waiting {
            self.enqueue(task, machine);
        }
    }

    fn enqueue(&mut self, task: usize, machine: usize) {
        self.machines[machine].classes.entry(self.tasks[task].key).or_default().push_back(task);
    }

    /// Whether it was waiting, and not running.
    fn dequeue(&mut self, task: usize, machine: usize) -> bool {
        self.interrupt(machine);
        let (classes, key) = (&mut self.machines[machine].classes, self.tasks[task].key);
        let removed =
            classes.get_mut(&key).and_then(|class| class.remove(class.iter().position(|&member| member == task)?));
        if classes.get(&key).is_some_and(VecDeque::is_empty) {
            classes.remove(&key);
        }
        removed.is_some()
    }

    /// Brings a machine up to the present, so that its queues may change.
    fn interrupt(&mut self, number: usize) {
        let (machine, quantum) = (&mut self.machines[number], self.rules.quantum);
        if let (Activity::Turns { since }, Some(mut class)) = (machine.activity, machine.classes.first_entry()) {
            let (class, slices) = (class.get_mut(), (self.now - since) / quantum);
            let (rounds, more) = (slices / class.len() as u64, (slices % class.len() as u64) as usize);
            class
                .iter()
                .enumerate()
                .for_each(|(place, &task)| self.tasks[task].left -= (rounds + u64::from(place < more)) * quantum);
            class.rotate_left(more);
            machine.activity = Activity::Free;
            if since + slices * quantum < self.now {
                self.run_one(number, since + slices * quantum);
            }
        }
        if let Activity::Free = self.machines[number].activity {
            self.machines[number].wake = None;
            self.free.insert(number);
        }
    }

    /// The first task runs for one slice, which began at `since`.
    fn run_one(&mut self, number: usize, since: Ticks) {
        let Some(mut class) = self.machines[number].classes.first_entry() else { return };
        let Some(task) = class.get_mut().pop_front() else { return };
        if class.get().is_empty() {
            class.remove();
        }
        let length = self.tasks[task].left.min(self.rules.quantum);
        self.tasks[task].left -= length;
        self.set(number, Activity::Slice { task }, since + length);
    }

    fn set(&mut self, machine: usize, activity: Activity, wake: Ticks) {
        (self.machines[machine].activity, self.machines[machine].wake) = (activity, Some(wake));
        self.events.schedule(wake, Event::Wake { machine });
    }

    fn choose_all(&mut self) {
        while let Some(machine) = self.free.pop_first() {
            let Some((_, class)) = self.machines[machine].classes.first_key_value() else { continue };
            if !std::mem::replace(&mut self.tasks[class[0]].has_started, true) {
                self.board
                    .start(class[0], self.now)
                    .into_iter()
                    .for_each(|time| self.events.schedule(time, Event::Miss { task: class[0] }));
            }
            // The number of the slice in which each would start, or else end.
            let mut uneventful = u64::MAX;
            for (place, &task) in (0..).zip(class) {
                if place >= uneventful {
                    break;
                }
                let Task { left, has_started, .. } = self.tasks[task];
                let rounds = if has_started { (left - 1) / self.rules.quantum } else { 0 };
                uneventful = uneventful.min(rounds.saturating_mul(class.len() as u64).saturating_add(place));
            }
            match uneventful {
                0 => self.run_one(machine, self.now),
                slices => {
                    self.set(machine, Activity::Turns { since: self.now }, self.now + slices * self.rules.quantum)
                }
            }
        }
    }
}
