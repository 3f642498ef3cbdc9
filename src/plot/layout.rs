//! Turns a chart into shapes on a page.

use super::scale::Scale;
use super::{AxisKind, Chart, Colour, Rule, Style};

pub const PAGE: [f64; 2] = [800.0, 520.0];

const INK: Colour = [20, 24, 31];
const MUTED: Colour = [72, 79, 90];
const GRID: Colour = [229, 232, 237];
const TITLE_SIZE: f64 = 21.0;
const LABEL_SIZE: f64 = 16.0;
const TICK_SIZE: f64 = 14.0;
const MARGIN: f64 = 22.0;
const LEGEND_ROW: f64 = 21.0;

/// A place on the page, from its top left corner.
pub type Place = [f64; 2];

#[derive(Debug, Clone, Copy)]
pub enum Align {
    Start,
    Middle,
    End,
}

#[derive(Debug)]
pub enum Shape {
    Path {
        places: Vec<Place>,
        width: f64,
        colour: Colour,
    },
    Disc {
        centre: Place,
        radius: f64,
        colour: Colour,
        opacity: f64,
    },
    Box {
        corners: [Place; 2],
        colour: Colour,
    },
    /// Upright text reads from bottom to top.
    Text {
        text: String,
        at: Place,
        size: f64,
        colour: Colour,
        align: Align,
        upright: bool,
    },
}

/// The shapes of a chart, in drawing order.
pub fn shapes(chart: &Chart) -> Vec<Shape> {
    let mut page = Page::new(chart);
    page.axes();
    for index in 0..chart.series.len() {
        page.series(index);
    }
    page.rules();
    page.labels();
    page.legend();
    page.shapes
}

/// An estimate that leaves room for the wider fonts that an SVG viewer may choose.
fn text_width(text: &str, size: f64) -> f64 {
    0.47 * size * text.chars().count() as f64
}

fn widest<'a>(texts: impl Iterator<Item = &'a String>) -> f64 {
    texts.map(|text| text_width(&shortened(text, 24), TICK_SIZE)).fold(0.0, f64::max)
}

/// Control characters would also make an SVG invalid.
fn shortened(text: &str, length: usize) -> String {
    let is_unprintable = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    let start = text.chars().take(length).map(|c| if is_unprintable(c) { ' ' } else { c });
    start.chain(text.chars().nth(length).map(|_| '…')).collect()
}

struct Page<'a> {
    chart: &'a Chart,
    x: Scale,
    y: Scale,
    left: f64,
    right: f64,
    top: f64,
    bottom: f64,
    upright_ticks: bool,
    shapes: Vec<Shape>,
}

impl<'a> Page<'a> {
    fn new(chart: &'a Chart) -> Self {
        let [xs, ys] = chart.coordinates();

        let (x, y) = (Scale::fit(&chart.x.kind, &xs, 8), Scale::fit(&chart.y.kind, &ys, 6));

        let names = chart.series.iter().map(|series| &series.name);
        let legend_width = match widest(names) {
            0.0 => 6.0,
            width => (width + 42.0).max(widest([&chart.legend_title].into_iter()) + 18.0),
        };
        let left = MARGIN + 28.0 + widest(y.ticks.iter().map(|tick| &tick.1));
        let right = PAGE[0] - MARGIN - legend_width;
        let tick_width = widest(x.ticks.iter().map(|tick| &tick.1));
        let upright_ticks = (tick_width + 6.0) * x.ticks.len() as f64 > right - left;
        let tick_height = if upright_ticks { tick_width } else { TICK_SIZE };
        let label_height = if chart.x.label.is_empty() { 0.0 } else { 26.0 };
        let bottom = PAGE[1] - MARGIN - label_height - tick_height;
        Self { chart, x, y, left, right, top: 60.0, bottom, upright_ticks, shapes: Vec::new() }
    }

    fn page_x(&self, x: f64) -> f64 {
        self.left + self.x.share(x) * (self.right - self.left)
    }

    fn page_y(&self, y: f64) -> f64 {
        self.bottom - self.y.share(y) * (self.bottom - self.top)
    }

    /// As `page_y`, with what a log scale cannot show put on the x axis.
    fn page_y_or_floor(&self, y: f64) -> f64 {
        self.page_y(y).min(self.bottom)
    }

    fn place(&self, [x, y]: [f64; 2]) -> Option<Place> {
        Some([self.page_x(x), self.page_y(y)]).filter(|it| it[0].is_finite() && it[1].is_finite())
    }

    fn line(&mut self, from: Place, to: Place, width: f64, colour: Colour) {
        self.shapes.push(Shape::Path { places: vec![from, to], width, colour });
    }

    fn text(&mut self, text: &str, at: Place, size: f64, colour: Colour, align: Align) {
        let text = shortened(text, if size > TICK_SIZE { 84 } else { 24 });
        self.shapes.push(Shape::Text { text, at, size, colour, align, upright: false });
    }

    fn turn_last_text_upright(&mut self) {
        if let Some(Shape::Text { upright, .. }) = self.shapes.last_mut() {
            *upright = true;
        }
    }

    fn axes(&mut self) {
        let Self { chart, left, right, top, bottom, .. } = *self;
        self.text(&chart.title, [MARGIN, 30.0], TITLE_SIZE, INK, Align::Start);
        for (value, label) in self.y.ticks.clone() {
            let y = self.page_y(value);
            self.line([left, y], [right, y], 1.0, GRID);
            self.text(&label, [left - 8.0, y], TICK_SIZE, MUTED, Align::End);
        }
        for (value, label) in self.x.ticks.clone() {
            let x = self.page_x(value);
            if !matches!(chart.x.kind, AxisKind::Categories(_)) {
                self.line([x, top], [x, bottom], 1.0, GRID);
            }
            self.line([x, bottom], [x, bottom + 4.0], 1.0, MUTED);
            if self.upright_ticks {
                self.text(&label, [x, bottom + 9.0], TICK_SIZE, MUTED, Align::End);
                self.turn_last_text_upright();
            } else {
                self.text(&label, [x, bottom + 15.0], TICK_SIZE, MUTED, Align::Middle);
            }
        }
        self.line([left, bottom], [right, bottom], 1.0, MUTED);
        let below = [(left + right) / 2.0, PAGE[1] - MARGIN];
        self.text(&chart.x.label, below, LABEL_SIZE, INK, Align::Middle);
        let beside = [MARGIN + 6.0, (top + bottom) / 2.0];
        self.text(&chart.y.label, beside, LABEL_SIZE, INK, Align::Middle);
        self.turn_last_text_upright();
    }

    fn series(&mut self, index: usize) {
        let chart = self.chart;
        let (series, colour) = (&chart.series[index], chart.colour_of(index));
        let places: Vec<Place> = series.points.iter().filter_map(|it| self.place(*it)).collect();
        let discs = |radius, opacity| {
            places.iter().map(move |&centre| Shape::Disc { centre, radius, colour, opacity })
        };
        let mut offset = 0.0;
        match series.style {
            Style::Points => {
                let (radius, opacity) = chart.dot_radius_and_opacity();
                self.shapes.extend(discs(radius, opacity));
            }
            Style::Line => {
                // Piece by piece: the bitmap backend gives a long path spikes at sharp turns.
                for pair in places.windows(2) {
                    self.line(pair[0], pair[1], 2.0, colour);
                }
                self.shapes.extend(discs(if places.len() <= 40 { 3.5 } else { 1.0 }, 1.0));
            }
            Style::Bars => {
                let width;
                (offset, width) = chart.bar_slot(index);
                for &[x, y] in &series.points {
                    if let Some(top_left) = self.place([x + offset - 0.46 * width, y]) {
                        let foot =
                            [self.page_x(x + offset + 0.46 * width), self.page_y_or_floor(0.0)];
                        self.shapes.push(Shape::Box { corners: [top_left, foot], colour });
                    }
                }
            }
        }
        let colour = if series.style == Style::Bars { INK } else { colour };
        for (point, &[low, high]) in series.points.iter().zip(&series.error_bars) {
            let Some([x, high]) = self.place([point[0] + offset, high]) else { continue };
            let low = self.page_y_or_floor(low);
            self.line([x, low], [x, high], 1.25, colour);
            for y in [low, high] {
                self.line([x - 4.0, y], [x + 4.0, y], 1.25, colour);
            }
        }
    }

    fn rules(&mut self) {
        let Self { chart, left, right, top, bottom, .. } = *self;
        for rule in &chart.rules {
            match rule {
                Rule::Horizontal(y, label) if self.page_y(*y).is_finite() => {
                    let y = self.page_y(*y);
                    for x in (left as usize..right as usize - 4).step_by(9) {
                        self.line([x as f64, y], [x as f64 + 5.0, y], 1.25, MUTED);
                    }
                    self.text(label, [right - 4.0, y - 10.0], TICK_SIZE, MUTED, Align::End);
                }
                Rule::Vertical(x, label) if self.page_x(*x).is_finite() => {
                    let x = self.page_x(*x);
                    for y in (top as usize..bottom as usize - 4).step_by(9) {
                        self.line([x, y as f64], [x, y as f64 + 5.0], 1.25, MUTED);
                    }
                    self.text(label, [x, top - 8.0], TICK_SIZE, MUTED, Align::Middle);
                }
                _ => {}
            }
        }
    }

    fn labels(&mut self) {
        let mut taken: Vec<(Place, f64)> = Vec::new();
        for (point, label) in &self.chart.labels {
            let Some([x, y]) = self.place(*point) else { continue };
            let width = widest([label].into_iter());
            let fits_right = x + 7.0 + width < self.right + 12.0;
            let start = if fits_right { x + 7.0 } else { x - 7.0 - width };
            let covers = |&([other_x, other_y], other_width): &(Place, f64)| {
                (other_y - y).abs() < 12.0
                    && start < other_x + other_width
                    && other_x < start + width
            };
            if !taken.iter().any(covers) {
                taken.push(([start, y], width));
                let (x, align) =
                    if fits_right { (start, Align::Start) } else { (x - 7.0, Align::End) };
                self.text(label, [x, y], TICK_SIZE - 1.0, INK, align);
            }
        }
    }

    fn legend(&mut self) {
        let (chart, x) = (self.chart, self.right + 18.0);
        let mut y = self.top + 8.0;
        if !chart.legend_title.is_empty() {
            self.text(&chart.legend_title, [x, y], TICK_SIZE, MUTED, Align::Start);
            y += LEGEND_ROW;
        }
        for (index, series) in chart.series.iter().enumerate().filter(|it| !it.1.name.is_empty()) {
            let colour = chart.colour_of(index);
            if series.style == Style::Line {
                self.line([x, y], [x + 16.0, y], 2.0, colour);
            }
            self.shapes.push(match series.style {
                Style::Bars => {
                    Shape::Box { corners: [[x + 2.0, y - 6.0], [x + 14.0, y + 6.0]], colour }
                }
                _ => Shape::Disc { centre: [x + 8.0, y], radius: 4.0, colour, opacity: 1.0 },
            });
            self.text(&series.name, [x + 23.0, y], TICK_SIZE, INK, Align::Start);
            y += LEGEND_ROW;
        }
    }
}
