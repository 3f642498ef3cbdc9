//! The panels at the left and the right of the pictures, as the preferences keep them.

use egui::{Context, Frame, Panel, Ui};

use super::Shell;

/// Narrower windows start without the left panel.
const WIDE_WINDOW: f32 = 1240.0;

/// Unless the user has chosen, it is shown in a wide window, or if it `is_needed`.
fn shows_left(ctx: &Context, shell: &Shell, is_needed: bool) -> bool {
    shell
        .preferences
        .shows_figures
        .unwrap_or(is_needed || ctx.content_rect().width() >= WIDE_WINDOW)
}

pub fn toggle_left(ctx: &Context, shell: &mut Shell, is_needed: bool) {
    shell.preferences.shows_figures = Some(!shows_left(ctx, shell, is_needed));
}

pub fn left(
    ui: &mut Ui,
    shell: &mut Shell,
    is_needed: bool,
    content: impl FnOnce(&mut Ui, &mut Shell),
) {
    if shows_left(ui.ctx(), shell, is_needed) {
        let panel = Panel::left("figures").frame(Frame::new().fill(ui.visuals().panel_fill));
        let panel = panel.size_range(220.0..=480.0).default_size(shell.preferences.figures_width);
        shell.preferences.figures_width =
            panel.show(ui, |ui| content(ui, shell)).response.rect.width();
    }
}

pub fn right(ui: &mut Ui, shell: &mut Shell, content: impl FnOnce(&mut Ui, &mut Shell)) {
    if shell.preferences.shows_settings {
        let panel = Panel::right("settings").frame(Frame::new().fill(ui.visuals().panel_fill));
        let panel = panel.size_range(296.0..=480.0).default_size(shell.preferences.settings_width);
        shell.preferences.settings_width =
            panel.show(ui, |ui| content(ui, shell)).response.rect.width();
    }
}
