//! `darwinflow plot`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::terminal;
use crate::experiment::convergence::{self, Axis, Convergence};
use crate::experiment::{Error, figure_files};
use crate::files::{InputError, Source, write_files};
use crate::report::Figure;

/// Redraw a saved convergence file, or overlay several
#[derive(Args)]
#[command(after_help = "Example: darwinflow plot results/default results/tuned --x evaluations --out compared.png")]
pub struct Plot {
    /// Results folders, or their convergence.csv files
    #[arg(required = true, value_name = "RUN")]
    runs: Vec<PathBuf>,
    /// A .png or .svg file, or a folder for convergence.png and convergence.svg [default: beside a single run's file]
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    /// What runs along the plot
    #[arg(long = "x", default_value = "generations", ignore_case = true)]
    axis: Axis,
    /// A name for the legend, once for each run [default: the folder's name]
    #[arg(long = "label", value_name = "TEXT")]
    labels: Vec<String>,
    /// The figure's title
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// Replace the figures of the run that the --out folder holds
    #[arg(long)]
    force: bool,
}

impl Plot {
    pub fn execute(self) -> Result<(), Error> {
        if !self.labels.is_empty() && self.labels.len() != self.runs.len() {
            let problem = format!("there are {} labels for {} runs", self.labels.len(), self.runs.len());
            return Err(InputError::new(problem, "give --label once for each run, or not at all").into());
        }
        let is_campaign = |run: &&PathBuf| run.join("journal.jsonl").exists() && !run.join("convergence.csv").exists();
        if let Some(run) = self.runs.iter().find(is_campaign) {
            let cure = "its figures are in its report.html, and beside it as PNG and SVG; a tuning's best.toml can be run and plotted";
            return Err(InputError::new("this folder holds many runs, and no one history", cure)
                .in_file(run.display())
                .into());
        }
        let files: Vec<_> =
            self.runs.iter().map(|run| if run.is_dir() { run.join("convergence.csv") } else { run.clone() }).collect();
        let histories = files.iter().map(|file| Convergence::read(&Source::read(file)?, self.axis));
        let histories = histories.collect::<Result<Vec<_>, _>>()?;
        let mut measures = histories.iter().zip(&files).filter_map(|(history, file)| Some((history.measure()?, file)));
        if let Some((first, _)) = measures.next()
            && let Some((other, file)) = measures.find(|&(measure, _)| measure != first)
        {
            let problem = format!("this run measures {other}, but an earlier one {first}");
            return Err(InputError::new(problem, "plot them apart").in_file(file.display()).into());
        }
        let names = if self.labels.is_empty() { names(&files) } else { self.labels.clone() };
        let runs: Vec<_> = names.iter().map(String::as_str).zip(&histories).collect();
        let title = self.title.as_deref().unwrap_or(if runs.len() == 1 { &names[0] } else { "Convergence" });
        let chart = convergence::chart(title, &runs, self.axis);

        match (&self.out, &files[..]) {
            (Some(folder), _)
                if !self.force && folder.join("result.json").exists() && self.runs != [folder.clone()] =>
            {
                let cure = "choose another --out, or replace that run's figures with --force";
                Err(InputError::new("this folder holds another run", cure).in_file(folder.display()).into())
            }
            (Some(file), _) if !self.force && file.is_file() && file.with_file_name("result.json").exists() => {
                Err(InputError::new("this file belongs to a run", "choose another --out, or give --force")
                    .in_file(file.display())
                    .into())
            }
            (Some(out), _) => save_figure(&chart, out, "convergence"),
            (None, [only]) => {
                let stem = only.file_stem().unwrap_or_default().to_string_lossy();
                save_figure(&chart, &only.with_file_name(""), &stem)
            }
            (None, _) => {
                Err(InputError::new("an overlay needs a place to go", "give --out, such as --out compared.png").into())
            }
        }
    }
}

/// Writes a `.svg` or a `.png` file, or else both into a folder.
pub fn save_figure(figure: &dyn Figure, out: &Path, stem: &str) -> Result<(), Error> {
    let [svg, png] = figure_files(stem, figure)?;
    let files = match out.extension().and_then(|ending| ending.to_str()).map(str::to_lowercase).as_deref() {
        Some("svg") => vec![(out.to_owned(), &*svg.1)],
        Some("png") => vec![(out.to_owned(), &*png.1)],
        Some(ending @ ("pdf" | "jpg" | "jpeg" | "eps" | "html" | "gif" | "tif" | "tiff" | "bmp" | "webp")) => {
            return Err(InputError::new(format!("cannot draw a .{ending} file"), "name a .png or an .svg file").into());
        }
        _ => vec![(out.join(&svg.0), &*svg.1), (out.join(&png.0), &*png.1)],
    };
    write_files(&files)?;
    files.iter().for_each(|(path, _)| terminal::note(&format!("wrote {}", path.display())));
    Ok(())
}

/// Each file's folder, or its own name if it was renamed; the whole path where those are not all different.
fn names(files: &[PathBuf]) -> Vec<String> {
    let short = |file: &PathBuf| {
        let folder = file.parent().and_then(Path::file_name).filter(|_| file.ends_with("convergence.csv"));
        folder.or(file.file_stem()).unwrap_or_default().to_string_lossy().into_owned()
    };
    let names: Vec<String> = files.iter().map(short).collect();
    let are_distinct = names.iter().enumerate().all(|(index, name)| !names[..index].contains(name));
    if are_distinct { names } else { files.iter().map(|file| file.display().to_string()).collect() }
}
