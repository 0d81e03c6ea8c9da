//! Pegasus DAX. Edges come from `child` and `parent`, never from file names, since one name may have many writers.

use std::borrow::Cow;

use quick_xml::Reader;
use quick_xml::events::Event;
use rustc_hash::FxHashMap;

use super::Reading;
use crate::files::xml::{Tag, next_event};
use crate::files::{InputError, Source, nearest};
use crate::workflow::draft::{Draft, DraftEdge, Item, UNSTATED};
use crate::workflow::{Task, Work, Workflow};

#[derive(Default)]
struct Dax<'a> {
    draft: Draft<'a>,
    task_offsets: Vec<usize>,
    edge_offsets: Vec<usize>,
    /// What the element under the root is, while inside it.
    open: Open<'a>,
    /// The `<profile key="runtime">` that is open, and where its text begins.
    profile: Option<(Tag<'a>, usize)>,
    /// Runtimes that hold for all jobs of one name.
    executables: FxHashMap<Cow<'a, str>, f64>,
    negative_runtimes: usize,
    negative_sizes: usize,
    missing_sizes: usize,
}

#[derive(Default)]
enum Open<'a> {
    #[default]
    Other,
    Job,
    Executable(Cow<'a, str>),
    Child(Cow<'a, str>),
}

pub fn read(source: &Source, reading: &mut Reading) -> Result<Workflow, InputError> {
    let (mut reader, mut dax, mut depth) = (Reader::from_str(&source.text), Dax::default(), 0usize);
    loop {
        let before = source.text.len() - reader.get_ref().len();
        let event = next_event(source, &mut reader)?;
        match &event {
            Event::Start(tag) | Event::Empty(tag) => {
                let tag = Tag::new(source, tag);
                dax.start(&tag, depth)?;
                if depth == 2
                    && tag.name == "profile"
                    && matches!(event, Event::Start(_))
                    && tag.required("key")?.eq_ignore_ascii_case("runtime")
                {
                    dax.profile = Some((tag, source.text.len() - reader.get_ref().len()));
                }
                depth += usize::from(matches!(event, Event::Start(_)));
            }
            Event::End(_) => {
                depth = depth.saturating_sub(1);
                if let Some((tag, start)) = dax.profile.take() {
                    dax.runtime_profile(&tag, source.text.get(start..before).unwrap_or_default())?;
                }
            }
            Event::Eof if depth > 0 => return Err(source.truncated()),
            Event::Eof => break,
            _ => {}
        }
    }
    for (count, what) in [
        (dax.negative_runtimes, "negative runtime"),
        (dax.negative_sizes, "negative file size"),
        (dax.missing_sizes, "missing output size"),
    ] {
        reading.took_as_zero(source, count, what);
    }
    for task in dax.draft.tasks.iter_mut().filter(|task| task.work.mean().is_nan()) {
        if let Some(&runtime) = task.kind.as_deref().and_then(|kind| dax.executables.get(kind)) {
            task.work = Work::Runtime(runtime);
        }
    }
    let locate = |item| match item {
        Item::Task(index) => (source, dax.task_offsets[index]),
        Item::Edge(index) => (source, dax.edge_offsets[index]),
    };
    dax.draft.finish(source, locate, reading)
}

impl<'a> Dax<'a> {
    fn start(&mut self, tag: &Tag<'a>, depth: usize) -> Result<(), InputError> {
        match (depth, tag.name, &self.open) {
            (0, "adag", _) => {}
            (0, name, _) => {
                return Err(tag.error(format!("the root element is <{name}>, not <adag>"), "give a Pegasus DAX file"));
            }
            (1, "job" | "dax" | "dag", _) => self.job(tag)?,
            (1, "executable", _) => self.open = Open::Executable(tag.required("name")?),
            (1, "child", _) => self.open = Open::Child(tag.required("ref")?),
            (2, "uses", Open::Job) => self.uses(tag)?,
            (2, "parent", Open::Child(child)) => {
                self.draft.edges.push(DraftEdge::free(tag.required("ref")?, child.clone()));
                self.edge_offsets.push(tag.offset);
            }
            (_, "job" | "child" | "parent", _) => {
                let cure = "put <job> and <child> directly in <adag>, and <parent> in a <child>";
                return Err(tag.error(format!("this <{}> is out of place", tag.name), cure));
            }
            (1, "file" | "filename" | "transformation" | "invoke" | "metadata", _) => self.open = Open::Other,
            (2, "argument" | "profile" | "metadata" | "invoke" | "stdin" | "stdout" | "stderr", _) => {}
            // Skipping a misspelt element would drop a task, an edge or a file in silence.
            (1, name, _) | (2, name, Open::Job | Open::Child(_)) => {
                let guess = nearest(name, ["job", "child", "parent", "uses", "profile"]);
                let cure = guess.map_or("remove it".to_owned(), |known| format!("did you mean <{known}>?"));
                return Err(tag.error(format!("DAX has no <{name}> here"), cure));
            }
            _ => {}
        }
        Ok(())
    }

    fn job(&mut self, tag: &Tag<'a>) -> Result<(), InputError> {
        let [id, kind, runtime] = tag.attributes(["id", "name", "runtime"])?;
        let id = id.ok_or_else(|| tag.missing("id"))?;
        let work = runtime.map(|text| self.runtime(tag, &text)).transpose()?.map_or(UNSTATED, Work::Runtime);
        self.draft.tasks.push(Task { kind: kind.map(Cow::into_owned), ..Task::new(id, work) });
        self.task_offsets.push(tag.offset);
        self.open = Open::Job;
        Ok(())
    }

    fn runtime(&mut self, tag: &Tag, text: &str) -> Result<f64, InputError> {
        let runtime = tag.number("runtime", text)?;
        self.negative_runtimes += usize::from(runtime < 0.0);
        Ok(runtime.max(0.0) + 0.0)
    }

    /// A job's own attribute outranks its profile, and that its executable's.
    fn runtime_profile(&mut self, tag: &Tag, text: &str) -> Result<(), InputError> {
        let runtime = self.runtime(tag, text.trim().trim_start_matches("<![CDATA[").trim_end_matches("]]>"))?;
        match (&self.open, self.draft.tasks.last_mut()) {
            (Open::Job, Some(task)) if task.work.mean().is_nan() => task.work = Work::Runtime(runtime),
            (Open::Executable(name), _) => _ = self.executables.insert(name.clone(), runtime),
            _ => {}
        }
        Ok(())
    }

    fn uses(&mut self, tag: &Tag<'a>) -> Result<(), InputError> {
        let [file, name, link, size] = tag.attributes(["file", "name", "link", "size"])?;
        let file = file.or(name).ok_or_else(|| tag.missing("file"))?;
        let link = link.ok_or_else(|| tag.missing("link"))?;
        let is = |names: &[&str]| names.iter().any(|name| link.eq_ignore_ascii_case(name));
        if !is(&["input", "output", "inout", "none", "checkpoint"]) {
            return Err(tag.error(format!("unknown link `{link}`"), "write link=\"input\" or link=\"output\""));
        }
        let task = self.draft.tasks.len() - 1;
        let bytes = size.map(|size| tag.number("size", &size)).transpose()?;
        self.negative_sizes += usize::from(bytes.is_some_and(|bytes| bytes < 0.0));
        let bytes = bytes.map(|bytes| bytes.max(0.0));
        if is(&["output", "inout"]) {
            self.missing_sizes += usize::from(bytes.is_none());
            self.draft.files.write(task, file.clone(), bytes);
        }
        if is(&["input", "inout"]) {
            self.draft.files.read(task, file, bytes);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::workflow::formats::samples::{read, refusal, runtimes};
    use crate::workflow::{Edge, Work};

    #[test]
    fn edges_come_from_parents_and_carry_the_writers_sizes() {
        let text = r#"<d:adag xmlns:d="x" jobCount="99">
            <d:child ref="c"><d:parent ref="a&amp;"/><d:parent ref="b"/><d:parent ref="b"/></d:child>
            <d:job id="c" runtime="-2"><d:uses file="fit" link="input" size="1"/><d:uses name="log" link="input"/></d:job>
            <d:job id="a&amp;" runtime="1"><d:uses file="fit" link="output" size="5000000000"/></d:job>
            <d:job id="b" runtime="1"><d:uses file="other" link="output" size="-7"/></d:job>
            <d:job id="d" runtime="1"><d:uses file="fit" link="output" size="3"/></d:job>
        </d:adag>"#;
        let (workflow, warnings) = read(text);
        let edge = |from, bytes| Edge { from, to: 0, bytes, time: 0.0 };
        assert_eq!(workflow.edges, [edge(1, 5e9), edge(2, 0.0)]);
        assert_eq!(workflow.tasks[0].work, Work::Runtime(0.0));
        let expected = ["1 negative runtime", "1 negative file size", "1 repeated edge"];
        assert!(expected.iter().all(|part| warnings.contains(part)), "{warnings:?}");
    }

    #[test]
    fn runtimes_come_from_profiles_and_inputs_keep_their_sizes() {
        let (workflow, _) = read(
            r#"<adag><job id="a" name="x"><profile key="cores">4</profile><profile key="runtime"> 7.5 </profile></job>
            <job id="b" name="x"><uses name="raw" link="input" size="9"/></job>
            <executable name="x"><profile namespace="pegasus" key="runtime">3</profile></executable></adag>"#,
        );
        assert_eq!(runtimes(&workflow), [7.5, 3.0]);
        let input = workflow.files.reads[0];
        assert_eq!((input.task, &*workflow.files.names[input.file], input.bytes), (1, "raw", Some(9.0)));
    }

    #[test]
    fn a_file_cut_anywhere_is_refused() {
        let text = r#"<adag><job id="é" runtime="1"><uses file="f" link="input"/></job><!-- x --></adag>"#;
        read(text);
        for (end, _) in text.char_indices().skip(1) {
            let error = refusal(&text[..end]);
            assert!(error.contains("ends too early"), "{end}: {error}");
        }
    }
}
