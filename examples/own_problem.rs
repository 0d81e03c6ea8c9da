//! The lightest can that holds a litre: `cargo run --release --example own_problem`.

use std::f64::consts::PI;

use darwinflow::engine::{Blend, Constrained, Error, Evolution, Ga, Objective, Polynomial, Reals, Score, Stop};

fn main() -> Result<(), Error> {
    // A radius and a height, in centimetres.
    let problem = Objective::new(Reals::each([1.0..=20.0, 1.0..=40.0]), |can: &Vec<f64>| {
        let (radius, height) = (can[0], can[1]);
        let (area, volume) = (2.0 * PI * radius * (radius + height), PI * radius * radius * height);
        Constrained::new(area, 1000.0 - volume)
    });
    let mut evolution = Evolution::new(&problem, Ga::new(Blend::new(0.5), Polynomial::new(0.1, 20.0)));
    evolution.run(&Stop::new().generations(300))?;

    if let Some(best) = evolution.state().best() {
        println!("radius and height {:.2?} cm, area {:.1} cm²", best.genome, best.score.value());
    }
    Ok(())
}
