//! What goes into a results folder, and onto its `report.html`.

use rayon::prelude::*;

use super::{Experiment, ResultsFolder};
use crate::report::{DrawError, Figure, Page, Section, Table};
use crate::search::report::file_name;
use crate::search::{Contents, Context, Error, Outcome, Report};

/// The significant digits of numbers in every table but a CSV file.
const DIGITS: usize = 5;

/// The files and the report page of finished work, collected before they are saved.
pub struct Results {
    /// The text of `result.json`.
    pub json: String,
    /// The summary to print on the terminal.
    pub summary: String,
    /// Why the result breaks a limit, if it does.
    infeasible: Option<String>,
    contents: Contents,
}

impl Results {
    /// Results with only a title, the JSON and the summary so far.
    pub fn new(title: &str, json: String, summary: String) -> Self {
        let contents = Contents { title: title.to_owned(), ..Contents::default() };
        Self { json, summary, infeasible: None, contents }
    }

    /// All that a family has reported.
    pub fn of_report(title: &str, report: Report) -> Self {
        let Report { json, summary, opening, tables, files, figures, infeasible, .. } = report;
        let mut results = Self::new(title, json, summary.clone());
        results.contents.sections.extend(infeasible.clone().map(Section::Paragraph));
        results.infeasible = infeasible;
        results.contents.sections.extend(if opening.is_empty() {
            vec![Section::Preformatted(summary)]
        } else {
            opening
        });
        results
            .contents
            .sections
            .extend(figures.into_iter().map(|(name, figure)| Section::Figure(name.into(), figure)));
        for (name, table) in tables {
            results.file(name, table.to_csv()).heading(name);
            results.contents.sections.push(Section::Table(Some(name.trim_end_matches(".csv").into()), table));
        }
        results.contents.files.extend(files.into_iter().map(|(name, content)| (name.to_owned(), content)));
        results
    }

    /// The results of one experiment, with a copy of it that repeats them from `folder`.
    pub fn of_run(
        experiment: &Experiment,
        report: Report,
        context: &Context,
        folder: &ResultsFolder,
    ) -> Result<Self, Error> {
        let title = experiment.name.clone().unwrap_or_else(|| file_name(folder.path()));
        let mut results = Self::of_report(&title, report);
        let text = folder.experiment_text(experiment, |input| {
            let text = context.embedded_text(input)?;
            results.file(&file_name(input), text);
            Some(file_name(input).into())
        })?;
        results.settings("experiment.toml", text);
        Ok(results)
    }

    /// Adds a heading to the page.
    pub fn heading(&mut self, text: &str) -> &mut Self {
        self.contents.sections.push(Section::Heading(text.to_owned()));
        self
    }

    /// Adds a paragraph to the page. Text between backticks is set as code.
    pub fn paragraph(&mut self, text: &str) -> &mut Self {
        self.contents.sections.push(Section::Paragraph(text.to_owned()));
        self
    }

    /// Adds text in a fixed-width font to the page.
    pub fn preformatted(&mut self, text: String) -> &mut Self {
        self.contents.sections.push(Section::Preformatted(text));
        self
    }

    /// Adds a table to the page, and saves it as `name.csv`, `name.md` and `name.tex`.
    pub fn table(&mut self, name: &str, table: Table) -> &mut Self {
        self.file(&format!("{name}.csv"), table.to_csv());
        self.file(&format!("{name}.md"), table.to_markdown(DIGITS));
        self.file(&format!("{name}.tex"), table.to_latex(DIGITS));
        self.contents.sections.push(Section::Table(Some(name.to_owned()), table));
        self
    }

    /// Adds a figure to the page, and saves it as `name.svg` and `name.png`.
    pub fn figure(&mut self, name: &str, figure: impl Figure + 'static) -> &mut Self {
        self.boxed_figure(name, Box::new(figure))
    }

    pub fn boxed_figure(&mut self, name: &str, figure: Box<dyn Figure>) -> &mut Self {
        self.contents.sections.push(Section::Figure(name.to_owned(), figure));
        self
    }

    /// Adds the settings that repeat the work to the page, and saves them as the file `name`.
    pub fn settings(&mut self, name: &str, text: String) -> &mut Self {
        self.contents.settings = Some((name.to_owned(), text.clone()));
        self.heading(name).preformatted(text)
    }

    /// Adds a file that is saved but not shown on the page.
    pub fn file(&mut self, name: &str, content: impl Into<Vec<u8>>) -> &mut Self {
        self.contents.files.push((name.to_owned(), content.into()));
        self
    }

    /// Puts the sections that `add` adds at the top of the page.
    pub fn in_front(&mut self, add: impl FnOnce(&mut Self)) {
        let rest = std::mem::take(&mut self.contents.sections);
        add(self);
        self.contents.sections.extend(rest);
    }

    /// Adds keys to `result.json`.
    pub fn extend_json<const N: usize>(&mut self, more: [(&str, serde_json::Value); N]) -> Result<(), Error> {
        let mut object: serde_json::Map<_, _> =
            serde_json::from_str(&self.json).map_err(|error| Error::Internal(error.to_string()))?;
        object.extend(more.map(|(key, value)| (key.to_owned(), value)));
        self.json = format!("{:#}\n", serde_json::Value::Object(object));
        Ok(())
    }

    /// The results, as a caller gets them before they are saved.
    pub fn unsaved(self) -> Outcome {
        let Self { json, summary, infeasible, contents } = self;
        Outcome { json, summary, infeasible, folder: None, can_resume: false, contents: contents.into() }
    }

    /// Saves the results, and gives them to the caller even if that fails. In a scratch folder they are only given.
    pub fn deliver(mut self, folder: &ResultsFolder, context: &Context) -> Result<Outcome, Error> {
        self.contents.inputs = folder.inputs().clone();
        let outcome = Outcome { can_resume: folder.can_resume(context), ..self.unsaved() };
        if folder.is_scratch() {
            return Ok(outcome);
        }
        match folder.save(&outcome) {
            Ok(()) => Ok(Outcome { folder: Some(folder.path().to_owned()), ..outcome }),
            Err(error) => Err(Error::Incomplete(outcome.into(), error.into())),
        }
    }
}

impl ResultsFolder {
    /// Draws the figures and the page, and writes everything or nothing.
    pub fn save(&self, outcome: &Outcome) -> Result<(), Error> {
        let contents = &outcome.contents;
        let draw = |section: &Section| match section {
            #[cfg(feature = "plots")]
            Section::Figure(name, figure) => crate::report::figure_files(name, figure.as_ref()).map(Vec::from),
            _ => Ok::<Vec<(String, Vec<u8>)>, DrawError>(Vec::new()),
        };
        let drawn: Vec<_> = contents.sections.par_iter().with_max_len(1).map(draw).collect::<Result<_, _>>()?;
        let mut page = Page::new(&contents.title);
        for (section, drawn) in contents.sections.iter().zip(&drawn) {
            match section {
                Section::Heading(text) => page.heading(text),
                Section::Paragraph(text) => page.paragraph(text),
                Section::Preformatted(text) => page.preformatted(text),
                Section::Table(_, table) => page.table(table, DIGITS),
                Section::Figure(..) => {
                    drawn.iter().take(1).for_each(|(_, svg)| page.figure(&String::from_utf8_lossy(svg)))
                }
            };
        }
        let page = ("report.html".to_owned(), page.to_html().into());
        let files = drawn.iter().flatten().chain(&contents.files).chain([&page]);
        let files: Vec<_> = files.map(|(name, content)| (&**name, &**content)).collect();
        let settings = contents.settings.as_ref().map(|(name, text)| (&**name, text.as_bytes()));
        self.write(&files, settings, Some(&outcome.json))
    }
}
