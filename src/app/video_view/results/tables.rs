//! The tables of the Results view. A click on a row goes to its moment.

use std::sync::Arc;

use egui::{Align, Align2, Button, FontId, Rect, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2};

use super::sheet::{Cell, Row, Sheet, Topic};
use super::{go_to, progress_text};
use crate::app::session::{Findings, Session};
use crate::app::stage::{Drawing, Tool, ink_of};
use crate::app::{Command, widgets};

const ROW_HEIGHT: f32 = 20.0;
const CELL_WIDTHS: std::ops::RangeInclusive<f32> = 76.0..=120.0;
const TOPICS: [(Topic, &str, &str); 4] = [
    (Topic::Summary, "Summary", "Each track in each region"),
    (Topic::Counts, "Counts", "The crossings of each line, by direction"),
    (Topic::Crossings, "Crossings", "Each crossing of a line"),
    (Topic::Events, "Events", "Each stretch of activity, in each region"),
];

#[derive(Default)]
pub struct Tables {
    topic: Topic,
    /// The column that the rows are sorted by, and whether they fall.
    order: Option<(usize, bool)>,
    sheet: Sheet,
    /// What the sheet shows. There is none if it must be made again.
    source: Option<Arc<Findings>>,
}

/// The place of each of so many cells in a row.
fn cells_in(row: Rect, count: usize) -> impl Iterator<Item = Rect> {
    let width = (row.width() / count as f32).clamp(*CELL_WIDTHS.start(), *CELL_WIDTHS.end());
    let first = row.with_max_x(row.left() + width);
    (0..count).map(move |column| first.translate(vec2(column as f32 * width, 0.0)))
}

impl Tables {
    pub fn ui(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        drawing: &mut Drawing,
        queue: &mut Vec<Command>,
    ) {
        widgets::cell(ui, vec2(ui.available_width(), 30.0), |ui| self.bar_ui(ui, session));
        if self.source.as_ref().map(Arc::as_ptr) != session.findings().map(Arc::as_ptr) {
            self.source = session.findings().cloned();
            self.sheet =
                self.source.as_ref().map(|it| Sheet::of(self.topic, it)).unwrap_or_default();
            self.order.inspect(|&(column, is_falling)| self.sheet.sort(column, is_falling));
        }
        let needs_lines = matches!(self.topic, Topic::Counts | Topic::Crossings);
        if needs_lines && session.history.settings.results.lines.is_empty() {
            widgets::hint(ui, "Objects are counted where they cross a line.");
            Command::Draw(Tool::Line).attach(ui.button("Draw a line"), queue);
        } else {
            ui.spacing_mut().item_spacing.y = 0.0;
            let least = self.sheet.headings.len() as f32 * CELL_WIDTHS.start();
            let width = least.max(ui.available_width() - 10.0);
            ScrollArea::horizontal().auto_shrink(false).show(ui, |ui| {
                self.headings_ui(ui, width);
                self.rows_ui(ui, width, session, drawing);
            });
        }
        ui.take_available_space();
    }

    fn bar_ui(&mut self, ui: &mut Ui, session: &Session) {
        if widgets::segments(ui, &mut self.topic, &TOPICS, None) {
            (self.order, self.source) = (None, None);
        }
        widgets::from_right(ui, |ui| {
            let copy = ui.add_enabled(!self.sheet.rows.is_empty(), Button::new("Copy"));
            if copy.on_hover_text("Copy the table, to paste into a spreadsheet").clicked() {
                ui.ctx().copy_text(self.sheet.pasted());
            }
            match progress_text(session) {
                Some(text) => ui.colored_label(ui.visuals().warn_fg_color, text),
                None => ui.weak(widgets::counted(self.sheet.rows.len(), "row")),
            };
        });
    }

    fn headings_ui(&mut self, ui: &mut Ui, width: f32) {
        let (_, row) = ui.allocate_space(vec2(width, ROW_HEIGHT));
        let (headings, visuals) = (&self.sheet.headings, ui.visuals());
        for (column, (heading, cell)) in
            headings.iter().zip(cells_in(row, headings.len())).enumerate()
        {
            let (name, id) = (format!("Sort by {heading}"), ui.make_persistent_id(column));
            let response = ui.interact(cell, id, Sense::click());
            response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &name));
            let is_lit = response.hovered() || self.order.is_some_and(|it| it.0 == column);
            let ink = if is_lit { visuals.strong_text_color() } else { visuals.weak_text_color() };
            let first = self.sheet.rows.first().map(|row| &row.cells[column]);
            write(ui, cell, first.map_or(Align::Max, side_of), heading, ink);
            if response.on_hover_text(&name).clicked() {
                self.order = Some((column, self.order == Some((column, false))));
                self.source = None;
                ui.ctx().request_repaint();
            }
        }
        ui.painter().hline(row.x_range(), row.bottom(), visuals.widgets.noninteractive.bg_stroke);
    }

    fn rows_ui(&self, ui: &mut Ui, width: f32, session: &mut Session, drawing: &mut Drawing) {
        let list = ScrollArea::vertical().id_salt(self.topic).auto_shrink(false);
        list.show_rows(ui, ROW_HEIGHT, self.sheet.rows.len(), |ui, range| {
            for (place, row) in range.clone().zip(&self.sheet.rows[range]) {
                let is_selected = match row.track {
                    Some(track) => drawing.selected_track() == Some(track),
                    None => row.index == Some(session.transport.index()),
                };
                if row_ui(ui, row, width, is_selected, place % 2 == 1) {
                    go_to(row.index, row.track, session, drawing);
                }
            }
        });
    }
}

fn side_of(cell: &Cell) -> Align {
    if matches!(cell, Cell::Name(_)) { Align::Min } else { Align::Max }
}

fn write(ui: &Ui, cell: Rect, side: Align, text: &str, ink: egui::Color32) {
    let indent = if side == Align::Min { 18.0 } else { 0.0 };
    let room = cell.with_min_x(cell.left() + indent).shrink2(vec2(2.0, 0.0));
    let anchor = Align2([side, Align::Center]);
    ui.painter_at(room).text(
        anchor.pos_in_rect(&room),
        anchor,
        text,
        FontId::proportional(12.5),
        ink,
    );
}

/// Returns whether it was clicked.
fn row_ui(ui: &mut Ui, row: &Row, width: f32, is_selected: bool, is_striped: bool) -> bool {
    let (rect, response) = ui.allocate_exact_size(vec2(width, ROW_HEIGHT), Sense::click());
    let (texts, visuals) = (Vec::from_iter(row.cells.iter().map(Cell::text)), ui.visuals());
    response.widget_info(|| WidgetInfo::selected(Role::Row, true, is_selected, texts.join(", ")));
    let fill = match (is_selected, response.hovered() || response.has_focus()) {
        (true, _) => visuals.selection.bg_fill.gamma_multiply(0.6),
        (_, true) => visuals.widgets.hovered.bg_fill,
        _ if is_striped => visuals.faint_bg_color,
        _ => visuals.panel_fill,
    };
    ui.painter().rect_filled(rect, 2.0, fill);
    for ((cell, text), place) in row.cells.iter().zip(&texts).zip(cells_in(rect, texts.len())) {
        write(ui, place, side_of(cell), text, visuals.text_color());
        if let Cell::Track(track) = cell {
            ui.painter().circle_filled(place.right_center() - vec2(38.0, 0.0), 4.0, ink_of(*track));
        }
    }
    response.clicked()
}
