//! The menu bar, and the list of keys.

use egui::{Context, Grid, MenuBar, ScrollArea, Ui};

use super::chooser::Purpose;
use super::command::{GROUPS, key_text};
use super::preferences::{Arrangement, Theme};
use super::stage::{TOOLS, Tool};
use super::widgets::{self, Icon};
use super::window::Document;
use super::{Command as C, Shell, theme};
use crate::app::session::{History, Session};

const MOUSE: [(&str, &str); 6] = [
    ("Zoom a picture or the timeline", "Wheel"),
    ("Pan a picture", "Drag"),
    ("Pan the timeline", "Right drag"),
    ("Enlarge a panel", "Double click"),
    ("Select a track or a shape", "Click"),
    ("Remove a region's corner", "Right click"),
];

pub fn ui(ui: &mut Ui, shell: &mut Shell, document: &Document) {
    let (history, name) = (document.history(), document.name());
    let has_video = document.session().is_some();
    MenuBar::new().ui(ui, |ui| {
        ui.menu_button("File", |ui| file_ui(ui, shell, document));
        ui.menu_button("Edit", |ui| edit_ui(ui, &mut shell.commands, history, has_video));
        ui.menu_button("View", |ui| view_ui(ui, shell, history.is_some(), has_video));
        ui.menu_button("Help", |ui| {
            C::ShowKeys.menu_ui(ui, true, &mut shell.commands);
            ui.separator();
            ui.weak(concat!("Backplate ", env!("CARGO_PKG_VERSION")));
        });
        widgets::from_right(ui, |ui| {
            if let Some(history) = history {
                let queue = &mut shell.commands;
                C::ToggleSettings.icon_ui(ui, Icon::RightPanel, queue);
                C::ToggleFigures.icon_ui(ui, Icon::LeftPanel, queue);
                ui.separator();
                for (by, icon) in [(1, Icon::Redo), (-1, Icon::Undo)] {
                    let can_go = history.can_go(by);
                    ui.add_enabled_ui(can_go, |ui| C::History(by).icon_ui(ui, icon, queue));
                }
            }
            if let Some(name) = name {
                let name = egui::Label::new(egui::RichText::new(name).weak()).truncate();
                ui.centered_and_justified(|ui| ui.add(name));
            }
        });
    });
}

fn file_ui(ui: &mut Ui, shell: &mut Shell, document: &Document) {
    let (is_open, is_live) = (document.name().is_some(), matches!(document, Document::Camera(_)));
    let is_fitted = document.session().is_some_and(Session::is_fitted);
    let (queue, recent) = (&mut shell.commands, &shell.preferences.recent);
    for command in
        [C::Choose(Purpose::Open), C::Choose(Purpose::OpenFolder), C::TypePath, C::OpenCamera]
    {
        command.menu_ui(ui, true, queue);
    }
    ui.add_enabled_ui(!recent.is_empty(), |ui| {
        ui.menu_button("Open recent", |ui| {
            for path in recent {
                let response =
                    ui.button(widgets::name_of(path)).on_hover_text(path.display().to_string());
                C::Use(Purpose::Open, path.clone()).send_if_clicked(&response, queue);
            }
        });
    });
    C::OpenDemo.menu_ui(ui, true, queue);
    C::OpenExampleTable.menu_ui(ui, true, queue);
    ui.separator();
    for purpose in [Purpose::LoadSettings, Purpose::SaveSettings, Purpose::LoadModel] {
        C::Choose(purpose).menu_ui(ui, document.history().is_some(), queue);
    }
    C::Choose(Purpose::SaveModel).menu_ui(ui, is_fitted, queue);
    ui.separator();
    C::Export.menu_ui(ui, is_open && !is_live, queue);
    C::CopyCommandLine.menu_ui(ui, is_open && !is_live, queue);
    C::Record.menu_ui(ui, is_live, queue);
    ui.separator();
    C::Close.menu_ui(ui, is_open, queue);
    C::Quit.menu_ui(ui, true, queue);
}

fn edit_ui(ui: &mut Ui, queue: &mut Vec<C>, history: Option<&History>, has_video: bool) {
    for by in [-1, 1] {
        C::History(by).menu_ui(ui, history.is_some_and(|it| it.can_go(by)), queue);
    }
    ui.separator();
    for (tool, _) in TOOLS {
        C::Draw(tool).menu_ui(
            ui,
            if tool == Tool::Swap { has_video } else { history.is_some() },
            queue,
        );
    }
    ui.separator();
    for command in [C::MarkIn, C::MarkOut, C::ClearMarks, C::Pin] {
        command.menu_ui(ui, has_video, queue);
    }
    C::ResetSettings.menu_ui(ui, history.is_some(), queue);
}

fn view_ui(ui: &mut Ui, shell: &mut Shell, has_pictures: bool, has_video: bool) {
    let (queue, preferences) = (&mut shell.commands, &mut shell.preferences);
    C::ToggleResults.menu_ui(ui, has_video, queue);
    for command in
        [C::ToggleTracks, C::ZoomToFit, C::ActualSize, C::ToggleFigures, C::ToggleSettings]
    {
        command.menu_ui(ui, has_pictures, queue);
    }
    C::Fullscreen.menu_ui(ui, true, queue);
    ui.separator();
    ui.radio_value(&mut preferences.arrangement, Arrangement::Fill, "Panels fill the window");
    ui.radio_value(&mut preferences.arrangement, Arrangement::Row, "Panels in a row");
    ui.radio_value(&mut preferences.arrangement, Arrangement::Column, "Panels in a column");
    ui.separator();
    ui.radio_value(&mut preferences.theme, Theme::Dark, "Dark");
    ui.radio_value(&mut preferences.theme, Theme::Light, "Light");
    ui.radio_value(&mut preferences.theme, Theme::System, "As the system");
    theme::choose(ui.ctx(), preferences.theme);
    ui.separator();
    ui.menu_button("Size of the interface", egui::gui_zoom::zoom_menu_buttons);
}

/// Returns whether the list stays open.
pub fn keys_ui(ctx: &Context) -> bool {
    let list_ui = |ui: &mut Ui, heading: &str, rows: Vec<(&str, String)>| {
        widgets::caption(ui, heading);
        Grid::new(heading).min_row_height(15.0).spacing([8.0, 3.0]).show(ui, |ui| {
            for (what, keys) in rows {
                ui.horizontal(|ui| {
                    ui.set_min_width(174.0);
                    ui.label(what);
                });
                ui.strong(keys);
                ui.end_row();
            }
        });
        ui.add_space(8.0);
    };
    let room = ctx.content_rect().size() - egui::vec2(80.0, 120.0);
    let columns_ui = |columns: &mut [Ui]| {
        for ((heading, entries), column) in GROUPS.iter().zip([0, 1, 0, 2, 2]) {
            let rows =
                entries.iter().filter(|entry| !entry.2.is_empty()).map(|(_, label, keys)| {
                    let keys: Vec<_> = keys.iter().map(|key| key_text(ctx, key)).collect();
                    (label.trim_end_matches('…'), keys.join(" or "))
                });
            list_ui(&mut columns[column], heading, rows.collect());
        }
        list_ui(&mut columns[1], "Mouse", MOUSE.map(|(what, how)| (what, how.into())).into());
    };
    let shown = widgets::dialog(ctx, "Keys and mouse", room.x.min(960.0), |ui| {
        ui.spacing_mut().interact_size.y = 15.0;
        let area = ScrollArea::vertical().min_scrolled_height(room.y).max_height(room.y);
        area.show(ui, |ui| ui.columns(3, columns_ui));
    });
    shown.is_some()
}
