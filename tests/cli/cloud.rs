//! Renting machines, and the simulated policies.

use serde_json::Value;

use crate::support::{Desk, number, rows};

const TEXTBOOK: &str = "@datasets/ic-pcp-2013.json --catalog @datasets/platforms/ic-pcp-2013.toml";
const GAUSSIAN: &str = "@datasets/gaussian-119.json --catalog @datasets/platforms/cloud.toml --billing-interval 1min";

fn verify(case: &str, plan: &str) -> String {
    format!("verify {}", case.replacen(' ', &format!(" {plan} "), 1))
}

#[test]
fn the_search_is_cheaper_than_ic_pcp_and_its_files_pass_the_check() {
    let desk = Desk::new();
    assert_eq!(desk.json(&format!("cloud {TEXTBOOK} --deadline 30 --algorithm ic-pcp"))["cost"], 14.0);
    let line = format!("cloud {GAUSSIAN} --deadline-factor 2 --generations 2");
    let result = desk.json(&format!("{line} --out plan"));
    assert_eq!(result, desk.json(&format!("{line} --threads 1")));
    assert!(number(&result["cost"]) < number(&result["baselines"][0]["cost"]));
    let bill = desk.read("plan/bill.csv");
    let total: f64 = rows(&bill).iter().map(|row| row["cost"].parse::<f64>().unwrap()).sum();
    assert!((total - number(&result["cost"])).abs() < 1e-9);
    for file in ["plan/result.json", "plan/schedule.csv"] {
        let checked = desk.json(&format!("{} --deadline {}", verify(GAUSSIAN, file), result["deadline"]));
        assert_eq!([&checked["cost"], &checked["makespan"]], [&result["cost"], &result["makespan"]]);
    }
}

#[test]
fn the_list_schedule_takes_the_best_type_and_number_and_the_search_starts_from_it() {
    // Six tasks of an hour: in half an hour only six quick machines will do, and in an hour six slow ones beat three quick.
    let desk = Desk::new();
    desk.write("w.csv", (0..6).fold("id,runtime".to_owned(), |text, task| format!("{text}\nt{task},3600")));
    desk.write(
        "c.toml",
        "type = [{ name = 'quick', speed = 2, price_per_hour = 3 }, { name = 'slow', price_per_hour = 1 }]",
    );
    for (question, cost, makespan) in
        [("--deadline 30min", 18.0, 1800.0), ("--deadline 1h", 6.0, 3600.0), ("--budget 18", 18.0, 1800.0)]
    {
        let plan = desk.json(&format!("cloud w.csv --catalog c.toml --algorithm list {question}"));
        assert_eq!([&plan["cost"], &plan["makespan"]], [cost, makespan], "{question}");
    }
    for (question, measure) in [("--deadline-factor 3", "cost"), ("--budget 0.7", "makespan")] {
        let listed = desk.json(&format!("cloud {GAUSSIAN} {question} --algorithm list"));
        let line = format!("cloud {GAUSSIAN} {question} --generations 0 --population 2 --set local_search=0");
        let result = desk.json(&line);
        let shown = result["baselines"].as_array().unwrap().iter().find(|rival| rival["algorithm"] == "list");
        assert_eq!(shown.unwrap()[measure], listed[measure]);
        assert!(number(&result[measure]) <= number(&listed[measure]) && desk.run(&line).contains("\nlist "));
    }
}

#[test]
fn a_plan_that_cheats_is_found_out() {
    let desk = Desk::new();
    let plan = desk.json(&format!("cloud {TEXTBOOK} --deadline 30 --algorithm ic-pcp"));
    type Cheat = fn(&mut Value);
    let cheats: [(Cheat, &str); 4] = [
        (|plan| plan["cost"] = 13.into(), "the bill is 14"),
        (|plan| plan["leases"][0]["end"] = 1.into(), "after the lease"),
        (|plan| plan["leases"][0]["type"] = "quantum".into(), "no type `quantum`"),
        (|_| {}, "above the deadline"),
    ];
    for (cheat, fault) in cheats {
        let mut changed = plan.clone();
        cheat(&mut changed);
        desk.write("plan.json", changed.to_string());
        let output = desk.exits_with(1, &format!("{} --deadline 28", verify(TEXTBOOK, "plan.json"))).stdout;
        assert!(String::from_utf8_lossy(&output).contains(fault), "{}", String::from_utf8_lossy(&output));
    }
}

#[test]
fn an_impossible_limit_gets_the_nearest_one_which_can_then_be_met() {
    let desk = Desk::new();
    for limit in ["--deadline", "--budget"] {
        let output = desk.exits_with(3, &format!("cloud {TEXTBOOK} {limit} 2 --generations 8 --json"));
        let nearest = &serde_json::from_slice::<Value>(&output.stdout).unwrap()["nearest"];
        assert!(String::from_utf8_lossy(&output.stderr).contains(&format!("can meet is {}", number(nearest))));
        assert_eq!(desk.json(&format!("cloud {TEXTBOOK} {limit} {nearest} --generations 8"))["feasible"], true);
    }
    desk.refuses(&format!("cloud {TEXTBOOK}"), &["--deadline", "--budget", "--front"]);
}

#[test]
fn along_the_front_time_is_bought_with_money() {
    let desk = Desk::new();
    let result = desk.json(&format!("cloud {TEXTBOOK} --front --generations 4 --out front"));
    let front = result["front"].as_array().unwrap();
    assert!(front.len() >= 4);
    for pair in front.windows(2) {
        assert!(number(&pair[0]["makespan"]) < number(&pair[1]["makespan"]));
        assert!(number(&pair[0]["cost"]) > number(&pair[1]["cost"]));
    }
}

#[test]
fn a_replay_gives_the_chance_that_the_distribution_does() {
    // The factor is log-normal with mean 1 and deviation 0.5, so it is at most 1 with the chance Φ(√ln 1.25 / 2).
    let desk = Desk::new();
    desk.write("one.csv", "id,runtime,parents\na,100,\n").write("c.toml", "[[type]]\nname = 'a'\nprice_per_hour = 1");
    let replay = &desk.json("cloud one.csv --catalog c.toml --deadline 100 --noise 50% --algorithm single")["replay"];
    assert!((number(&replay["chance"]) - 0.5934).abs() < 0.015, "{replay}");
}

#[test]
fn planning_for_a_chance_reaches_it() {
    let (desk, line) = (Desk::new(), format!("cloud {GAUSSIAN} --deadline-factor 1.2 --noise 20% --generations 3"));
    let chance = |line: &str| number(&desk.json(line)["replay"]["chance"]);
    assert!(chance(&line) < 0.6 && chance(&format!("{line} --chance 90%")) >= 0.89);
}

#[test]
fn an_extended_search_equals_a_longer_one() {
    let (desk, line) = (Desk::new(), format!("cloud {GAUSSIAN} --budget 1 --set local_search=50"));
    desk.run(&format!("{line} --generations 3 --out short"));
    assert_eq!(desk.json("resume short --generations 8"), desk.json(&format!("{line} --generations 8")));
}

#[test]
fn the_reproduction_quotes_the_paper_beside_our_figures() {
    let desk = Desk::new();
    desk.run("reproduce rrrsd");
    let table = desk.read("results/rrrsd/table2.csv");
    assert!(table.starts_with("workflow,tasks,algorithm,failure_percent,paper_failure_percent\n"));
    let (failures, improvements) = (rows(&table), desk.read("results/rrrsd/table3.csv"));
    assert_eq!((failures.len(), rows(&improvements).len()), (35, 28));
    assert_eq!([failures[2]["algorithm"], failures[2]["paper_failure_percent"]], ["PDSA", "38"]);
    assert!(failures.iter().any(|row| row["failure_percent"].parse::<f64>().unwrap() > 0.0));
}

#[test]
fn a_small_plan_reaches_the_optimum_that_cp_sat_proves() {
    let desk = Desk::new();
    let runtimes = [2672, 4320, 6768, 2816, 14080, 13616, 9040, 2496];
    let edges = [
        [0, 2, 174],
        [1, 2, 274],
        [1, 3, 84],
        [2, 4, 87],
        [0, 4, 176],
        [4, 5, 234],
        [3, 5, 155],
        [3, 6, 186],
        [4, 6, 141],
        [6, 7, 23],
    ];
    let tasks = runtimes.iter().enumerate().map(|(id, runtime)| format!("[[task]]\nid = {id}\nruntime = {runtime}\n"));
    let edges = edges.map(|[from, to, time]| format!("[[edge]]\nfrom = {from}\nto = {to}\ntime = {time}\n"));
    desk.write("w.toml", tasks.chain(edges).collect::<String>());
    let plan =
        desk.json("cloud w.toml --catalog @datasets/platforms/cloud.toml --billing-interval 600 --deadline-factor 1.5");
    assert!((number(&plan["cost"]) - 1.455).abs() < 1e-9, "{}", plan["cost"]);
}

#[test]
fn without_time_for_any_planner_the_plan_still_meets_its_deadline() {
    let desk = Desk::new();
    let plan =
        desk.json(&format!("cloud {GAUSSIAN} --deadline-factor 1 --noise 10% --time-limit 0.000001s --out plan"));
    assert!(number(&plan["makespan"]) <= number(&plan["deadline"]) * (1.0 + 1e-9));
    // No count of generations repeats such a run.
    assert!(desk.read("plan/experiment.toml").contains("time_limit"));
}
