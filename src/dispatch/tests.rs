use super::file::{PAPER, read_grid};
use super::learning::{Target, TrainingOptions, train};
use super::log::read_log;
use super::network::{Network, Units};
use super::policy::{Policy, Trained, weight_count};
use super::scenario::{Arrivals, Environment, Purpose};
use super::simulator::{Rule, SimulationObserver, simulate};
use super::view::View;
use super::*;
use crate::engine::Random;
use crate::files::{Source, Warnings};

fn environment(text: &str) -> Environment {
    read_grid(&Source::new("grid.toml", text), &mut Warnings::default()).unwrap().0
}

/// Each service's workflow, type, node, start and end.
#[derive(Default)]
struct Services(Vec<(usize, usize, usize, [f64; 2])>);

impl SimulationObserver for Services {
    fn serves(&mut self, workflow: usize, kind: usize, node: usize, span: [f64; 2]) {
        self.0.push((workflow, kind, node, span));
    }
}

#[test]
fn gradients_match_finite_differences() {
    let (random, units) = (&mut Random::new(1), &mut Units::default());
    for [inputs, outputs] in [[5, 1], [9, 1], [8, 4]] {
        let mut network = Network::random(inputs, 10, outputs, random);
        let [given, wanted] = [inputs, outputs].map(|count| (0..count).map(|_| random.unit()).collect());
        let (example, mut gradient) = ((given, wanted), vec![0.0; network.weights.len()]);
        network.propagate(&example, units, &mut gradient);
        for (place, slope) in gradient.into_iter().enumerate() {
            let [above, below, _] = [1e-5, -2e-5, 1e-5].map(|step| {
                network.weights[place] += step;
                network.error(&example, units)
            });
            assert!(slope != 0.0 && ((above - below) / 2e-5 - slope).abs() < 1e-9, "weight {place}");
        }
    }
}

#[test]
fn a_small_run_follows_its_timeline() {
    let mut environment = environment(
        "noise = 0\nin_flight = 2\n[[type]]\nname = 'a'\nstages = [{ node = 'x', time = 2 }, { node = 'y', time = 3 }]\n\
         [[type]]\nname = 'b'\nstages = [{ node = 'y', time = 1 }, { node = 'x', time = 1 }, { node = 'y', time = 1 }]",
    );
    (environment.workflows, environment.arrivals) =
        (4, Arrivals::Logged(vec![(0.0, 0), (0.0, 0), (0.0, 1), (20.0, 1)]));
    assert_eq!(environment.scenario(2, 1, Purpose::Evolution, 1).arrivals, [(0.0, 1), (20.0, 1)]);
    let (scenario, services) = (environment.scenario(4, 1, Purpose::Test, 0), &mut Services::default());
    let measures = simulate(&environment.grid, &scenario, Rule::Arrival, f64::INFINITY, services);
    let of = |number| Vec::from_iter(services.0.iter().filter(|own| own.0 == number).map(|own| own.3));
    // The second a queues for x and then for y. Only when the first ends at 5 is there room for b, which queues for y.
    assert_eq!([of(0), of(1)], [[[0.0, 2.0], [2.0, 5.0]], [[2.0, 4.0], [5.0, 8.0]]]);
    assert_eq!([of(2), of(3)], [[[8.0, 9.0], [9.0, 10.0], [10.0, 11.0]], [[20.0, 21.0], [21.0, 22.0], [22.0, 23.0]]]);
    assert_eq!([measures.total_time, measures.mean_turnaround, measures.longest_wait], [23.0, 27.0 / 4.0, 5.0]);
    // Both of these start a and b first. b ends at 6, behind the first a on y, and the second a runs from 5 to 10.
    for rule in [Rule::RoundRobin(&[0, 1]), Rule::LeastDeployed] {
        assert_eq!(
            simulate(&environment.grid, &scenario, rule, f64::INFINITY, &mut ()).mean_turnaround,
            (5.0 + 6.0 + 10.0 + 3.0) / 4.0
        );
    }
}

fn random_policy(environment: &Environment, seed: u64) -> Policy {
    let random = &mut Random::new(seed);
    Policy::Evolved { weights: (0..weight_count(&environment.grid)).map(|_| random.normal()).collect() }
}

#[test]
fn no_node_serves_two_at_once_and_no_policy_beats_the_bound() {
    for seed in 0..20 {
        let mut environment = environment(&format!("in_flight = {}", 1 + seed % 7));
        environment.arrivals = Arrivals::Drawn { shares: vec![1.0; 5], rate: (seed % 2 == 0).then_some(0.5) };
        let (scenario, policy) = (environment.scenario(100, seed, Purpose::Test, 0), random_policy(&environment, seed));
        assert!(scenario.kinds.iter().all(|kind| kind.0.len() == 20));
        for rule in [Rule::Arrival, Rule::LeastDeployed, Rule::RoundRobin(&[3, 1, 4, 0, 2]), Rule::Trained(&policy)] {
            let services = &mut Services::default();
            let total = simulate(&environment.grid, &scenario, rule, 30.0, services).total_time;
            assert!(total >= scenario.lower_bound * (1.0 - 1e-12) && services.0.len() == 200);
            services.0.sort_by_key(|own| own.2);
            assert!(services.0.windows(2).all(|pair| pair[0].2 != pair[1].2 || pair[0].3[1] <= pair[1].3[0]));
        }
    }
}

const COURSE: TrainingOptions = TrainingOptions { hidden: 10, epochs: 30, target: Target::Time, seed: 1, cutoff: None };

#[test]
fn a_longest_wait_keeps_the_slow_types_from_starving() {
    let environment = environment(PAPER);
    let records = records::simulated(&environment, 500, 1);
    let (policy, errors) = train(&environment.grid, &records, false, TrainingOptions { epochs: 150, ..COURSE });
    let spread = crate::stats::Summary::of(&Vec::from_iter(records.iter().map(|record| record.time))).deviation;
    assert!(errors[0].history[149][0].sqrt() * errors[0].seconds < 0.85 * spread);
    let scenario = environment.scenario(500, 1, Purpose::Test, 0);
    let wait = |most| simulate(&environment.grid, &scenario, Rule::Trained(&policy), most, &mut ()).longest_wait;
    assert!(wait(f64::INFINITY) > 100.0 && wait(20.0) < 40.0);
}

/// Tells a dispatcher what a real system would know at each start, and expects the simulator's choice.
struct Asker(Dispatcher, Services, Vec<String>);

impl SimulationObserver for Asker {
    fn starts(&mut self, now: f64, kind: usize, view: &View) {
        let Self(dispatcher, Services(services), names) = self;
        let waiting = names.iter().zip(&view.waiting);
        let mut situation =
            waiting.fold(Situation::at(now), |situation, (name, &count)| situation.waiting(name, count));
        // With room for two, the other workflow never queues at a start.
        for (place, &(workflow, kind, _, [start, _])) in services.iter().enumerate().filter(|own| own.1.3[1] > now) {
            let stage = services[..=place].iter().filter(|own| own.0 == workflow).count();
            situation = situation.running(&names[kind], stage, now - start);
        }
        assert_eq!(dispatcher.dispatch(&situation).unwrap().as_ref(), Some(&names[kind]));
    }

    fn serves(&mut self, workflow: usize, kind: usize, node: usize, span: [f64; 2]) {
        self.1.serves(workflow, kind, node, span);
    }
}

#[test]
fn a_stored_policy_answers_as_it_did_in_the_simulator() {
    let environment = environment("in_flight = 2");
    let hierarchical = train(&environment.grid, &records::simulated(&environment, 100, 1), true, COURSE).0;
    for policy in [random_policy(&environment, 1), hierarchical] {
        let trained =
            Trained { format_version: 1, grid: environment.grid.clone(), max_wait: Some(50.0), policy: policy.clone() };
        let text = serde_json::to_string(&trained).unwrap();
        let names = environment.grid.kinds.iter().map(|kind| kind.name.clone()).collect();
        let asker = &mut Asker(Dispatcher::from_json(&text).unwrap(), Services::default(), names);
        simulate(
            &environment.grid,
            &environment.scenario(200, 1, Purpose::Test, 0),
            Rule::Trained(&policy),
            50.0,
            asker,
        );
        assert_eq!(asker.1.0.len(), 400);
        assert!(asker.0.dispatch(&Situation::at(0.0).queued("report", 3)).is_err());
        assert!(Dispatcher::from_json(&text.replace("\"node\":3", "\"node\":4")).is_err());
        assert!(Dispatcher::from_json(&text.replace("\"max_wait\":50", "\"max_wait\":-50")).is_err());
    }
}

#[test]
fn round_robin_gets_an_order_in_which_neighbours_use_different_nodes() {
    // With two in flight, both nodes are busy all the time only if the types of x and of y alternate.
    for count in [4, 8] {
        let node = |kind: usize| if kind < count / 2 { 'x' } else { 'y' };
        let kind = |kind| format!("[[type]]\nname = 't{kind}'\nstages = [{{ node = '{}', time = 1 }}]\n", node(kind));
        let environment =
            environment(&format!("noise = 0\nin_flight = 2\n{}", String::from_iter((0..count).map(kind))));
        let total = |turns: &[usize]| {
            let scenario = environment.scenario(1000, 1, Purpose::Test, 0);
            simulate(&environment.grid, &scenario, Rule::RoundRobin(turns), f64::INFINITY, &mut ()).total_time
        };
        let mut turns = turns::best_turns(&environment, |measures| measures.total_time, f64::INFINITY, 1, None);
        assert_eq!(total(&turns), 500.0, "{turns:?}");
        turns.sort_unstable();
        assert!(turns == Vec::from_iter(0..count) && total(&turns) > 500.0);
    }
}

#[test]
fn a_log_may_have_seconds_times_of_day_or_dates() {
    let grid = environment(PAPER).grid;
    let read = |text: &str| read_log(&Source::new("log.csv", text), &grid, &mut Warnings::default());
    for text in [
        "time,type\n10,report\n100,direct command",
        "Monday\n\nType;Arrival (min)\nDirect_Command;2,5\nREPORT;1",
        "time,type\n9:59,report\n10:00:30,direct command",
        "time,type\n2026-03-01 14:05:30,report\n2026-03-01 14:07,direct command",
        "date,time,type\n2026-03-01,23:59:00,report\n2026-03-02,0:00:30,direct command",
        "time (ms),type\n1772373930000,report\n1772374020000,direct command",
        "timestamp,type\n2026/02/28 23:59:00,report\n2026-03-01T00:00:30Z,direct command",
    ] {
        assert_eq!(read(text).unwrap(), [(0.0, 4), (90.0, 0)], "{text}");
    }
    for (text, part) in [
        ("time,type\n01/02/2026 10:00,report", "one reading"),
        ("type\nreport", "`time`"),
        ("date,time,type\n2026-03-01,5,report\n2026-03-02,9,report", "unclear"),
        ("time,type\n5,report\n14:05,report", "one form"),
        ("time,type\n1772373930000,report", "(ms)"),
        ("time,type\n1,reprot", "`report`?"),
    ] {
        assert!(read(text).unwrap_err().to_string().contains(part), "{text}");
    }
}
