//! The traits that a kind of genome and its operators implement.

use super::{Error, Random};

/// The shape that all genomes of a problem share: their length, their bounds.
pub trait Encoding: Sync {
    /// One point of the search space.
    type Genome: Clone + Send + Sync;

    /// A uniformly random genome.
    fn random(&self, random: &mut Random) -> Self::Genome;

    /// Refuses a shape that makes no sense, before the first generation.
    fn validate(&self) -> Result<(), Error> {
        Ok(())
    }
}

/// A crossover.
pub trait Recombine<E: Encoding>: Sync {
    /// Turns copies of two parents into their two children.
    fn recombine(&self, encoding: &E, first: &mut E::Genome, second: &mut E::Genome, random: &mut Random);

    /// Refuses settings that are out of range, before the first generation.
    fn validate_crossover(&self) -> Result<(), Error> {
        Ok(())
    }
}

/// A mutation. A pair of mutations is a mutation too, which applies both.
pub trait Mutate<E: Encoding>: Sync {
    /// Returns whether the genome may have changed. An unchanged one is not evaluated again.
    fn mutate(&self, encoding: &E, genome: &mut E::Genome, random: &mut Random) -> bool;

    /// Refuses settings that are out of range, before the first generation.
    fn validate(&self) -> Result<(), Error> {
        Ok(())
    }
}

impl<E: Encoding, A: Mutate<E>, B: Mutate<E>> Mutate<E> for (A, B) {
    #[inline]
    fn mutate(&self, encoding: &E, genome: &mut E::Genome, random: &mut Random) -> bool {
        self.0.mutate(encoding, genome, random) | self.1.mutate(encoding, genome, random)
    }

    fn validate(&self) -> Result<(), Error> {
        self.0.validate().and_then(|()| self.1.validate())
    }
}
