//! The bar at the foot: the state of the fit, the values under the pointer, and Export.

use egui::{Label, Pos2, RichText, Ui, vec2};
use image::{ColorType, DynamicImage};

use crate::app::Command;
use crate::app::session::{Session, Stopped};
use crate::app::widgets::{self, counted, duration_text};

pub fn ui(ui: &mut Ui, session: &mut Session, probe: Option<Pos2>, queue: &mut Vec<Command>) {
    widgets::from_right(ui, |ui| {
        let export = ui.add_sized(vec2(104.0, 26.0), widgets::primary(Command::Export.label()));
        Command::Export.attach(export, queue);
        if let Some(text) = probe.and_then(|probe| probe_text(session, probe)) {
            ui.add_space(6.0);
            ui.label(RichText::new(text).monospace().size(11.0));
        }
        widgets::from_left(ui, |ui| state_ui(ui, session));
    });
}

fn state_ui(ui: &mut Ui, session: &mut Session) {
    if let Some(progress) = session.progress() {
        if widgets::progress_ui(ui, &progress, 120.0, "Cancel solve") {
            session.cancel();
        }
    } else if let Some(stopped) = session.stopped().cloned() {
        if ui.button("Solve again").clicked() {
            session.solve_again();
        }
        let (colour, text) = match stopped {
            Stopped::Cancelled => (ui.visuals().warn_fg_color, "The solve was cancelled."),
            _ if session.clip().is_none() => (ui.visuals().warn_fg_color, "The clip is not open."),
            Stopped::Failed(_) => (ui.visuals().error_fg_color, "The solve failed."),
        };
        ui.colored_label(colour, text);
    } else if let Some(solution) = session.solution().filter(|_| session.is_fitted()) {
        let text = solution.fit_at(session.transport.index()).map(|fit| {
            let (solver, summary) = (solution.settings.fit.solver.label(), &fit.summary);
            let iterations = counted(summary.iterations.len().saturating_sub(1), "iteration");
            let time =
                duration_text(fit.sample_seconds + summary.prepare_seconds + summary.solve_seconds);
            if summary.camera_moves {
                return format!("Ready  ·  a moving camera, followed in {time}");
            }
            format!("Ready  ·  {solver} at rank {}, {iterations}, fitted in {time}", summary.rank)
        });
        let text = text.unwrap_or("Ready, with a saved model".into());
        ui.add(Label::new(RichText::new(text).weak()).truncate());
    }
}

/// A pixel's samples, at the picture's own depth.
fn samples_text(image: &DynamicImage, x: u32, y: u32) -> String {
    let pixel = image.crop_imm(x, y, 1, 1);
    let (samples, digits): (Vec<u16>, _) = match pixel.color() {
        ColorType::L8 => (pixel.as_bytes().iter().map(|&it| u16::from(it)).collect(), 3),
        ColorType::L16 => (pixel.into_luma16().into_raw(), 5),
        ColorType::Rgb16 => (pixel.into_rgb16().into_raw(), 5),
        _ => (pixel.into_rgb8().iter().map(|&it| u16::from(it)).collect(), 3),
    };
    samples.iter().map(|sample| format!("{sample:digits$}")).collect::<Vec<_>>().join(" ")
}

fn probe_text(session: &Session, probe: Pos2) -> Option<String> {
    let split = &session.shown()?.current;
    let along = |share: f32, length: u32| ((share * length as f32) as u32).min(length - 1);
    let (x, y) = (along(probe.x, split.original.width()), along(probe.y, split.original.height()));
    let mut text = format!("x {x:<4} y {y:<4}  original {}", samples_text(&split.original, x, y));
    if let Some(fitted) = &split.fitted {
        let mask = if fitted.parts.mask.shape.contains(x as i32, y as i32) { 255 } else { 0 };
        text += &format!("  background {}  mask {mask:<3}", samples_text(&fitted.background, x, y));
    }
    Some(text)
}
