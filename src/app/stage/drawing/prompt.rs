//! Asks for the numbers that go with a drawn grid of wells or a drawn scale.

use egui::{Align2, Area, Context, DragValue, Frame, Id, Key, Pos2, TextEdit, Ui};

use super::sketch::Sketch;
use super::{Drawing, Tool};
use crate::app::stage::projection::{Point, distance};
use crate::app::widgets;
use crate::mask::Region;
use crate::subtract::Settings;
use crate::subtract::settings::Setting;

/// The rows and columns of a plate of 24 wells.
const USUAL_GRID: [usize; 2] = [4, 6];
/// A well's usual radius, in distances between two centres.
const USUAL_RADIUS: f64 = 0.42;

#[derive(Default)]
pub struct Prompt {
    /// Rows and columns.
    grid: [usize; 2],
    /// Until one is given, it follows the grid.
    radius: Option<f64>,
    /// In each well. 0 is not known.
    individuals: usize,
    /// The scale's real length, with its unit.
    length: String,
    refusal: Option<String>,
}

impl Prompt {
    /// A drag along a row or a column makes just that.
    pub fn for_wells(first: Point, last: Point) -> Self {
        let [across, down] = [0, 1].map(|axis| (last[axis] - first[axis]).abs());
        let [few, many] = USUAL_GRID;
        let [rows, columns] = if across >= down { [few, many] } else { [many, few] };
        let count = |usual, own: f64, other| if 10.0 * own < other { 1 } else { usual };
        let grid = [count(rows, down, across), count(columns, across, down)];
        Self { grid, ..Self::default() }
    }

    fn radius(&self, points: &[Point]) -> f64 {
        let sides = points.windows(2).zip([self.grid[1], self.grid[0]]).filter(|it| it.1 > 1);
        let pitch = sides.map(|(ends, wells)| distance(ends[0], ends[1]) / (wells - 1) as f64);
        let usual = USUAL_RADIUS * pitch.reduce(f64::min).unwrap_or(40.0);
        self.radius.unwrap_or(usual.round().max(1.0))
    }

    /// The key of the setting, and its value.
    fn setting(&self, tool: Tool, points: &[Point]) -> (&'static str, String) {
        if tool == Tool::Scale {
            return ("scale", format!("{:.1}px={}", distance(points[0], points[1]), self.length));
        }
        let ([rows, columns], radius) = (self.grid, self.radius(points));
        let points = if rows == 1 || columns == 1 { &[points[0], points[2]] } else { points };
        let numbers = Vec::from_iter(points.as_flattened().iter().map(f64::to_string)).join(",");
        let count = if self.individuals > 0 { format!(":{}", self.individuals) } else { "".into() };
        ("wells", format!("{rows}x{columns}={numbers},{radius}{count}"))
    }

    fn apply(&self, tool: Tool, points: &[Point], settings: &mut Settings) -> Result<(), String> {
        let (key, value) = self.setting(tool, points);
        Setting::find(key).expect("it exists").apply(settings, value.as_ref())
    }

    fn wells_ui(&mut self, ui: &mut Ui, points: &[Point]) {
        let number_ui = |ui: &mut Ui, name: &str, field: DragValue| {
            let label = ui.label(name);
            ui.add(field).labelled_by(label.id)
        };
        for (name, count) in ["Rows", "Columns"].into_iter().zip(&mut self.grid) {
            number_ui(ui, name, DragValue::new(count).range(1..=48).speed(0.05));
        }
        let mut radius = self.radius(points);
        let field = DragValue::new(&mut radius).range(1.0..=1e4).max_decimals(1).speed(0.2);
        if number_ui(ui, "Radius", field.suffix(" px")).changed() {
            self.radius = Some((10.0 * radius).round() / 10.0);
        }
        let write = |count: f64, _| if count < 1.0 { "auto".into() } else { count.to_string() };
        let field = DragValue::new(&mut self.individuals).range(0..=100).speed(0.05);
        number_ui(ui, "In each", field.custom_formatter(write))
            .on_hover_text("How many individuals each well holds throughout");
    }

    /// Returns whether Enter was pressed.
    fn scale_ui(&mut self, ui: &mut Ui, points: &[Point]) -> bool {
        ui.label(format!("{:.1} pixels are", distance(points[0], points[1])));
        let field = TextEdit::singleline(&mut self.length).hint_text("such as 20 cm");
        let field = ui.add(field.desired_width(110.0)).accessible_name("Real length");
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if ui.memory(|memory| memory.focused().is_none()) {
            field.request_focus();
        }
        is_entered
    }
}

impl Sketch {
    /// The wells as the prompt now has them.
    pub fn wells(&self) -> Vec<Region> {
        let mut settings = Settings::default();
        if let Some(prompt) = self.prompt.as_ref().filter(|_| self.tool == Tool::Wells) {
            _ = prompt.apply(self.tool, &self.points, &mut settings);
        }
        settings.mask.regions
    }
}

impl Drawing {
    /// It hangs from `top`.
    pub fn prompt_ui(&mut self, ctx: &Context, top: Pos2, settings: &mut Settings) {
        let Some(Sketch { tool, points, prompt: Some(prompt), .. }) = &mut self.sketch else {
            return;
        };
        let mut is_over = ctx.input(|input| input.key_pressed(Key::Escape));
        let row_ui = |ui: &mut Ui| {
            let (is_entered, action) = match tool {
                Tool::Scale => (prompt.scale_ui(ui, points), "Set the scale"),
                _ => {
                    prompt.wells_ui(ui, points);
                    (widgets::is_confirmed(ui), "Add the wells")
                }
            };
            if ui.add(widgets::primary(action)).clicked() || is_entered {
                prompt.refusal = prompt.apply(*tool, points, settings).err();
                is_over = prompt.refusal.is_none();
            }
            is_over |= ui.button("Cancel").clicked();
            match &prompt.refusal {
                Some(_) if *tool == Tool::Scale => Some("Give a number and its unit.".into()),
                refusal => refusal.as_deref().map(widgets::message),
            }
        };
        Area::new(Id::unique("prompt")).pivot(Align2::CENTER_TOP).fixed_pos(top).show(ctx, |ui| {
            Frame::popup(ui.style()).inner_margin(8).show(ui, |ui| {
                let refusal = ui.horizontal(row_ui).inner;
                refusal.map(|text| ui.colored_label(ui.visuals().error_fg_color, text));
            });
        });
        if is_over {
            *self = Self::default();
        }
    }
}
