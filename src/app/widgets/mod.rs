//! The small parts that the views are made of.

pub mod chart;
mod curves;
mod icon;
mod progress;

use std::path::Path;

use egui::{Align, Button, Color32, Context, Frame, Label, Layout, Response, RichText, Ui};
use egui::{Id, Margin, Modal, Vec2, vec2};

pub use chart::key_ui;
pub use curves::{Curve, Curves};
pub use icon::{Icon, icon_button, icon_clicked};
pub use progress::{keep_redrawing, progress_block_ui, progress_panel, progress_ui};

pub use super::labels::{message, sentence};
use super::theme;
use crate::objects::Line;
pub use crate::table::counted;

/// The button that does what a view or a dialog is for.
pub fn primary(text: &str) -> Button<'static> {
    Button::new(RichText::new(text).color(Color32::WHITE)).fill(theme::ACCENT)
}

/// The heading of a group in a panel.
pub fn caption(ui: &mut Ui, text: &str) -> Response {
    ui.label(RichText::new(text).size(14.0).strong())
}

pub fn hint(ui: &mut Ui, text: &str) {
    ui.add(Label::new(RichText::new(text).size(12.0).weak()).wrap());
}

/// A group of a side panel that can be folded away.
pub fn section_ui(ui: &mut Ui, title: &str, content: impl FnOnce(&mut Ui)) {
    let header = egui::CollapsingHeader::new(RichText::new(title).size(14.0).strong());
    header.default_open(true).show_unindented(ui, content);
    ui.add_space(6.0);
}

/// The scrolling body of a side panel.
pub fn scrolled_ui(ui: &mut Ui, id: impl egui::AsIdSalt, content: impl FnOnce(&mut Ui)) {
    let area = egui::ScrollArea::vertical().id_salt(id).auto_shrink(false);
    area.show(ui, |ui| Frame::new().inner_margin(Margin::symmetric(12, 8)).show(ui, content));
}

/// The tabs at the top of a side panel.
pub fn tabs_ui<T: Copy + PartialEq>(ui: &mut Ui, tab: &mut T, tabs: &[(T, &str, &str)]) {
    let frame = Frame::new().inner_margin(Margin { left: 12, right: 12, top: 6, bottom: 0 });
    let width = Some(ui.available_width() - frame.inner_margin.sum().x);
    frame.show(ui, |ui| segments(ui, tab, tabs, width));
}

/// Each line's crossings, by direction.
pub fn counts_ui(ui: &mut Ui, lines: &[Line], counts: &[[usize; 2]]) {
    for (line, [back, on]) in lines.iter().zip(counts) {
        let [backwards, onwards] = line.directions();
        let text = RichText::new(format!("{back} {backwards}, {on} {onwards}")).strong();
        fact(ui, &crate::table::shortened(&line.name, 14), text);
    }
}

/// A row of just this size, filled from the left.
pub fn cell<R>(ui: &mut Ui, size: Vec2, content: impl FnOnce(&mut Ui) -> R) -> R {
    let row = ui.allocate_ui_with_layout(size, Layout::left_to_right(Align::Center), |ui| {
        ui.set_min_size(size);
        content(ui)
    });
    row.inner
}

/// The rest of a row, filled from the right.
pub fn from_right<R>(ui: &mut Ui, content: impl FnOnce(&mut Ui) -> R) -> R {
    ui.with_layout(Layout::right_to_left(Align::Center), content).inner
}

/// What [`from_right`] has left of a row, filled from the left.
pub fn from_left<R>(ui: &mut Ui, content: impl FnOnce(&mut Ui) -> R) -> R {
    ui.with_layout(Layout::left_to_right(Align::Center), content).inner
}

/// A name at the left, and its value at the right.
pub fn fact(ui: &mut Ui, name: &str, value: impl Into<egui::WidgetText>) -> Response {
    cell(ui, vec2(ui.available_width(), 15.0), |ui| {
        let name = ui.weak(name);
        from_right(ui, |ui| ui.add(Label::new(value).truncate()));
        name
    })
}

/// Buttons of which one is down, each with a label and a tooltip. With a `width`, they share it.
pub fn segments<T: Copy + PartialEq>(
    ui: &mut Ui,
    value: &mut T,
    choices: &[(T, &str, &str)],
    width: Option<f32>,
) -> bool {
    let before = *value;
    let each = width.map_or(0.0, |width| (width - 2.0) / choices.len() as f32);
    let frame = Frame::new().fill(ui.visuals().extreme_bg_color).corner_radius(5).inner_margin(1);
    frame.show(ui, |ui| {
        ui.spacing_mut().item_spacing.x = 0.0;
        ui.spacing_mut().interact_size.y = 20.0;
        ui.spacing_mut().button_padding = vec2(if width.is_some() { 1.0 } else { 8.0 }, 2.0);
        ui.horizontal(|ui| {
            for &(choice, label, help) in choices {
                let atoms = (egui::Atom::grow(), label, egui::Atom::grow());
                let button = Button::selectable(*value == choice, atoms).gap(0.0);
                let button = ui.add(button.min_size(vec2(each, 0.0)));
                let button = if help.is_empty() { button } else { button.on_hover_text(help) };
                if button.clicked() {
                    *value = choice;
                }
            }
        });
    });
    *value != before
}

/// An empty tick box is otherwise faint on a dialog's ground.
pub fn outline_boxes(ui: &mut Ui) {
    let widgets = &mut ui.visuals_mut().widgets;
    widgets.inactive.bg_stroke = widgets.hovered.bg_stroke;
}

pub fn dialog_frame(ctx: &Context) -> Frame {
    Frame::window(&ctx.global_style()).inner_margin(16)
}

/// A modal dialog with a title. Returns `None` once it is dismissed.
pub fn dialog<R>(
    ctx: &Context,
    title: &str,
    width: f32,
    body: impl FnOnce(&mut Ui) -> R,
) -> Option<R> {
    let modal = Modal::new(Id::unique(title)).frame(dialog_frame(ctx)).show(ctx, |ui| {
        ui.set_width(width);
        (dialog_title(ui, title), body(ui))
    });
    (!modal.inner.0 && !modal.should_close()).then_some(modal.inner.1)
}

/// Returns whether its cross was clicked.
pub fn dialog_title(ui: &mut Ui, title: &str) -> bool {
    let sides = egui::Sides::new().show(
        ui,
        |ui| ui.label(RichText::new(title).heading().strong()),
        |ui| icon_button(ui, Icon::Close, "Close the dialog", false).clicked(),
    );
    ui.add_space(6.0);
    sides.1
}

/// A dialog's last row, filled from the right.
pub fn dialog_buttons<R>(ui: &mut Ui, buttons: impl FnOnce(&mut Ui) -> R) -> R {
    ui.add_space(10.0);
    let size = vec2(ui.available_width(), 28.0);
    let row = ui.allocate_ui_with_layout(size, Layout::right_to_left(Align::Center), |ui| {
        ui.spacing_mut().button_padding = vec2(14.0, 6.0);
        buttons(ui)
    });
    row.inner
}

/// Whether Enter was pressed in the top dialog, and no control has a use for it.
pub fn is_confirmed(ui: &Ui) -> bool {
    ui.memory(|it| it.focused().is_none() && it.is_above_modal_layer(ui.layer_id()))
        && ui.input(|input| input.key_pressed(egui::Key::Enter))
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
}

pub fn duration_text(seconds: f64) -> String {
    match seconds {
        ..0.00995 => format!("{:.1} ms", 1e3 * seconds),
        ..0.9995 => format!("{:.0} ms", 1e3 * seconds),
        ..9.95 => format!("{seconds:.1} s"),
        ..99.5 => format!("{seconds:.0} s"),
        ..5970.0 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}

pub fn bytes_text(bytes: u64) -> String {
    match bytes as f64 / 1024.0 {
        size @ ..999.5 => format!("{:.0} KiB", size.max(1.0)),
        size @ ..1_023_000.0 => format!("{:.0} MiB", (size / 1024.0).max(1.0)),
        size => format!("{:.1} GiB", size / 1024.0 / 1024.0),
    }
}
