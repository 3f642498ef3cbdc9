//! The current result against a pinned one.

use egui::{Button, Ui};

use super::figures::convergence_ui;
use crate::app::Command;
use crate::app::labels::label;
use crate::app::session::{Agreement, Masking, Notices, Session, Task};
use crate::app::stage::Mode;
use crate::app::widgets::{self, counted, hint};
use crate::subtract::settings::SETTINGS;

const MODES: [(Mode, &str, &str); 3] = [
    (Mode::Split, "Off", "Original, background and foreground"),
    (Mode::CompareMasks, "Masks", "Both foregrounds, and where they differ"),
    (Mode::CompareBackgrounds, "Backgrounds", "Both backgrounds, and their difference"),
];

#[derive(Default)]
pub struct Pinned {
    /// The two results that `agreement` is of.
    pair: Option<[Masking; 2]>,
    measuring: Option<Task<Agreement>>,
    agreement: Option<Agreement>,
}

impl Pinned {
    pub fn collect(&mut self, notices: &mut Notices) {
        self.agreement = notices.collect(&mut self.measuring, drop).or(self.agreement);
    }

    pub fn ui(
        &mut self,
        ui: &mut Ui,
        session: &mut Session,
        mode: &mut Mode,
        queue: &mut Vec<Command>,
    ) {
        widgets::caption(ui, "Against a pinned result");
        let Some(pinned) = session.pinned().map(|(_, settings)| settings.clone()) else {
            *self = Self::default();
            hint(ui, "Pin the result on screen, change any setting, and see the two side by side.");
            let pin = ui.add_enabled(session.is_fitted(), Button::new(Command::Pin.label()));
            return Command::Pin.attach(pin, queue);
        };
        widgets::segments(ui, mode, &MODES, Some(ui.available_width()));
        self.agreement_ui(ui, session);
        let settings = &mut session.history.settings;
        let changed = SETTINGS.iter().filter(|it| !["start", "end"].contains(&it.key));
        let changed: Vec<_> =
            changed.filter(|it| (it.get)(&pinned) != (it.get)(settings)).collect();
        if changed.is_empty() {
            hint(ui, "The settings are still those of the pinned result. Change one under Tune.");
        }
        for setting in &changed {
            let [before, now] =
                [&pinned, settings].map(|settings| match (setting.get)(settings).as_slice() {
                    [] => "none".into(),
                    [value] if value.len() < 20 => value.clone(),
                    [value] if setting.names_file(value) => widgets::name_of(value.as_ref()),
                    values => values.len().to_string(),
                });
            widgets::fact(ui, &label(setting.key), format!("{now}, pinned {before}"));
        }
        ui.horizontal(|ui| {
            let back = ui.add_enabled(!changed.is_empty(), Button::new("Go back"));
            if back.on_hover_text("Use the pinned settings again").clicked() {
                session.history.settings = pinned.with_marks_of(&session.history.settings);
            }
            Command::Pin
                .attach(ui.add_enabled(session.is_fitted(), Button::new("Pin current")), queue);
            if ui.button("Unpin").clicked() {
                session.unpin();
            }
        });
        ui.add_space(4.0);
        convergence_ui(ui, session);
    }

    fn agreement_ui(&mut self, ui: &mut Ui, session: &Session) {
        let pair = session.with_pinned();
        if pair != self.pair && !ui.input(|input| input.pointer.any_down()) {
            self.measuring = pair.clone().map(|pair| session.measure_agreement(pair));
            (self.pair, self.agreement) = (pair.clone(), None);
        }
        let agreement = self.agreement.filter(|_| pair == self.pair);
        let text =
            agreement.map(|it| format!("{} over {}", it.text(), counted(it.frames, "frame")));
        widgets::fact(ui, "Masks agree", text.unwrap_or("–".into())).on_hover_text(
            "The F-measure of either result against the other, on frames from all of this segment",
        );
    }
}
