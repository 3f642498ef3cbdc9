//! The window. It draws state and sends commands; `session` does the work.

mod camera_view;
mod chooser;
mod command;
mod controls;
mod export;
mod labels;
mod menu;
mod notices;
mod preferences;
mod session;
mod shell;
mod side_panels;
mod stage;
mod stopwatch;
mod table_view;
#[cfg(test)]
mod tests;
mod theme;
mod video_view;
mod welcome;
mod widgets;
mod window;

use std::path::PathBuf;

use anyhow::{Context as _, anyhow};
use egui::ViewportBuilder;
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};

use command::Command;
use preferences::SMALLEST_SIZE;
use shell::Shell;
pub use stopwatch::time;
use window::Window;

/// Shows the window until it is closed.
pub fn run(input: Option<PathBuf>) -> anyhow::Result<()> {
    let folders = directories::ProjectDirs::from("", "", "backplate");
    let shell =
        Shell::load(folders.context("there is no home folder: set HOME")?.config_dir().into());
    show(shell, input, |_, window| Box::new(window))
}

fn show(
    shell: Shell,
    input: Option<PathBuf>,
    wrap: impl FnOnce(&egui::Context, Window) -> Box<dyn eframe::App>,
) -> anyhow::Result<()> {
    let icon = eframe::icon_data::from_png_bytes(include_bytes!("../../assets/icon.png"))?;
    let viewport = ViewportBuilder::default()
        .with_title("Backplate")
        .with_app_id("backplate")
        .with_icon(icon)
        .with_inner_size(shell.preferences.window_size)
        .with_maximized(shell.preferences.is_maximized)
        .with_min_inner_size(SMALLEST_SIZE);
    // Dithering would change the pixels that the user inspects.
    let options = eframe::NativeOptions { viewport, dithering: false, ..Default::default() };
    // The input is opened while the graphics driver starts.
    let ctx = egui::Context::default();
    let mut window = Window::new(&ctx, shell, input);
    let start: eframe::AppCreator = Box::new(|creation| {
        let handle = creation.window_handle()?.as_raw();
        window.shell.takes_drops = !matches!(handle, RawWindowHandle::Wayland(_));
        Ok(wrap(&creation.egui_ctx, window))
    });
    eframe::run_native_ext("Backplate", options, Some(ctx), start).map_err(|cause| {
        anyhow!(
            "cannot open the window: {cause}. With no display, use `backplate subtract` or \
             another command of `backplate --help`"
        )
    })
}
