//! One HTML file that needs no script and no other file.

use super::{Figure, Table};
use crate::files::printable;
use crate::units::counted;

const ROWS_ON_A_PAGE: usize = 200;

/// One part of a page. A figure has the name of its file.
pub enum Section {
    Heading(String),
    Paragraph(String),
    Preformatted(String),
    /// A table, with the name of its file if it has one.
    Table(Option<String>, Table),
    Figure(String, Box<dyn Figure>),
}

/// An HTML report, built by appending sections.
pub struct Page {
    title: String,
    body: String,
}

impl Page {
    /// Starts an empty page.
    pub fn new(title: &str) -> Self {
        Self { title: escaped(title), body: String::new() }
    }

    /// Appends a section heading.
    pub fn heading(&mut self, text: &str) {
        self.body += &format!("<h2>{}</h2>\n", escaped(text));
    }

    /// Appends a paragraph. Text between backticks is set as code.
    pub fn paragraph(&mut self, text: &str) {
        let part = |(place, part): (usize, &str)| match place % 2 {
            0 => escaped(part),
            _ => format!("<code>{}</code>", escaped(part)),
        };
        self.body += &format!("<p>{}</p>\n", text.split('`').enumerate().map(part).collect::<String>());
    }

    /// Appends text in a fixed-width font, with its line breaks kept.
    pub fn preformatted(&mut self, text: &str) {
        self.body += &format!("<pre>{}</pre>\n", text.lines().map(escaped).collect::<Vec<_>>().join("\n"));
    }

    /// Appends a table's first rows, with numbers rounded to `digits`, and a count of the rest.
    pub fn table(&mut self, table: &Table, digits: usize) {
        let mut lines = table.rounded(digits);
        let header = lines.next().unwrap_or_default();
        let class = |column| if table.is_numeric(column) { " class=\"number\"" } else { "" };
        let classes: Vec<_> = (0..header.len()).map(class).collect();
        let row = |tag: &str, cells: Vec<String>| {
            let cell = |(text, class): (&String, &&str)| format!("<{tag}{class}>{}</{tag}>", escaped(text));
            format!("<tr>{}</tr>\n", cells.iter().zip(&classes).map(cell).collect::<String>())
        };
        let rows: String = lines.take(ROWS_ON_A_PAGE).map(|cells| row("td", cells)).collect();
        let header = row("th", header);
        self.body +=
            &format!("<div class=\"table\"><table>\n<thead>{header}</thead>\n<tbody>{rows}</tbody></table></div>\n");
        if table.row_count() > ROWS_ON_A_PAGE {
            self.body +=
                &format!("<p class=\"more\">and {}</p>\n", counted(table.row_count() - ROWS_ON_A_PAGE, "more row"));
        }
    }

    /// Appends a figure. `svg` is not escaped, so it must come from a [`Figure`](super::Figure).
    pub fn figure(&mut self, svg: &str) {
        self.body += &format!("<figure>\n{svg}</figure>\n");
    }

    /// The complete HTML document.
    pub fn to_html(&self) -> String {
        let (Self { title, body }, style) = (self, include_str!("page.css"));
        // Without an icon of its own, a browser asks the server for one.
        format!(
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
            <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
            <link rel=\"icon\" href=\"data:,\">\n<title>{title}</title>\n<style>\n{style}</style>\n</head>\n\
            <body>\n<main>\n<h1>{title}</h1>\n{body}</main>\n</body>\n</html>\n"
        )
    }
}

/// Escapes text for the content of an element. The result is not safe in an attribute.
fn escaped(text: &str) -> String {
    printable(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

#[cfg(test)]
mod tests {
    use super::*;

    const MARKUP: &str = "<script>&\u{1}";

    #[test]
    fn text_stays_text_on_a_page() {
        let mut page = Page::new(MARKUP);
        page.heading(MARKUP);
        page.paragraph(MARKUP);
        page.preformatted(MARKUP);
        page.table(&Table::new(&[MARKUP], [vec![MARKUP.into()]]), 3);
        assert_eq!(page.to_html().matches("&lt;script&gt;&amp; <").count(), 7);
    }

    #[test]
    fn a_long_table_is_cut_and_its_ids_are_not_rounded() {
        let rows =
            (0..1500).map(|_| vec!["1.23456".into(), "007".into(), "-x".into(), 1.23456.into(), f64::NAN.into()]);
        let table = Table::new(&["id", "kind", "note", "start", "gap"], rows);
        let mut page = Page::new("");
        page.table(&table, 3);
        let page = page.to_html();
        assert_eq!(page.matches("<td>1.23456</td><td>007</td><td>-x</td><td class=\"number\">1.23</td>").count(), 200);
        assert!(page.contains("and 1,300 more rows"));
    }
}
