//! The order of twelve jobs, between finishing early and being on time: `cargo run --release --example two_objectives`.

use darwinflow::engine::{Error, Evolution, Ga, Insertion, Nsga2, Objective, Permutations, Pmx, Stop};

const HOURS: [f64; 12] = [4.0, 9.0, 2.0, 7.0, 5.0, 1.0, 8.0, 3.0, 6.0, 2.0, 10.0, 4.0];
const DUE: [f64; 12] = [30.0, 12.0, 55.0, 20.0, 41.0, 60.0, 25.0, 50.0, 33.0, 18.0, 38.0, 58.0];

fn main() -> Result<(), Error> {
    let problem = Objective::new(Permutations::new(12), |order: &Vec<usize>| {
        let (mut clock, mut waiting, mut latest) = (0.0, 0.0, 0.0f64);
        for &job in order {
            clock += HOURS[job];
            (waiting, latest) = (waiting + clock, latest.max(clock - DUE[job]));
        }
        [waiting, latest]
    });
    let mut evolution = Evolution::new(&problem, Ga::new(Pmx, Insertion::new(0.5))).survival(Nsga2);
    evolution.run(&Stop::new().generations(300))?;

    for member in evolution.state().front() {
        println!("{} hours of waiting, at most {} late: {:?}", member.score[0], member.score[1], member.genome);
    }
    Ok(())
}
