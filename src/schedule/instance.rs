//! A workflow on a platform, laid out for speed.

use super::directed::Directed;
use super::packing::Amounts;
use super::packing::serial::decode_once;
use super::times::time_table;
use crate::files::InputError;
use crate::graph::Lists;
use crate::workflow::{Link, Placement, Platform, Schedule, Workflow};

/// A time for each task on each machine, and a delay for each edge that crosses machines.
#[derive(Clone)]
pub struct Instance {
    pub machines: usize,
    pub parents: Lists<Neighbour>,
    pub children: Lists<Neighbour>,
    /// The tasks, each after its parents.
    pub order: Vec<usize>,
    /// Machines on which all tasks take the same time share a column of `times`.
    pub column_of: Vec<usize>,
    pub columns: usize,
    times: Vec<f64>,
    /// Each machine's speed, where every time is a runtime over that.
    pub speeds: Option<Vec<f64>>,
    /// The link for each pair of machines, and each edge's time and bytes. Both are empty if all links are equal.
    links: Vec<Link>,
    payloads: Vec<(f64, f64)>,
    /// Whether every time and delay is a whole number, and so every start in a schedule without needless waits.
    pub is_integral: bool,
    /// No link is quicker than this.
    best_link: Link,
    /// What tasks ask for and machines offer, if any machine has cores.
    pub amounts: Option<Amounts>,
}

/// The task at the other end of an edge.
#[derive(Clone, Copy, Debug, Default)]
pub struct Neighbour {
    task: u32,
    edge: u32,
    /// The edge's delay between two machines; the mean over all pairs where links differ.
    pub delay: f64,
}

impl Neighbour {
    /// The index of that task.
    #[inline]
    pub fn task(&self) -> usize {
        self.task as usize
    }
}

impl Instance {
    /// Lays a workflow out for a platform. It refuses times that do not fit the machines.
    pub fn new(workflow: &Workflow, platform: &Platform) -> Result<Self, InputError> {
        let (tasks, machines) = (workflow.tasks.len(), platform.machines.len());
        if let Some(stated) = workflow.stated_machines().filter(|&stated| stated != machines) {
            let problem = format!("the tasks state times for {stated} machines, but the platform has {machines}");
            return Err(InputError::new(
                problem,
                format!("use `schedule.machines` {stated}, or a platform of that size"),
            ));
        }
        let speeds: Vec<f64> = platform.machines.iter().map(|machine| machine.speed).collect();
        let has_runtimes = workflow.stated_machines().is_none();
        let is_related = has_runtimes && workflow.tasks.iter().all(|task| task.machines.is_empty());
        let mut representatives: Vec<usize> = Vec::new();
        let column = |machine: usize| {
            let is_twin = |&known: &usize| {
                speeds[known] == speeds[machine] && platform.machines[known].offer == platform.machines[machine].offer
            };
            let twin = representatives.iter().position(|known| is_related && is_twin(known));
            twin.unwrap_or_else(|| {
                representatives.push(machine);
                representatives.len() - 1
            })
        };
        let column_of = (0..machines).map(column).collect();
        let times = time_table(workflow, platform, &representatives)?;

        let mean = mean_link(platform);
        let neighbours = |forwards: bool| {
            let neighbour = move |(index, edge): (usize, &crate::workflow::Edge)| {
                let (here, there) = if forwards { (edge.from, edge.to) } else { (edge.to, edge.from) };
                let delay = if machines > 1 { edge.time + mean.latency + edge.bytes / mean.bandwidth } else { 0.0 };
                (here, Neighbour { task: there as u32, edge: index as u32, delay })
            };
            Lists::new(tasks, workflow.edges.iter().enumerate().map(neighbour))
        };
        let payloads = workflow.edges.iter().filter(|_| !platform.links.is_empty()).map(|edge| (edge.time, edge.bytes));
        let parents = neighbours(false);
        let mut all_times = parents.items().iter().map(|parent| parent.delay).chain(times.iter().copied());
        Ok(Self {
            machines,
            amounts: platform.has_cores().then(|| Amounts::new(workflow, platform)).transpose()?,
            is_integral: platform.links.is_empty() && all_times.all(|time| time == time.trunc()),
            parents,
            children: neighbours(true),
            order: workflow.order.clone(),
            column_of,
            columns: representatives.len(),
            times,
            speeds: has_runtimes.then_some(speeds),
            links: platform.links.clone(),
            payloads: payloads.collect(),
            best_link: platform.links.iter().fold(platform.network, |best, link| Link {
                bandwidth: best.bandwidth.max(link.bandwidth),
                latency: best.latency.min(link.latency),
            }),
        })
    }

    /// The number of tasks.
    #[inline]
    pub fn tasks(&self) -> usize {
        self.order.len()
    }

    /// A task's time on a machine. It is infinite if the machine cannot run the task.
    #[inline]
    pub fn time(&self, task: usize, machine: usize) -> f64 {
        self.times[task * self.columns + self.column_of[machine]]
    }

    /// The task's time on each kind of machine.
    #[inline]
    pub fn times(&self, task: usize) -> &[f64] {
        &self.times[task * self.columns..][..self.columns]
    }

    /// The task's time on the machine that runs it fastest.
    pub fn least_time(&self, task: usize) -> f64 {
        self.times(task).iter().copied().fold(f64::INFINITY, f64::min)
    }

    /// The task's mean time over the machines that can run it.
    pub fn mean_time(&self, task: usize) -> f64 {
        let times = (0..self.machines).map(|machine| self.time(task, machine)).filter(|time| time.is_finite());
        let (sum, count) = times.fold((0.0, 0.0), |(sum, count), time| (sum + time, count + 1.0));
        sum / count
    }

    /// Whether some machine cannot run some task.
    pub fn is_restricted(&self) -> bool {
        self.times.iter().any(|time| time.is_infinite())
    }

    /// Whether an edge has one delay between any two machines.
    #[inline]
    pub fn has_uniform_links(&self) -> bool {
        self.links.is_empty()
    }

    /// How long an edge's data takes from one machine to another.
    #[inline]
    pub fn delay(&self, neighbour: &Neighbour, from: usize, to: usize) -> f64 {
        if self.has_uniform_links() {
            return std::hint::select_unpredictable(from == to, 0.0, neighbour.delay);
        }
        let (link, (time, bytes)) = (self.links[from * self.machines + to], self.payloads[neighbour.edge as usize]);
        if from == to { 0.0 } else { time + link.latency + bytes / link.bandwidth }
    }

    /// The least that an edge takes between two different machines.
    pub fn least_delay(&self, neighbour: &Neighbour) -> f64 {
        let over_best_link =
            |&(time, bytes): &(f64, f64)| time + self.best_link.latency + bytes / self.best_link.bandwidth;
        self.payloads.get(neighbour.edge as usize).map_or(neighbour.delay, over_best_link)
    }

    /// The number of edges.
    pub fn edges(&self) -> usize {
        self.parents.items().len()
    }

    /// A copy with `convert` applied to every time, and to every delay of uniform links.
    pub fn converted(&self, convert: impl Fn(f64) -> f64) -> Self {
        let mut copy = self.clone();
        let neighbours = copy.parents.items_mut().iter_mut().chain(copy.children.items_mut());
        neighbours.map(|neighbour| &mut neighbour.delay).chain(&mut copy.times).for_each(|time| *time = convert(*time));
        copy
    }

    /// When the data of all the task's parents can be on `machine`.
    #[inline]
    pub fn data_ready(&self, task: usize, machine: usize, placements: &[Placement]) -> f64 {
        self.parents[task].iter().fold(0.0, |ready, parent| {
            let placed = &placements[parent.task()];
            later(ready, placed.finish + self.delay(parent, placed.machine, machine))
        })
    }

    /// How many machines can run a task, on average.
    pub fn mean_choices(&self) -> f64 {
        let share = self.times.iter().filter(|time| time.is_finite()).count() as f64 / self.times.len() as f64;
        share * self.machines as f64
    }

    /// Other tasks on the same machines. `times` has a row for each, and an edge takes as long as the one it is a copy of.
    /// Each edge must lead to a task of a higher number.
    pub fn excerpt(&self, times: Vec<f64>, edges: &[(usize, usize, Neighbour)]) -> Self {
        let tasks = times.len() / self.columns;
        let neighbours = |forwards: bool| {
            let neighbour = move |(index, &(from, to, like)): (usize, &(usize, usize, Neighbour))| {
                let (here, there) = if forwards { (from, to) } else { (to, from) };
                (here, Neighbour { task: there as u32, edge: index as u32, ..like })
            };
            Lists::new(tasks, edges.iter().enumerate().map(neighbour))
        };
        Self {
            parents: neighbours(false),
            children: neighbours(true),
            order: (0..tasks).collect(),
            column_of: self.column_of.clone(),
            times,
            speeds: None,
            links: self.links.clone(),
            payloads: edges.iter().filter_map(|edge| self.payloads.get(edge.2.edge as usize).copied()).collect(),
            is_integral: false,
            amounts: None,
            ..*self
        }
    }

    /// The makespan of a plan.
    pub fn makespan(&self, plan: &[(u32, u32)]) -> f64 {
        self.decode(plan.iter().map(|&(task, machine)| (task as usize, machine as usize))).makespan()
    }

    /// Appends each task to its machine, in a topological order of `(task, machine)` pairs. Where machines have cores,
    /// it takes the first time with room.
    pub fn decode(&self, sequence: impl Iterator<Item = (usize, usize)>) -> Schedule {
        if let Some(amounts) = &self.amounts {
            let plan = sequence.map(|(task, machine)| (task, machine as u32));
            return decode_once(Directed::new(self, false), amounts, plan);
        }
        let mut placements = vec![Placement::default(); self.tasks()];
        let mut free = vec![0.0; self.machines];
        for (task, machine) in sequence {
            let start = later(free[machine], self.data_ready(task, machine, &placements));
            free[machine] = start + self.time(task, machine);
            placements[task] = Placement { machine, start, finish: free[machine] };
        }
        Schedule { placements }
    }
}

/// The greater of two times. Unlike `max` it spends nothing on NaN, which no time is.
#[inline(always)]
pub fn later<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

/// The link whose delay is the mean over all pairs of machines, for any number of bytes.
fn mean_link(platform: &Platform) -> Link {
    let count = platform.machines.len();
    if platform.links.is_empty() || count < 2 {
        return platform.network;
    }
    let between = || platform.links.iter().enumerate().filter(|(at, _)| at / count != at % count).map(|(_, link)| link);
    let pairs = (count * (count - 1)) as f64;
    Link {
        bandwidth: pairs / between().map(|link| 1.0 / link.bandwidth).sum::<f64>(),
        latency: between().map(|link| link.latency).sum::<f64>() / pairs,
    }
}
