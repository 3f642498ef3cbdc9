//! What is said of a camera: its counts and speed, its state, and its last minute.

use egui::{Align2, Button, Color32, FontId, Label, Mesh, Rect, RichText, Role, Sense, Ui};
use egui::{WidgetInfo, vec2};

use crate::app::session::{Camera, HISTORY_S};
use crate::app::stage::Tool;
use crate::app::widgets::{self, counted, duration_text, fact, hint, section_ui};
use crate::app::{Command, theme};
use crate::live::Figures;
use crate::subtract::settings::clock;

pub fn panel_ui(ui: &mut Ui, camera: &Camera, queue: &mut Vec<Command>) {
    let (latest, lines) = (&camera.latest, &camera.history.settings.results.lines);
    ui.spacing_mut().item_spacing.y = 2.0;
    section_ui(ui, "Found", |ui| {
        fact(
            ui,
            "Tracks in view",
            latest.tracks.last().map_or(0, |it| it.points.len()).to_string(),
        );
        if let Some(failure) = &latest.track_failure {
            let text = RichText::new(widgets::message(failure)).size(12.0);
            ui.add(Label::new(text.color(ui.visuals().error_fg_color)).wrap());
        }
    });
    section_ui(ui, "Counts", |ui| {
        widgets::counts_ui(ui, lines, &latest.counts);
        if lines.is_empty() {
            hint(ui, "Objects are counted where they cross a line.");
            Command::Draw(Tool::Line).attach(ui.button("Add a line"), queue);
        } else if ui
            .add_enabled(camera.recording.is_none(), Button::new("Count from zero"))
            .clicked()
        {
            camera.reset_counts();
        }
    });
    section_ui(ui, "Speed", |ui| {
        let Figures { frames, dropped, fps, delay_s, .. } = latest.figures;
        fact(ui, "Frames a second", format!("{fps:.1}"));
        fact(ui, "Delay", duration_text(delay_s)).on_hover_text("From a decoded frame to its mask");
        fact(ui, "Frames", frames.to_string());
        fact(ui, "Dropped", dropped.to_string()).on_hover_text(
            "Frames that came while earlier ones still waited. A smaller Size helps.",
        );
    });
    let Some(info) = &latest.info else { return };
    section_ui(ui, "Source", |ui| {
        fact(ui, "Size", format!("{} × {}", info.source_size.0, info.source_size.1));
        if (info.format.width, info.format.height) != info.source_size {
            fact(ui, "Worked at", format!("{} × {}", info.format.width, info.format.height));
        }
        fact(ui, "Format", format!("{}, {} fps", info.codec, (info.fps * 100.0).round() / 100.0));
    });
}

pub fn status_ui(ui: &mut Ui, camera: &mut Camera, queue: &mut Vec<Command>) {
    widgets::from_right(ui, |ui| {
        let size = vec2(120.0, 26.0);
        let (button, is_enabled) = match &camera.recording {
            Some(recording) => {
                let text = RichText::new("Stop recording").color(Color32::WHITE);
                (Button::new(text).fill(theme::RECORDING), !recording.is_stopping)
            }
            None => {
                (widgets::primary("Record…"), camera.is_open() && camera.latest.parts.is_some())
            }
        };
        let button = ui.add_enabled_ui(is_enabled, |ui| ui.add_sized(size, button)).inner;
        Command::Record.attach(button, queue);
        if let Some(recording) = &camera.recording {
            let time = clock((camera.time_s() - recording.since_s).max(0.0));
            ui.label(RichText::new(&time[..time.len() - 3]).monospace())
                .on_hover_text(recording.folder.display().to_string());
        }
        widgets::from_left(ui, |ui| state_ui(ui, camera));
    });
}

fn state_ui(ui: &mut Ui, camera: &mut Camera) {
    let Figures { frames, dropped, fps, delay_s, is_reconnecting } = camera.latest.figures;
    let (warning, error) = (ui.visuals().warn_fg_color, ui.visuals().error_fg_color);
    if !camera.is_open() {
        if ui.button("Open again").clicked() {
            camera.connect();
        }
        match camera.has_failed() {
            true => ui.colored_label(error, "The source has failed."),
            false => ui.weak(format!("The source has ended, after {}.", counted(frames, "frame"))),
        };
    } else if is_reconnecting {
        ui.colored_label(warning, "The connection is lost. Trying again…");
    } else if frames == 0 {
        ui.weak("Waiting for the first frame…");
    } else {
        let delay = duration_text(delay_s);
        let text =
            format!("Live  ·  {fps:.1} frames a second  ·  delay {delay}  ·  {dropped} dropped");
        ui.add(Label::new(RichText::new(text).weak()).truncate());
    }
}

/// On a square-root scale, as the timeline of a recording is.
pub fn activity_ui(ui: &mut Ui, camera: &Camera) {
    ui.add_space(8.0);
    let (plot, response) = ui.allocate_exact_size(vec2(ui.available_width(), 44.0), Sense::hover());
    response.widget_info(|| WidgetInfo::labeled(Role::Figure, true, "Activity"));
    ui.add_space(4.0);
    let (painter, activity) = (ui.painter_at(plot), &camera.latest.activity);
    painter.rect_filled(plot, 3.0, ui.visuals().extreme_bg_color);
    let x =
        |time_s: f64| plot.right() - plot.width() * ((camera.time_s() - time_s) / HISTORY_S) as f32;
    let (highest, mut mesh) = (activity.iter().map(|it| it.1).fold(0.0, f32::max), Mesh::default());
    let ends = activity.iter().skip(1).map(|it| it.0).chain([camera.time_s()]);
    for (&(from_s, share), to_s) in activity.iter().zip(ends) {
        let top = plot.bottom() - 1.0 - (plot.height() - 18.0) * (share / highest.max(1e-9)).sqrt();
        let bar = Rect::from_x_y_ranges(x(from_s)..=x(to_s), top..=plot.bottom());
        let is_recorded = camera.recording.as_ref().is_some_and(|it| from_s >= it.since_s);
        mesh.add_colored_rect(bar, if is_recorded { theme::RECORDING } else { theme::ACCENT });
    }
    painter.add(mesh);
    let text = format!("Foreground in the last minute, up to {:.2}%", 100.0 * highest);
    let (font, ink) = (FontId::proportional(11.0), ui.visuals().weak_text_color());
    painter.text(plot.min + vec2(6.0, 3.0), Align2::LEFT_TOP, text, font, ink);
}
