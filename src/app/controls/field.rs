//! One setting as a row: its name, a control, and a reset. Values pass as the text of their flags,
//! so the window accepts just what the command line does.

use egui::{Id, Label, Response, RichText, Slider, SliderClamping, TextEdit, Ui, vec2};

use crate::app::Command;
use crate::app::chooser::{Purpose, typed_path};
use crate::app::labels::label;
use crate::app::widgets::{self, Icon};
use crate::subtract::Settings;
use crate::subtract::settings::{Setting, with_decimal_commas};

const NAME_WIDTH: f32 = 84.0;
const RESET_WIDTH: f32 = 24.0;

enum Control {
    /// Grey levels, on a logarithmic scale. The left end is `auto`.
    Levels,
    /// Whole numbers up to a limit, with their unit. The left end is `auto`.
    Count(f64, &'static str),
    /// One of the words in the flag's help.
    Words,
    /// With what an empty field means, or an example.
    Text(&'static str),
    File(Purpose),
}

fn control_of(setting: &Setting) -> Control {
    Control::Text(match setting.key {
        "threshold" => return Control::Levels,
        "min-area" => return Control::Count(20_000.0, " px"),
        "rank" => return Control::Count(12.0, ""),
        "individuals" => return Control::Count(50.0, ""),
        "camera" | "cleanup" | "shadows" | "polarity" | "stabilize" | "plain" | "grey" => {
            return Control::Words;
        }
        "fit-on" => return Control::File(Purpose::FitOn),
        "model" => return Control::File(Purpose::LoadModel),
        "max-area" => "any size, in pixels",
        "max-objects" => "any number",
        "event-gap" | "event-min" | "event-pad" | "rest-min" => "such as 2s",
        "bin" => "none, or such as 1min",
        "scale" => "such as 100px=20cm",
        "iterations" | "sample" | "window" => "auto",
        "tolerance" => "auto, or such as 1e-4",
        "absorb-after" => "such as 5min, or never",
        "fit-start" | "fit-end" => "frame or time",
        "size" => "such as 640x360",
        "fps" => "25, for images",
        "channel" | "slice" => "from 1, for a stack",
        "memory" => "such as 4GiB",
        _ => setting.value_name,
    })
}

pub fn setting(key: &str) -> &'static Setting {
    Setting::find(key).expect("the window names settings that exist")
}

pub fn is_changed(settings: &Settings, key: &str) -> bool {
    (setting(key).get)(settings) != (setting(key).get)(&Settings::default())
}

/// Text that is being typed, or that was refused, with the reason.
#[derive(Clone, Default)]
struct Draft {
    text: String,
    /// The value that it would replace.
    over: String,
    refusal: Option<String>,
}

/// A field whose text counts once it is left. [`refusal_ui`] shows why it did not.
pub fn text_ui(
    ui: &mut Ui,
    id: Id,
    value: &str,
    hint: &str,
    width: f32,
    apply: impl FnOnce(&str) -> Result<(), String>,
) -> Response {
    let draft =
        ui.data_mut(|data| data.remove_temp::<Draft>(id)).filter(|draft| draft.over == value);
    let mut draft =
        draft.unwrap_or_else(|| Draft { text: value.into(), over: value.into(), refusal: None });
    let field = TextEdit::singleline(&mut draft.text).id(id.with("field")).hint_text(hint);
    let response = ui.add_sized(vec2(width, 22.0), field.align(egui::Align2::LEFT_CENTER));
    if response.lost_focus() {
        let is_dropped =
            draft.text.trim() == value || ui.input(|it| it.key_pressed(egui::Key::Escape));
        draft.refusal = if is_dropped { None } else { apply(draft.text.trim()).err() };
        ui.ctx().request_repaint();
    }
    if response.has_focus() || draft.refusal.is_some() {
        ui.data_mut(|data| data.insert_temp(id, draft));
    }
    response
}

pub fn refusal_ui(ui: &mut Ui, id: Id) {
    if let Some(refusal) = ui.data(|data| data.get_temp::<Draft>(id)?.refusal) {
        let text = RichText::new(widgets::message(&refusal)).size(12.0);
        ui.add(Label::new(text.color(ui.visuals().error_fg_color)).wrap());
    }
}

/// `control` gets the width that it may take. Returns whether the reset was clicked.
pub fn row_ui(
    ui: &mut Ui,
    name: &str,
    help: &str,
    is_changed: bool,
    control: impl FnOnce(&mut Ui, f32),
) -> bool {
    let row = ui.horizontal(|ui| {
        ui.spacing_mut().item_spacing.x = 4.0;
        let label = Label::new(name).truncate().show_tooltip_when_elided(false);
        let label =
            widgets::cell(ui, vec2(NAME_WIDTH, 22.0), |ui| ui.add(label).on_hover_text(help));
        let width = ui.available_width() - RESET_WIDTH - 4.0;
        widgets::cell(ui, vec2(width, 22.0), |ui| {
            ui.label_inputs_by(label.id, |ui| control(ui, width));
        });
        let help = format!("Reset {}", name.to_lowercase());
        is_changed && widgets::icon_clicked(ui, Icon::Undo, &help)
    });
    row.inner
}

pub fn help_of(setting: &Setting) -> String {
    format!("{}\n\nOn the command line: --{}", setting.help, setting.key)
}

/// A slider whose value can also be typed, past the slider's ends.
pub fn slider_ui(ui: &mut Ui, width: f32, slider: Slider) -> Response {
    const VALUE_WIDTH: f32 = 62.0;
    ui.spacing_mut().slider_width = width - VALUE_WIDTH - ui.spacing().item_spacing.x;
    ui.spacing_mut().interact_size = vec2(VALUE_WIDTH, 20.0);
    ui.spacing_mut().button_padding.x = 2.0;
    ui.add(slider.clamping(SliderClamping::Never).update_while_editing(false))
}

/// With a decimal point or comma, as a flag takes it.
pub fn typed_number(text: &str) -> Option<f64> {
    with_decimal_commas(text, |text| text.parse::<f64>().map_err(|it| it.to_string())).ok()
}

/// A slider of whole numbers, on which 0 is `auto`.
pub fn count_slider<'a>(number: &'a mut f64, most: f64, unit: &'a str) -> Slider<'a> {
    let slider = Slider::new(number, 0.0..=most).logarithmic(most > 50.0).smallest_positive(1.0);
    let write = move |it: f64, _| if it < 0.5 { "auto".into() } else { format!("{it:.0}{unit}") };
    let read = move |text: &str| match text.trim().trim_end_matches(unit.trim()).trim() {
        text if text.is_empty() || text.eq_ignore_ascii_case("auto") => Some(0.0),
        text => typed_number(text),
    };
    slider.drag_value_speed(0.05).custom_formatter(write).custom_parser(read)
}

pub fn ui(ui: &mut Ui, settings: &mut Settings, key: &str, queue: &mut Vec<Command>) {
    let (setting, name, id) = (setting(key), &label(key), ui.make_persistent_id(key));
    let (values, is_changed) = ((setting.get)(settings), is_changed(settings, key));
    let value = values.first().map_or("", String::as_str);
    let mut number: f64 = value.parse().unwrap_or_default();
    let mut set = |text: &str| match text {
        "" => {
            settings.reset(setting);
            Ok(())
        }
        text => setting.apply(settings, text.as_ref()),
    };
    let mut slid = None;
    let control_ui = |ui: &mut Ui, width: f32| match control_of(setting) {
        Control::Levels => {
            let write = |it: f64, _| if it == 0.0 { "auto".into() } else { short(it) + " levels" };
            let slider = count_slider(&mut number, 150.0, " levels").smallest_positive(2.0);
            let response = slider_ui(ui, width, slider.custom_formatter(write));
            slid = response
                .changed()
                .then(|| if number == 0.0 { String::new() } else { short(number) });
        }
        Control::Count(most, unit) => {
            let response = slider_ui(ui, width, count_slider(&mut number, most, unit));
            let text = if number < 0.5 { String::new() } else { format!("{number:.0}") };
            slid = response.changed().then_some(text);
        }
        Control::Words => {
            let words = setting.value_name.split('|');
            let labels = Vec::from_iter(words.clone().map(widgets::sentence));
            let choices = Vec::from_iter(words.zip(&labels).map(|(word, it)| (word, &**it, "")));
            let mut word = value.parse().map_or(value, |is_on| if is_on { "on" } else { "off" });
            if widgets::segments(ui, &mut word, &choices, Some(width)) {
                set(word).expect("a setting takes the words of its help");
            }
        }
        Control::Text(hint) => {
            _ = text_ui(ui, id, value, hint, width, &mut set).accessible_name(name)
        }
        Control::File(purpose) => {
            let set_path = |text: &str| set(&typed_path(text).to_string_lossy());
            text_ui(ui, id, value, "none", width - 28.0, set_path).accessible_name(name);
            Command::Choose(purpose).icon_ui(ui, Icon::Folder, queue);
        }
    };
    if row_ui(ui, name, &help_of(setting), is_changed, control_ui) {
        settings.reset(setting);
        ui.data_mut(|data| data.remove::<Draft>(id));
    } else if let Some(text) = slid {
        // Only a typed number can be out of range, and then the old value stays.
        let draft = Draft { over: value.into(), refusal: set(&text).err(), text };
        ui.data_mut(|data| data.insert_temp(id, draft));
    }
    refusal_ui(ui, id);
}

/// To three digits at most, with no trailing zeros.
fn short(number: f64) -> String {
    format!("{number:.2e}").parse::<f64>().unwrap_or(number).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comma_is_a_decimal_one_unless_it_may_separate_thousands() {
        assert_eq!(["12.5", "12,5", "1,500"].map(typed_number), [Some(12.5), Some(12.5), None]);
    }
}
