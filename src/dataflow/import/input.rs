//! Telling what an input is, and handing it to its reader.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Options, Pipeline, dvc, missing, nextflow, pnml, snakemake, table, workflow};
use crate::choice::choice;
use crate::dataflow::petri::PetriNet;
use crate::dataflow::{export, native};
use crate::files::{InputError, Source, Warnings, xml};
use crate::workflow::formats::{self, Format};

choice! {
    Origin {
        Native = "dataflow",
        Pnml = "pnml",
        Snakemake = "snakemake",
        Nextflow = "nextflow",
        Dvc = "dvc",
        /// A task graph, which is a data flow too if it lists files
        Workflow = "workflow",
    }
}

/// An input file or folder whose origin has been recognised.
pub struct Input {
    pub origin: Origin,
    /// The file's name and text. For a Snakemake directory the text is empty.
    pub source: Source,
    /// The Snakemake directory, or else the one that holds the file.
    pub(super) folder: PathBuf,
}

impl Input {
    /// Opens a file, a Snakemake directory or a folder with a `dvc.lock`, and recognises its origin.
    pub fn open(path: &Path) -> Result<Self, InputError> {
        Self::open_unless(path, None)
    }

    /// As [`open`](Self::open), but a file whose `text` is known is not read.
    pub(super) fn open_unless(path: &Path, text: Option<&str>) -> Result<Self, InputError> {
        if !path.is_dir() {
            let source = Source::read_unless(path, text)?;
            let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
            return Ok(Self { origin: origin(&source), source, folder: folder.to_owned() });
        }
        let inner = [".snakemake", ".snakemake/metadata"].iter().position(|name| path.ends_with(name));
        let folder = Path::new(".").join(path.ancestors().nth(inner.map_or(0, |depth| depth + 1)).unwrap_or(path));
        let source = Source::new(path.display().to_string(), "");
        if folder.join(".snakemake").is_dir() {
            Ok(Self { origin: Origin::Snakemake, source, folder })
        } else if path.join("dvc.lock").is_file() {
            Self::open(&path.join("dvc.lock"))
        } else {
            let cure = "name a file, the folder in which Snakemake ran, or the one with the dvc.lock";
            Err(source.error("cannot read it: this folder has no .snakemake and no dvc.lock", cure))
        }
    }

    /// Where only a data flow will do, JSON or TOML of no known shape gets the errors of the native format.
    pub(super) fn expect_data_flow(&mut self) {
        if self.origin == Origin::Workflow && matches!(Format::of(&self.source), Format::Json | Format::Toml) {
            self.origin = Origin::Native;
        }
    }

    /// The data flow with every size and runtime. `reading` is for a workflow's file.
    pub fn pipeline(
        &self,
        options: &Options,
        reading: &formats::Options,
        warnings: &mut Warnings,
    ) -> Result<Pipeline, InputError> {
        let pipeline = self.with_defaults(options, reading, warnings)?;
        missing::expect_runtimes(&pipeline.net).map_err(|error| error.in_file(&self.source.name))?;
        Ok(pipeline)
    }

    pub(super) fn with_defaults(
        &self,
        options: &Options,
        reading: &formats::Options,
        warnings: &mut Warnings,
    ) -> Result<Pipeline, InputError> {
        let mut pipeline = self.as_stated(options, reading, warnings)?;
        missing::supply(&mut pipeline, options, warnings).map_err(|error| error.in_file(&self.source.name))?;
        Ok(pipeline)
    }

    /// The structure alone, which needs no sizes or runtimes.
    pub fn petri_net(
        &self,
        options: &Options,
        reading: &formats::Options,
        warnings: &mut Warnings,
    ) -> Result<PetriNet, InputError> {
        if self.origin == Origin::Pnml {
            return pnml::with_plan(&self.source, warnings);
        }
        Ok(export::petri_net(&self.as_stated(options, reading, warnings)?.net, &[]))
    }

    fn as_stated(
        &self,
        options: &Options,
        reading: &formats::Options,
        warnings: &mut Warnings,
    ) -> Result<Pipeline, InputError> {
        let Self { origin, source, folder } = self;
        // A trace with few fields looks like any table of tasks, and only its DAG tells it apart.
        let is_trace = *origin == Origin::Workflow && options.dag.is_some() && Format::of(source) == Format::Csv;
        let origin = if is_trace { &Origin::Nextflow } else { origin };
        if *origin != Origin::Nextflow
            && (options.dag.is_some() || options.work_dir.is_some() || !options.outdir.is_empty())
        {
            warnings.add(
                "`reading.dag`, `reading.work_dir` and `reading.outdir` have no effect: they are for a Nextflow trace",
            );
        }
        if !matches!(origin, Origin::Snakemake | Origin::Dvc) && options.engine.is_some() {
            warnings.add("`reading.engine` has no effect: it is for Snakemake and DVC");
        }
        if *origin != Origin::Workflow
            && (reading.edges.is_some() || reading.runtimes.is_some() || reading.size_unit.is_some())
        {
            warnings.add("`reading.edges`, `reading.runtimes` and `reading.size_unit` have no effect on a data flow; `reading.table` takes runtimes");
        }
        let pipeline = match origin {
            Origin::Native => native::read(source).map(|net| Pipeline::new(net, false, Vec::new())),
            Origin::Pnml => pnml::read(source, warnings),
            Origin::Snakemake => snakemake::read(folder, options, warnings),
            Origin::Nextflow => nextflow::read(source, folder, options, warnings),
            Origin::Dvc => dvc::read(source, folder, options),
            Origin::Workflow => workflow::read(&formats::read_as_stated(source, reading, warnings)?),
        };
        let mut pipeline = pipeline.map_err(|error| error.in_file(&source.name))?;
        if let Some(path) = &options.table {
            table::apply(&Source::read(path)?, &mut pipeline.net, warnings)?;
        }
        if pipeline.on_disk.is_some() {
            pipeline.net.places.iter_mut().for_each(|place| place.path = None);
        }
        Ok(pipeline)
    }
}

fn origin(source: &Source) -> Origin {
    if source.text.trim_start().starts_with('<') {
        return if xml::root(source) == Some("pnml") { Origin::Pnml } else { Origin::Workflow };
    }
    if dvc::recognises(source) {
        return Origin::Dvc;
    }
    // The searches for a word spare a large workflow a second parse.
    if source.text.contains("place") && has_places(source) {
        Origin::Native
    } else if nextflow::recognises(source) {
        Origin::Nextflow
    } else {
        Origin::Workflow
    }
}

fn has_places(source: &Source) -> bool {
    #[derive(Deserialize)]
    struct Probe {
        #[serde(alias = "places")]
        place: Option<IgnoredAny>,
    }
    matches!(Format::of(source), Format::Json | Format::Toml)
        && source.parse().map_or_else(|_| source.text.contains("size_gb"), |probe: Probe| probe.place.is_some())
}
