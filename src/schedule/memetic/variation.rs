//! Crossover and mutation of plans.

use rustc_hash::FxHashMap;

use crate::engine::Random;
use crate::schedule::Instance;
use crate::schedule::directed::Directed;
use crate::schedule::placer::earliest_finish;
use crate::schedule::plan::{Plan, PlanEncoding, splice};

/// One parent's schedule up to some moment, and the other's from there on: the shortest of some random `tries`.
pub fn cross(instance: &Instance, parents: [&Plan; 2], tries: usize, random: &mut Random) -> Plan {
    let child = |number: usize| {
        // A cut near an end would only give a parent back.
        let cut = parents[0].len() / 8 + random.below(parents[0].len() * 3 / 4);
        let child = cross_at(instance, parents[number % 2], parents[1 - number % 2].clone(), cut);
        (instance.makespan(&child), child)
    };
    (0..tries).map(child).min_by(|a, b| a.0.total_cmp(&b.0)).map_or_else(|| parents[0].clone(), |best| best.1)
}

/// A plan on the way from one parent to the other, as in path relinking. Each task's start lies the same share of the way
/// between its two, so whatever order both parents have is kept.
pub fn relink(plans: &PlanEncoding, [from, to]: [&Plan; 2], random: &mut Random) -> Plan {
    let ([own, other], share) = ([from, to].map(|plan| plans.schedule_of(plan).placements), random.between(0.25, 0.5));
    let mut keyed: Vec<_> = from
        .iter()
        .map(|&(task, machine)| {
            let (own, other) = (own[task as usize], other[task as usize]);
            let middle = (1.0 - share) * (own.start + own.finish) + share * (other.start + other.finish);
            (middle, (task, if random.chance(share) { other.machine as u32 } else { machine }))
        })
        .collect();
    keyed.sort_by(|a, b| a.0.total_cmp(&b.0));
    keyed.into_iter().map(|own| own.1).collect()
}

/// The share of the tasks that follow another task on their machine in one plan than in the other.
pub fn distance(instance: &Instance, plans: [&Plan; 2]) -> f64 {
    let [own, other] = plans.map(|plan| {
        let (mut last, mut follows) = (vec![u32::MAX; instance.machines], vec![0; plan.len()]);
        plan.iter()
            .for_each(|&(task, machine)| follows[task as usize] = std::mem::replace(&mut last[machine as usize], task));
        follows
    });
    own.iter().zip(&other).filter(|(own, other)| own != other).count() as f64 / own.len() as f64
}

fn cross_at(instance: &Instance, head: &Plan, mut tail: Plan, cut: usize) -> Plan {
    if instance.has_uniform_links() && instance.columns < instance.machines {
        let reach = 4 * instance.machines;
        align_machines(instance, &head[cut.saturating_sub(reach)..head.len().min(cut + reach)], &mut tail);
    }
    splice(head, &tail, cut)
}

/// Renumbers the identical machines of `plan` so that it places as many tasks of `model` alike as it greedily can.
/// Two parents may hold the same schedule under other numbers, and would otherwise tear it apart.
fn align_machines(instance: &Instance, model: &[(u32, u32)], plan: &mut Plan) {
    let kind = |machine: u32| instance.column_of[machine as usize];
    let wanted: FxHashMap<u32, u32> = model.iter().copied().collect();
    let pairs = plan.iter().filter_map(|&(task, from)| Some((from, *wanted.get(&task)?)));
    let mut pairs: Vec<(u32, u32)> = pairs.filter(|&(from, to)| kind(from) == kind(to)).collect();
    pairs.sort_unstable();
    let mut votes: Vec<_> = pairs.chunk_by(PartialEq::eq).collect();
    votes.sort_by_key(|votes| std::cmp::Reverse(votes.len()));

    // Exchanging two numbers at a time keeps the renumbering a permutation within each kind.
    let mut number_of: Vec<u32> = (0..instance.machines as u32).collect();
    let (mut holder_of, mut is_fixed) = (number_of.clone(), vec![false; instance.machines]);
    for (from, to) in votes.into_iter().map(|votes| (votes[0].0 as usize, votes[0].1 as usize)) {
        let (holder, old) = (holder_of[to] as usize, number_of[from] as usize);
        if !is_fixed[from] && !is_fixed[holder] {
            number_of.swap(from, holder);
            holder_of.swap(to, old);
            is_fixed[from] = true;
        }
    }
    plan.iter_mut().for_each(|(_, machine)| *machine = number_of[*machine as usize]);
}

/// Places every task anew at its earliest finish: from the last to finish backwards, and then forwards again.
pub fn repack(plans: &PlanEncoding, plan: &Plan) -> Plan {
    let instance = plans.instance;
    let (mut schedule, mut order): (_, Vec<usize>) =
        (plans.schedule_of(plan), plan.iter().map(|entry| entry.0 as usize).collect());
    for is_backward in [true, false] {
        order.reverse();
        order.sort_by(|&a, &b| schedule.placements[b].finish.total_cmp(&schedule.placements[a].finish));
        schedule = earliest_finish(Directed::new(instance, is_backward), &order);
    }
    plans.plan_of(&schedule)
}
