//! `reproduce hga-thesis`.

use crate::support::{Desk, number, rows};

pub const SMALL: &str = "reproduce hga-thesis --generations 2 --population 6 \
    --set instances=[{generate='cybershake',tasks=30,machines=[4,8],count=2},{generate='gaussian',tasks=14}]";

#[test]
fn measured_gains_stand_beside_the_quoted_ones() {
    let desk = Desk::new();
    let result = desk.json(&format!("{SMALL} --out thesis"));
    let runs = desk.read("thesis/runs.csv");
    let makespans = |name: &str| -> Vec<f64> {
        let own = rows(&runs).into_iter().filter(|run| run["configuration"] == name && run["kind"] == "cybershake");
        own.map(|run| run["makespan"].parse().unwrap()).collect()
    };
    let gain_over = |rival| -> f64 {
        makespans("HGA").iter().zip(makespans(rival)).map(|(own, rival)| 100.0 * (rival - own) / rival / 4.0).sum()
    };
    let claims = result["claims"].as_array().unwrap();
    let claims: Vec<_> = claims.iter().filter(|claim| claim["workload"] == "CyberShake of 30 tasks").collect();
    let quoted = [Some(73.97), Some(59.55), Some(29.85), Some(12.58), Some(6.32), None];
    assert_eq!(claims.iter().map(|claim| claim["quoted_from_thesis"].as_f64()).collect::<Vec<_>>(), quoted);
    for claim in claims {
        assert!((number(&claim["measured_gain_percent"]) - gain_over(claim["rival"].as_str().unwrap())).abs() < 0.006);
    }
    let seed = &result["ablation"][1];
    assert_eq!([&seed["part"], &seed["workload"]], ["the HEFT seed", "CyberShake"]);
    assert!((number(&seed["measured_gain_percent"]) - gain_over("HGA without the seed")).abs() < 0.006);
    for name in ["claims.md", "claims.tex", "budgets.csv", "cybershake-machines.png", "gaussian-size-relative.svg"] {
        assert!(desk.path("thesis").join(name).exists(), "{name}");
    }
    assert!(!desk.read("thesis/claims.csv").contains("Montage") && !desk.path("thesis/montage-machines.png").exists());

    let extended = desk.json("resume thesis --seeds 2");
    assert_eq!((number(&extended["runs"]), number(&extended["claims"][0]["graphs"])), (90.0, 4.0));
    assert_ne!(extended["claims"], result["claims"]);
}
