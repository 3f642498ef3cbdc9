//! Asks which camera to open. Nothing is connected to until the user says Open.

use egui::{Button, Context, Key, Label, RichText, TextEdit, Ui};

use crate::app::chooser::typed_path;
use crate::app::session::Task;
use crate::app::widgets;
use crate::media::{Origin, cameras};

pub struct CameraDialog {
    /// It can hold a password, so it goes nowhere but to [`Origin`].
    text: String,
    listing: Option<Task<Vec<(String, String)>>>,
    /// Each as a source, with its description.
    cameras: Vec<(String, String)>,
    refusal: Option<String>,
}

pub enum Answer {
    Pending,
    Cancelled,
    Open(Origin),
}

impl CameraDialog {
    pub fn new(ctx: &Context, text: String) -> Self {
        let listing = Some(Task::spawn(ctx, |_| Ok(cameras())));
        Self { text, listing, cameras: Vec::new(), refusal: None }
    }

    pub fn ui(&mut self, ctx: &Context) -> Answer {
        if let Some(listed) = self.listing.as_ref().and_then(Task::finished) {
            (self.cameras, self.listing) = (listed.unwrap_or_default(), None);
            if let Some((first, _)) = self.cameras.first().filter(|_| self.text.is_empty()) {
                self.text.clone_from(first);
            }
        }
        widgets::dialog(ctx, "Open a camera", 520.0, |ui| self.body_ui(ui))
            .unwrap_or(Answer::Cancelled)
    }

    fn body_ui(&mut self, ui: &mut Ui) -> Answer {
        for (source, description) in &self.cameras {
            let button = Button::selectable(self.text == *source, description)
                .right_text(RichText::new(source).weak())
                .min_size(egui::vec2(ui.available_width(), 0.0));
            if ui.add(button.truncate()).clicked() {
                self.text.clone_from(source);
            }
        }
        if self.cameras.is_empty() {
            ui.weak(if self.listing.is_some() {
                "Looking for cameras…"
            } else {
                "No camera is plugged in."
            });
        }
        let field =
            TextEdit::singleline(&mut self.text).hint_text("rtsp://user:password@host/stream");
        let field =
            ui.add(field.desired_width(f32::INFINITY).margin(6.0)).accessible_name("Source");
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if ui.memory(|memory| memory.focused().is_none()) {
            field.request_focus();
        }
        widgets::hint(
            ui,
            "A device, an rtsp:// or http:// address, or a file to play as if it were a camera. \
             A password is not remembered.",
        );
        self.refusal.take_if(|_| field.changed());
        if let Some(refusal) = &self.refusal {
            ui.add(Label::new(RichText::new(refusal).color(ui.visuals().error_fg_color)).wrap());
        }
        let is_given = !self.text.trim().is_empty();
        let (is_clicked, is_cancelled) = widgets::dialog_buttons(ui, |ui| {
            (
                ui.add_enabled(is_given, widgets::primary("Open")).clicked(),
                ui.button("Cancel").clicked(),
            )
        });
        if is_clicked || (is_entered && is_given) {
            match Origin::parse(typed_path(&self.text).as_os_str()) {
                Ok(origin) => return Answer::Open(origin),
                Err(error) => self.refusal = Some(widgets::message(&error.to_string())),
            }
            ui.ctx().request_repaint();
        }
        if is_cancelled { Answer::Cancelled } else { Answer::Pending }
    }
}
