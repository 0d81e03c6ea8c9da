//! The families of workflows that can be generated.

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::Application;

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// A layered random graph
    Random,
    /// Gaussian elimination of a matrix
    Gaussian,
    /// A fast Fourier transform
    Fft,
    /// Rows of parallel tasks between joins
    #[value(alias = "forkjoin", alias = "fork_join")]
    #[serde(alias = "forkjoin", alias = "fork_join")]
    ForkJoin,
    /// A mosaic of the sky
    Montage,
    /// Seismic hazard
    Cybershake,
    /// Mapping genome reads
    Epigenomics,
    /// A search for gravitational waves; also `inspiral`
    #[value(alias = "inspiral")]
    #[serde(alias = "inspiral")]
    Ligo,
    /// A search for small RNAs
    Sipht,
}

impl Kind {
    pub(super) fn application(self) -> Option<Application> {
        match self {
            Self::Random | Self::Gaussian | Self::Fft | Self::ForkJoin => None,
            Self::Montage => Some(Application::Montage),
            Self::Cybershake => Some(Application::CyberShake),
            Self::Epigenomics => Some(Application::Epigenomics),
            Self::Ligo => Some(Application::Ligo),
            Self::Sipht => Some(Application::Sipht),
        }
    }
}
