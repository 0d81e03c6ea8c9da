//! Line charts, in one panel or several side by side.

use plotters::element::DashedPathElement;
use plotters::prelude::*;

use super::Figure;
use super::axes::{Axis, frame};
use super::figure::{Area, Drawn, Heading, INK, Swatch, colour};

pub struct Chart {
    pub title: String,
    pub x_label: String,
    /// On both axes, where the values allow.
    pub is_logarithmic: bool,
    pub panels: Vec<Panel>,
}

pub struct Panel {
    pub y_label: String,
    pub lines: Vec<Line>,
}

/// Lines of one name share an entry in the legend.
#[derive(Clone)]
pub struct Line {
    pub name: String,
    /// An index into the palette, or `None` for black.
    pub colour: Option<usize>,
    pub stroke: Stroke,
    pub points: Vec<(f64, f64)>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stroke {
    Bold,
    Faint,
    Dashed,
    /// Bold, with a dot at each point.
    Marked,
    /// The points alone.
    Dots,
}

impl Line {
    fn style(&self) -> ShapeStyle {
        let colour = self.colour.map_or(INK, colour);
        if self.stroke == Stroke::Faint { colour.mix(0.4).stroke_width(2) } else { colour.stroke_width(2) }
    }

    fn finite_points(&self) -> impl Iterator<Item = (f64, f64)> + Clone {
        self.points.iter().copied().filter(|(x, y)| x.is_finite() && y.is_finite())
    }
}

impl Chart {
    /// A front, the points of other methods by name, and the one point that the other figures show.
    pub fn of_front(
        title: String,
        [x_label, y_label]: [&str; 2],
        points: Vec<(f64, f64)>,
        rivals: Vec<(String, (f64, f64))>,
        shown: (f64, f64),
    ) -> Self {
        let mut lines = vec![Line { name: "front".into(), colour: Some(0), stroke: Stroke::Marked, points }];
        for (colour, rivals) in (1..).zip(rivals.chunk_by(|a, b| a.0 == b.0)) {
            let points = rivals.iter().map(|rival| rival.1).collect();
            lines.push(Line { name: rivals[0].0.clone(), colour: Some(colour), stroke: Stroke::Dots, points });
        }
        lines.push(Line {
            name: "in the other figures".into(),
            colour: None,
            stroke: Stroke::Dots,
            points: vec![shown],
        });
        let panels = vec![Panel { y_label: y_label.into(), lines }];
        Self { is_logarithmic: true, title, x_label: x_label.into(), panels }
    }

    /// Says what the score of a convergence chart is.
    pub fn measuring(mut self, name: &str) -> Self {
        self.panels.iter_mut().for_each(|panel| panel.y_label = panel.y_label.replace("score", name));
        self
    }

    fn width(&self) -> u32 {
        if self.panels.len() > 1 { 1200 } else { 900 }
    }

    fn heading(&self) -> Heading {
        let mut legend: Vec<(Swatch, String)> = Vec::new();
        for line in self.panels.iter().flat_map(|panel| &panel.lines) {
            if legend.iter().all(|(_, name)| *name != line.name) {
                let swatch = match line.stroke {
                    Stroke::Dashed => Swatch::Dashes,
                    Stroke::Dots => Swatch::Dot,
                    _ => Swatch::Line,
                };
                legend.push((swatch(line.style()), line.name.clone()));
            }
        }
        Heading::new(&self.title, legend, self.width())
    }

    fn draw_panel(&self, panel: &Panel, area: &Area) -> Drawn {
        let points = || panel.lines.iter().flat_map(Line::finite_points);
        let across = Axis::new(self.is_logarithmic, points().map(|point| point.0), 0.01, 8);
        let across = if points().all(|point| point.0.fract() == 0.0) { across.whole() } else { across };
        let up = Axis::new(self.is_logarithmic, points().map(|point| point.1), 0.05, 8);
        let mut chart = frame(area, (across, &self.x_label), (up, &panel.y_label))?;
        for line in &panel.lines {
            let (points, style): (Vec<_>, _) = (line.finite_points().collect(), line.style());
            if matches!(line.stroke, Stroke::Marked | Stroke::Dots) || points.len() == 1 {
                chart.draw_series(points.iter().map(|&point| Circle::new(point, 3, style.filled())))?;
            }
            match line.stroke {
                Stroke::Dashed => chart.plotting_area().draw(&DashedPathElement::new(points, 6, 4, style))?,
                Stroke::Dots => {}
                _ => chart.plotting_area().draw(&PathElement::new(points, style))?,
            }
        }
        Ok(())
    }
}

impl Figure for Chart {
    fn size(&self) -> (u32, u32) {
        (self.width(), self.heading().height + 440)
    }

    fn draw(&self, area: &Area) -> Drawn {
        let areas = self.heading().draw(area)?.split_evenly((1, self.panels.len().max(1)));
        self.panels.iter().zip(&areas).try_for_each(|(panel, area)| self.draw_panel(panel, area))
    }
}
