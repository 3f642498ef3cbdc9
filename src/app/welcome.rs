//! What the window shows while nothing is open.

use egui::{Align, Align2, Button, CentralPanel, FontId, Frame, Label, Layout, Rect, RichText};
use egui::{Painter, Role, ScrollArea, Sense, Shape, Stroke, Ui, Visuals, WidgetInfo, vec2};

use super::chooser::Purpose;
use super::widgets::{self, Icon};
use super::{Command, Shell, theme};

const WIDTH: f32 = 720.0;

pub fn ui(ui: &mut Ui, shell: &mut Shell) {
    CentralPanel::default().frame(Frame::new().fill(ui.visuals().panel_fill)).show(ui, |ui| {
        let room = ui.available_size();
        let recent_height = 28.0 * shell.preferences.recent.len().min(5) as f32;
        let zone_height = (room.y - 270.0 - recent_height).clamp(130.0, 280.0);
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.add_space((0.42 * (room.y - zone_height - recent_height - 220.0)).max(12.0));
            ui.horizontal_top(|ui| {
                ui.add_space(((room.x - WIDTH) / 2.0).max(0.0));
                ui.vertical(|ui| {
                    ui.set_width(WIDTH.min(room.x));
                    content_ui(ui, shell, zone_height);
                });
            });
        });
    });
}

fn content_ui(ui: &mut Ui, shell: &mut Shell, zone_height: f32) {
    let queue = &mut shell.commands;
    ui.label(RichText::new("Backplate").size(30.0).strong());
    ui.weak("Finds what moves in a video, then tracks, counts and measures it.");
    ui.add_space(14.0);
    let zone = open_zone_ui(ui, zone_height, shell.takes_drops);
    Command::Choose(Purpose::Open).send_if_clicked(&zone, queue);
    ui.add_space(8.0);
    ui.horizontal(|ui| {
        ui.spacing_mut().button_padding = vec2(10.0, 6.0);
        let demo = ui.add(widgets::primary(Command::OpenDemo.label()));
        Command::OpenDemo.send_if_clicked(&demo, queue);
        for command in [
            Command::OpenCamera,
            Command::Choose(Purpose::OpenFolder),
            Command::TypePath,
            Command::OpenExampleTable,
        ] {
            let button = ui.button(command.label());
            command.send_if_clicked(&button, queue);
        }
    });
    if !shell.preferences.recent.is_empty() {
        ui.add_space(14.0);
        widgets::caption(ui, "Recent");
    }
    for path in shell.preferences.recent.iter().take(5) {
        let folder = path.parent().unwrap_or(path).display().to_string();
        let button = Button::new(widgets::name_of(path)).right_text(RichText::new(folder).weak());
        let button =
            button.frame_when_inactive(false).truncate().min_size(vec2(ui.available_width(), 0.0));
        Command::Use(Purpose::Open, path.clone()).send_if_clicked(&ui.add(button), queue);
    }
    ui.add_space(18.0);
    ui.with_layout(Layout::left_to_right(Align::Min), |ui| {
        for (command, what) in [
            (Command::Play, "plays"),
            (Command::Step(1), "steps"),
            (Command::ToEvent { forwards: true }, "finds the next event"),
            (Command::Export, "exports"),
            (Command::ShowKeys, "lists all keys"),
        ] {
            let cap = Frame::new().fill(ui.visuals().widgets.inactive.bg_fill).corner_radius(3);
            let key = command.key_text(ui.ctx()).unwrap_or_default();
            cap.inner_margin(egui::Margin::symmetric(5, 0)).show(ui, |ui| ui.add(Label::new(key)));
            ui.weak(what);
            ui.add_space(12.0);
        }
    });
}

fn open_zone_ui(ui: &mut Ui, height: f32, takes_drops: bool) -> egui::Response {
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::click());
    let (icon, text) = match takes_drops {
        true => (Icon::Drop, "Drop a video here, or click to choose one"),
        false => (Icon::Folder, "Click to choose a video"),
    };
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, text));
    zone(ui.painter(), ui.visuals(), rect, response.hovered() || response.has_focus(), icon, text);
    response.on_hover_cursor(egui::CursorIcon::PointingHand)
}

/// Covers the window while a file is dragged over it.
pub fn dragging_ui(ui: &Ui) {
    if ui.input(|input| !input.raw.hovered_files.is_empty()) {
        let layer = egui::LayerId::new(egui::Order::Foreground, egui::Id::unique("drop"));
        let (painter, rect) = (ui.ctx().layer_painter(layer), ui.ctx().content_rect());
        painter.rect_filled(rect, 0.0, ui.visuals().panel_fill.gamma_multiply(0.92));
        zone(&painter, ui.visuals(), rect.shrink(24.0), true, Icon::Drop, "Drop it to open it");
    }
}

fn zone(painter: &Painter, visuals: &Visuals, rect: Rect, is_lit: bool, icon: Icon, text: &str) {
    let (weak, centre) = (visuals.weak_text_color(), rect.center());
    let ink = if is_lit { theme::ACCENT } else { weak.gamma_multiply(0.6) };
    let fill = if is_lit { theme::ACCENT.gamma_multiply(0.1) } else { visuals.faint_bg_color };
    painter.rect_filled(rect, 0.0, fill);
    let corners = [rect.left_top(), rect.right_top(), rect.right_bottom(), rect.left_bottom()];
    let outline = [&corners[..], &corners[..1]].concat();
    painter.extend(Shape::dashed_line(&outline, Stroke::new(1.5, ink), 7.0, 5.0));
    icon.paint(painter, centre - vec2(0.0, 30.0), 2.6, theme::ACCENT);
    let write = |down: f32, text: &str, size: f32, colour| {
        let font = FontId::proportional(size);
        painter.text(centre + vec2(0.0, down), Align2::CENTER_CENTER, text, font, colour)
    };
    write(14.0, text, 18.0, visuals.strong_text_color());
    write(40.0, "Any video, a folder of images, a TIFF or NumPy stack, or a CSV table", 13.0, weak);
}
