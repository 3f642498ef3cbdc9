//! What the window calls settings and outputs, on controls and in messages alike.

use crate::subtract::settings::{Form, SETTINGS, Setting};
use crate::wording::reword;

/// The label of the control for a setting's or an output's key: the key itself, written as words.
pub fn label(key: &str) -> String {
    if key == "fps" { "FPS".into() } else { sentence(&key.replace('-', " ")) }
}

/// An error or a warning of the library, naming controls where it named settings and outputs.
pub fn message(text: &str) -> String {
    sentence(&reword(text, |key| format!("“{}”", label(key))))
}

/// The settings with a single value that a message of the library names.
pub fn settings_in(text: &str) -> impl Iterator<Item = &'static Setting> {
    let is_named = |setting: &Setting| text.contains(&format!("the setting `{}`", setting.key));
    SETTINGS.iter().filter(move |it| is_named(it) && !matches!(it.form, Form::List(_)))
}

/// Capitalises a text, unless it starts with a path or a name.
pub fn sentence(text: &str) -> String {
    let first_word = text.split(' ').next().unwrap_or_default();
    match !first_word.is_empty() && first_word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        true => text[..1].to_uppercase() + &text[1..],
        false => text.into(),
    }
}
