use std::collections::BTreeSet;

use super::*;
use crate::engine::{Encoding, Evolution, Mutate, Objective, Random, Recombine, Stop};

const LETTERS: &str = "+*QIab?";

fn letters() -> Karva<char> {
    Karva::new(LETTERS.chars().zip([2, 2, 1, 3, 0, 0]))
}

/// Letters are symbols, and digits are a Dc domain.
fn genes(text: &str, constants: &[f64]) -> Genes {
    let code = |letter: char| letter.to_digit(10).map_or_else(|| LETTERS.find(letter).unwrap(), |digit| digit as usize);
    Genes {
        codes: text.replace(' ', "").chars().map(|letter| code(letter) as u16).collect(),
        constants: constants.into(),
    }
}

fn text(karva: &Karva<char>, genes: &Genes) -> String {
    let letter = |(place, &code): (usize, &u16)| {
        char::from(if place < karva.dc_start() { LETTERS.as_bytes()[usize::from(code)] } else { b'0' + code as u8 })
    };
    let gene = |codes: &[u16]| codes.iter().enumerate().map(letter).collect::<String>();
    genes.codes.chunks(karva.gene_length()).map(gene).collect::<Vec<_>>().join(" ")
}

fn trees(karva: &Karva<char>, genes: &Genes) -> Vec<String> {
    let apply = |symbol: &char, arguments: &[String]| match arguments {
        [] => symbol.to_string(),
        _ => format!("{symbol}({})", arguments.join(",")),
    };
    karva.express(genes, apply, |constant| constant.to_string())
}

fn none() -> Mutation {
    let symbols = Mutation::new().symbols(0.0).inversion(0.0).is_transposition(0.0).ris_transposition(0.0);
    symbols.gene_transposition(0.0).dc(0.0).dc_inversion(0.0).dc_transposition(0.0).constants(0.0)
}

/// Everything that an operator makes of a chromosome, in order.
fn outcomes(karva: &Karva<char>, start: &str, operate: impl Fn(&mut Genes, &mut Random)) -> String {
    let outcome = |seed| {
        let mut genes = genes(start, &vec![0.0; karva.genes * karva.constants]);
        operate(&mut genes, &mut Random::new(seed));
        text(karva, &genes)
    };
    (0..2000).map(outcome).collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(", ")
}

fn mutants(karva: Karva<char>, start: &str, mutation: Mutation) -> String {
    outcomes(&karva, start, |genes, random| _ = mutation.mutate(&karva, genes, random))
}

fn binary() -> Karva<char> {
    Karva::new(LETTERS.chars().zip([2, 2, 1, 1, 0, 0]))
}

#[test]
fn genes_are_read_breadth_first_and_the_rest_does_not_code() {
    let chromosome = genes("Q*+abbaaaa I+abbabbbb a+*bbbbbbb", &[]);
    assert_eq!(trees(&letters().genes(3).head(3), &chromosome), ["Q(*(+(b,b),a))", "I(+(b,a),a,b)", "a"]);
}

#[test]
fn each_constant_takes_the_next_index_into_its_own_genes_array() {
    let karva = binary().genes(2).head(2).constants(3, 0.0..=9.0);
    let chromosome = genes("+*??? 201 *a?aa 100", &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
    assert_eq!(trees(&karva, &chromosome), ["+(*(1,2),3)", "*(a,5)"]);
}

#[test]
fn mutation_puts_any_symbol_in_a_head_and_only_terminals_in_a_tail() {
    let karva = Karva::new(LETTERS.chars().zip([1, 0])).head(1);
    assert_eq!(mutants(karva, "**", none().symbols(1.0)), "**, +*");
}

#[test]
fn inversion_reverses_a_stretch_of_the_head() {
    assert_eq!(mutants(binary().head(3), "+*Qabab", none().inversion(1.0)), "*+Qabab, +Q*abab, Q*+abab");
}

#[test]
fn is_transposition_spares_the_root_and_the_tail() {
    let expected = "+*+aaaa, +**aaaa, +*Qaaaa, +*aaaaa, ++*aaaa, +Q*aaaa, +Qaaaaa, +a*aaaa, +aaaaaa";
    let sorted = expected.split(", ").collect::<BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(", ");
    assert_eq!(mutants(binary().head(3), "+*Qaaaa", none().is_transposition(1.0)), sorted);
}

#[test]
fn ris_transposition_roots_a_fragment_that_starts_with_a_function() {
    assert_eq!(mutants(binary().head(3), "a*baaaa", none().ris_transposition(1.0)), "*a*aaaa, *baaaaa, a*baaaa");
}

#[test]
fn gene_transposition_moves_a_gene_to_the_front_with_its_constants() {
    assert_eq!(
        mutants(binary().genes(3).head(1), "+aa *aa Qaa", none().gene_transposition(1.0)),
        "*aa +aa Qaa, Qaa +aa *aa"
    );
    let (karva, mut chromosome) = (binary().genes(2).head(0).constants(1, 0.0..=9.0), genes("?0 a0", &[7.0, 8.0]));
    none().gene_transposition(1.0).mutate(&karva, &mut chromosome, &mut Random::new(1));
    assert_eq!(trees(&karva, &chromosome), ["a", "7"]);
}

#[test]
fn the_dc_operators_work_within_dc() {
    let karva = |count| binary().head(1).constants(count, 0.0..=1.0);
    assert_eq!(mutants(karva(2), "+??01", none().dc(1.0)), "+??00, +??01, +??10, +??11");
    assert_eq!(mutants(karva(2), "+??01", none().dc_inversion(1.0)), "+??10");
    assert_eq!(mutants(karva(2), "+??01", none().dc_transposition(1.0)), "+??00, +??01, +??10");
}

#[test]
fn recombination_swaps_a_suffix_a_stretch_or_a_gene() {
    let karva = binary().genes(3).head(0);
    let children = |recombination: Recombination| {
        outcomes(&karva, "a a a", |first, random| {
            let mut second = genes("b b b", &[]);
            recombination.recombine(&karva, first, &mut second, random);
            assert!(first.codes.iter().zip(&second.codes).all(|(one, other)| one != other));
        })
    };
    let none = Recombination::new().one_point(0.0).two_point(0.0).gene(0.0);
    assert_eq!(children(none.one_point(1.0)), "a a b, a b b");
    assert_eq!(children(none.two_point(1.0)), "a b a, b a a, b b a");
    assert_eq!(children(none.gene(1.0)), "a a b, a b a, b a a");

    let karva = binary().head(0).constants(1, 0.0..=9.0);
    let (mut first, mut second) = (genes("?0", &[7.0]), genes("a0", &[8.0]));
    none.gene(1.0).recombine(&karva, &mut first, &mut second, &mut Random::new(1));
    assert_eq!([trees(&karva, &first), trees(&karva, &second)], [["a"], ["7"]]);
}

#[test]
fn constants_are_redrawn_at_the_classic_rate_and_within_their_bounds() {
    let karva = binary().head(0).constants(50_000, 2.0..=3.0);
    let mut chromosome = genes("?0", &[0.0; 50_000]);
    Mutation::new().mutate(&karva, &mut chromosome, &mut Random::new(1));
    chromosome.constants.retain(|&constant| constant != 0.0);
    assert!((430..570).contains(&chromosome.constants.len()));
    assert!(chromosome.constants.iter().all(|constant| (2.0..=3.0).contains(constant)));
}

#[test]
fn every_shape_stays_valid_and_every_change_is_reported() {
    let random = &mut Random::new(1);
    for (count, head, constants) in [(1, 0, 0), (1, 1, 1), (2, 2, 0), (7, 5, 4)] {
        let karva = letters().genes(count).head(head).constants(constants, -1.0..=1.0);
        let (mut first, mut second) = (karva.random(random), karva.random(random));
        for _ in 0..3000 {
            Recombination::new().recombine(&karva, &mut first, &mut second, random);
            let before = first.clone();
            assert!(Mutation::new().mutate(&karva, &mut first, random) || first == before);
            for gene in first.codes.chunks(karva.gene_length()) {
                assert!(gene[head..karva.dc_start()].iter().all(|&code| karva.arity(code) == 0));
                assert!(gene[karva.dc_start()..].iter().all(|&index| usize::from(index) < constants));
            }
            assert_eq!(trees(&karva, &first).len(), count);
        }
    }
}

#[test]
fn the_classic_algorithm_finds_a_majority_vote_in_four_genes() {
    let karva = Karva::new([('&', 2), ('?', 3), ('!', 1), ('a', 0), ('b', 0), ('c', 0)]).genes(4).head(3);
    let wrong_cases = |genes: &Genes| {
        let apply = |symbol: &char, x: &[u8]| match symbol {
            '&' => x[0] & x[1],
            '?' => x[0] & x[1] | !x[0] & x[2],
            '!' => !x[0],
            _ => [0b1111_0000, 0b1100_1100, 0b1010_1010][*symbol as usize - 'a' as usize],
        };
        f64::from(
            (karva.express(genes, apply, |_| 0).iter().fold(0, |any, gene| any | gene) ^ 0b1110_1000).count_ones(),
        )
    };
    let problem = Objective::new(karva.clone(), wrong_cases);
    let mut evolution = Evolution::new(&problem, classic());
    evolution.run(&Stop::new().generations(1000).target(0.0)).unwrap();
    assert_eq!(evolution.state().best().unwrap().score, 0.0);
}

#[test]
fn senseless_shapes_and_rates_are_refused() {
    let shapes =
        [letters().genes(0), Karva::new([('+', 2)]), letters().head(usize::MAX), letters().function_share(2.0)];
    assert!(shapes.iter().chain([&letters().constants(1, 0.0..=f64::NAN)]).all(|karva| karva.validate().is_err()));
    assert!(Mutate::<Karva<char>>::validate(&none().dc(1.5)).is_err());
    assert!(Recombine::<Karva<char>>::validate_crossover(&Recombination::new().gene(-1.0)).is_err());
}
