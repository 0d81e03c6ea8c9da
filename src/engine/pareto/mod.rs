//! Several objectives at once: dominance, NSGA-II and the hypervolume.

mod crowding;
mod fronts;
mod hypervolume;
mod nsga2;

#[cfg(test)]
mod tests;

pub(crate) use fronts::fronts;
pub use hypervolume::hypervolume;
pub use nsga2::Nsga2;
