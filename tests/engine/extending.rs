//! A genome and operators of a user's own.

use darwinflow::engine::*;

/// Words of any length.
struct Words;

impl Encoding for Words {
    type Genome = String;

    fn random(&self, random: &mut Random) -> String {
        (0..1 + random.below(9)).map(|_| char::from(b'a' + random.below(26) as u8)).collect()
    }
}

struct Splice;

impl Recombine<Words> for Splice {
    fn recombine(&self, _: &Words, first: &mut String, second: &mut String, random: &mut Random) {
        let cut = random.below(first.len().min(second.len()) + 1);
        let tails = (first.split_off(cut), second.split_off(cut));
        first.push_str(&tails.1);
        second.push_str(&tails.0);
    }
}

struct Retype;

impl Mutate<Words> for Retype {
    fn mutate(&self, words: &Words, word: &mut String, random: &mut Random) -> bool {
        let place = random.below(word.len());
        word.replace_range(place..=place, &words.random(random)[..1]);
        true
    }
}

#[test]
fn a_users_genome_evolves() {
    let misses = |word: &String| word.len().abs_diff(6) + word.bytes().zip(*b"darwin").filter(|(a, b)| a != b).count();
    let problem = Objective::new(Words, |word: &String| misses(word) as f64);
    let mut evolution = Evolution::new(&problem, Ga::new(Splice, Retype)).survival(Fittest);
    evolution.run(&Stop::new().generations(500).target(0.0)).unwrap();
    assert_eq!(evolution.state().best().unwrap().genome, "darwin");
}

struct Round;

impl Mutate<Reals> for Round {
    fn mutate(&self, _: &Reals, genome: &mut Vec<f64>, _: &mut Random) -> bool {
        genome.iter_mut().for_each(|gene| *gene = gene.round());
        true
    }
}

#[test]
fn a_users_operator_combines_with_ours() {
    let problem = crate::sphere();
    let mut evolution = Evolution::new(&problem, Ga::new(Sbx::new(15.0), (Gaussian::new(0.2, 0.3), Round)));
    assert_eq!(evolution.run(&Stop::new().generations(20).target(0.0)).unwrap(), StopReason::Target);
}
