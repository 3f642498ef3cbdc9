//! The bar of views and tools above the panels.

use egui::{Button, Ui};

use super::{Mode, PaneArea, Tool};
use crate::app::session::ForegroundView;
use crate::app::widgets::{self, Icon};
use crate::app::{Command, Shell};
use crate::mask::RegionKind::{Exclude, Include, Zone};

const VIEWS: [(ForegroundView, &str, &str); 4] = [
    (ForegroundView::Overlay, "Overlay", "The objects and their tracks, on the original"),
    (ForegroundView::Mask, "Mask", "White where there is an object"),
    (ForegroundView::CutOut, "Cut-out", "The objects alone"),
    (ForegroundView::Residual, "Residual", "Original minus background, around mid-grey"),
];
const MODES: [(Mode, &str, &str); 2] = [
    (Mode::Split, "Split", "Original, background and foreground"),
    (Mode::Results, "Results", "The heat map and the tables, beside the video (T)"),
];
/// A camera has all but the last.
pub const TOOLS: [(Tool, Icon); 8] = [
    (Tool::Polygon(Include), Icon::Region),
    (Tool::Circle, Icon::Circle),
    (Tool::Wells, Icon::Wells),
    (Tool::Polygon(Zone), Icon::Zone),
    (Tool::Polygon(Exclude), Icon::Exclude),
    (Tool::Line, Icon::Line),
    (Tool::Scale, Icon::Ruler),
    (Tool::Swap, Icon::Swap),
];
/// With less room, the tools are in a menu.
const TOOLS_WIDTH: f32 = 256.0;

pub fn view_after(view: ForegroundView) -> ForegroundView {
    VIEWS.iter().skip_while(|it| it.0 != view).nth(1).unwrap_or(&VIEWS[0]).0
}

impl PaneArea {
    pub(super) fn toolbar_ui(&mut self, ui: &mut Ui, is_live: bool, shell: &mut Shell) {
        let (queue, preferences) = (&mut shell.commands, &mut shell.preferences);
        if !is_live && widgets::segments(ui, &mut self.mode, &MODES, None) {
            self.enlarged = None;
        }
        widgets::segments(ui, &mut preferences.foreground, &VIEWS, None);
        ui.spacing_mut().item_spacing.x = 2.0;
        let toggle = Command::ToggleTracks;
        let button =
            widgets::icon_button(ui, Icon::Trail, toggle.label(), preferences.shows_tracks);
        toggle.attach(button, queue);
        ui.add_space(10.0);
        let tools = &TOOLS[..TOOLS.len() - usize::from(is_live)];
        if ui.available_width() < TOOLS_WIDTH {
            ui.menu_button("Draw", |ui| {
                tools.iter().for_each(|(tool, _)| Command::Draw(*tool).menu_ui(ui, true, queue));
            });
        } else {
            for &(tool, icon) in tools {
                let (command, is_on) = (Command::Draw(tool), self.drawing.tool() == Some(tool));
                let button = widgets::icon_button(ui, icon, command.label(), is_on);
                command.attach(button, queue);
            }
        }
        widgets::from_right(ui, |ui| {
            let zoom = format!("{:.0}%", 100.0 * self.magnification);
            Command::ActualSize.attach(ui.add(Button::selectable(false, zoom)), queue);
            if !self.zoom.is_fitted() {
                Command::ZoomToFit.attach(ui.button("Fit"), queue);
            }
        });
    }
}
