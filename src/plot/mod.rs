//! Charts, described as data and rendered to SVG or PNG.

mod layout;
mod render;
mod scale;

pub use render::{ImageFormat, PlotError};
#[cfg(feature = "gui")]
pub use scale::{label as tick_label, round_step};

/// Red, green and blue.
pub type Colour = [u8; 3];

/// Series take these in turn. They stay apart on light and dark grounds, and for most colour-blind
/// readers.
pub const PALETTE: [Colour; 10] = [
    [47, 127, 214],
    [232, 119, 34],
    [27, 158, 119],
    [204, 76, 140],
    [137, 104, 205],
    [214, 170, 20],
    [86, 190, 233],
    [166, 97, 60],
    [140, 180, 60],
    [135, 142, 153],
];

/// A colour for an ordered value, from violet at 0 to red at 1.
pub fn ramp(position: f64) -> Colour {
    const STOPS: [Colour; 6] = [
        [130, 84, 210],
        [58, 100, 220],
        [56, 165, 225],
        [120, 190, 90],
        [242, 160, 30],
        [220, 56, 56],
    ];
    let place = position.clamp(0.0, 1.0) * (STOPS.len() - 1) as f64;
    let index = (place as usize).min(STOPS.len() - 2);
    std::array::from_fn(|channel| {
        let [from, to] = [STOPS[index][channel], STOPS[index + 1][channel]].map(f64::from);
        (from + (to - from) * (place - index as f64)).round() as u8
    })
}

/// A chart. Named series appear in its legend; values that an axis cannot show are left out.
#[derive(Debug, Clone, PartialEq)]
pub struct Chart {
    pub title: String,
    pub x: Axis,
    pub y: Axis,
    pub legend_title: String,
    pub series: Vec<Series>,
    pub rules: Vec<Rule>,
    /// Text beside a point. One that would cover an earlier one is left out.
    pub labels: Vec<([f64; 2], String)>,
}

impl Chart {
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        let (series, rules, labels) = Default::default();
        Self { title: title.into(), x, y, legend_title: String::new(), series, rules, labels }
    }

    pub fn with_series(mut self, series: impl IntoIterator<Item = Series>) -> Self {
        self.series.extend(series);
        self
    }

    pub fn with_rule(mut self, rule: Rule) -> Self {
        self.rules.push(rule);
        self
    }

    pub fn colour_of(&self, series: usize) -> Colour {
        self.series[series].colour.unwrap_or(PALETTE[series % PALETTE.len()])
    }

    /// Every x and every y that the axes must show.
    pub fn coordinates(&self) -> [Vec<f64>; 2] {
        let (mut xs, mut ys) = (Vec::new(), Vec::new());
        for series in &self.series {
            xs.extend(series.points.iter().map(|point| point[0]));
            ys.extend(series.points.iter().map(|point| point[1]));
            ys.extend(series.error_bars.iter().flatten());
            if series.style == Style::Bars {
                xs.extend(series.points.iter().flat_map(|point| [point[0] - 0.4, point[0] + 0.4]));
                ys.push(0.0);
            }
        }
        for rule in &self.rules {
            match rule {
                Rule::Horizontal(y, _) => ys.push(*y),
                Rule::Vertical(x, _) => xs.push(*x),
            }
        }
        [xs, ys]
    }

    /// Points shrink and fade as they grow in number.
    pub fn dot_radius_and_opacity(&self) -> (f64, f64) {
        match self.series.iter().map(|series| series.points.len()).sum() {
            0..200_usize => (4.0, 0.85),
            200..5000 => (2.75, 0.65),
            _ => (1.5, 0.45),
        }
    }

    /// How far a series' bars stand from their x, and their width, so that series share each place.
    pub fn bar_slot(&self, series: usize) -> (f64, f64) {
        let bars_in = |list: &[Series]| list.iter().filter(|it| it.style == Style::Bars).count();
        let width = 0.76 / bars_in(&self.series).max(1) as f64;
        ((bars_in(&self.series[..series]) as f64 + 0.5) * width - 0.38, width)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Axis {
    pub label: String,
    pub kind: AxisKind,
}

#[derive(Debug, Clone, PartialEq)]
pub enum AxisKind {
    Linear,
    Log,
    /// The names of the places 0, 1, 2…
    Categories(Vec<String>),
}

impl Axis {
    pub fn linear(label: impl Into<String>) -> Self {
        Self { label: label.into(), kind: AxisKind::Linear }
    }

    pub fn log(label: impl Into<String>) -> Self {
        Self { label: label.into(), kind: AxisKind::Log }
    }

    pub fn categories(label: impl Into<String>, names: Vec<String>) -> Self {
        Self { label: label.into(), kind: AxisKind::Categories(names) }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Style {
    /// Joined points, which are marked when they are few.
    Line,
    Points,
    /// Upright bars, for places that are one unit apart.
    Bars,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Series {
    pub name: String,
    pub style: Style,
    pub points: Vec<[f64; 2]>,
    /// The low and high end of each point's error bar, or nothing.
    pub error_bars: Vec<[f64; 2]>,
    pub colour: Option<Colour>,
}

impl Series {
    pub fn new(style: Style, name: impl Into<String>, points: Vec<[f64; 2]>) -> Self {
        Self { name: name.into(), style, points, error_bars: Vec::new(), colour: None }
    }

    pub fn with_error_bars(self, low_and_high: Vec<[f64; 2]>) -> Self {
        Self { error_bars: low_and_high, ..self }
    }

    pub fn with_colour(self, colour: Colour) -> Self {
        Self { colour: Some(colour), ..self }
    }
}

/// A dashed reference line across the chart, with a label that may be empty.
#[derive(Debug, Clone, PartialEq)]
pub enum Rule {
    Horizontal(f64, String),
    Vertical(f64, String),
}

#[cfg(test)]
mod tests;
