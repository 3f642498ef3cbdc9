//! The one list of commands. Menus, buttons, tooltips and keys all come from it.

use std::path::PathBuf;

use egui::{Button, Context, Key, KeyboardShortcut, Modifiers, Response, Ui};

use super::chooser::Purpose;
use super::stage::Tool;
use super::widgets::{self, Icon};
use crate::mask::RegionKind::{Exclude, Include, Zone};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Command {
    Choose(Purpose),
    Use(Purpose, PathBuf),
    TypePath,
    OpenCamera,
    OpenDemo,
    OpenExampleTable,
    Close,
    Quit,
    Export,
    Record,
    CopyCommandLine,
    /// Steps of the settings' history: back to undo, and on to redo.
    History(isize),
    ResetSettings,
    Play,
    Pause,
    Shuttle {
        forwards: bool,
    },
    /// By so many frames, stopping at the ends.
    Step(isize),
    ToEvent {
        forwards: bool,
    },
    MarkIn,
    MarkOut,
    ClearMarks,
    Loop,
    Enlarge(usize),
    NextForegroundView,
    ZoomToFit,
    ActualSize,
    ZoomIn,
    ZoomOut,
    Draw(Tool),
    ToggleTracks,
    ToggleResults,
    Pin,
    Compare,
    ToggleFigures,
    ToggleSettings,
    Fullscreen,
    ShowKeys,
}

use Command as C;

const fn plain(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::NONE, key)
}

const fn shift(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::SHIFT, key)
}

const fn control(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND, key)
}

const fn control_shift(key: Key) -> KeyboardShortcut {
    KeyboardShortcut::new(Modifiers::COMMAND.plus(Modifiers::SHIFT), key)
}

/// A command, its label and its keys.
type Entry = (Command, &'static str, &'static [KeyboardShortcut]);

const TIMELINE: &[Entry] = &[
    (C::Play, "Play or pause", &[plain(Key::Space)]),
    (C::Shuttle { forwards: false }, "Play backwards, or faster", &[plain(Key::J)]),
    (C::Pause, "Pause", &[plain(Key::K)]),
    (C::Shuttle { forwards: true }, "Play forwards, or faster", &[plain(Key::L)]),
    (C::Step(-1), "Previous frame", &[plain(Key::ArrowLeft), plain(Key::Comma)]),
    (C::Step(1), "Next frame", &[plain(Key::ArrowRight), plain(Key::Period)]),
    (C::Step(-10), "Back 10 frames", &[shift(Key::ArrowLeft)]),
    (C::Step(10), "On 10 frames", &[shift(Key::ArrowRight)]),
    (C::Step(isize::MIN), "First frame", &[plain(Key::Home)]),
    (C::Step(isize::MAX), "Last frame", &[plain(Key::End)]),
    (C::ToEvent { forwards: false }, "Previous event", &[shift(Key::N)]),
    (C::ToEvent { forwards: true }, "Next event", &[plain(Key::N)]),
    (C::MarkIn, "Mark in", &[plain(Key::I)]),
    (C::MarkOut, "Mark out", &[plain(Key::O)]),
    (C::ClearMarks, "Clear the marks", &[plain(Key::X)]),
    (C::Loop, "Loop", &[shift(Key::L)]),
];
const VIEW: &[Entry] = &[
    (C::Enlarge(0), "Enlarge the first panel", &[plain(Key::Num1)]),
    (C::Enlarge(1), "Enlarge the second panel", &[plain(Key::Num2)]),
    (C::Enlarge(2), "Enlarge the third panel", &[plain(Key::Num3)]),
    (C::NextForegroundView, "Next view of the foreground", &[plain(Key::V)]),
    (C::ZoomToFit, "Zoom to fit", &[plain(Key::Num0)]),
    (C::ActualSize, "Actual size", &[plain(Key::Z)]),
    (C::ZoomIn, "Zoom in", &[plain(Key::Plus), plain(Key::Equals)]),
    (C::ZoomOut, "Zoom out", &[plain(Key::Minus)]),
    (C::ToggleFigures, "Left panel", &[plain(Key::G)]),
    (C::ToggleSettings, "Settings panel", &[plain(Key::S)]),
    (C::Fullscreen, "Full screen", &[plain(Key::F), plain(Key::F11)]),
    (C::ShowKeys, "Keys and mouse…", &[plain(Key::Questionmark), plain(Key::F1)]),
];
const TUNING: &[Entry] = &[
    (C::History(-1), "Undo", &[control(Key::Z)]),
    (C::History(1), "Redo", &[control_shift(Key::Z), control(Key::Y)]),
    (C::Pin, "Pin this result", &[plain(Key::P)]),
    (C::Compare, "Compare with the pin", &[plain(Key::C)]),
    (C::ResetSettings, "Reset all settings", &[]),
];
const MEASURING: &[Entry] = &[
    (C::Draw(Tool::Polygon(Include)), "Draw a region", &[plain(Key::R)]),
    (C::Draw(Tool::Polygon(Exclude)), "Draw an area to exclude", &[shift(Key::R)]),
    (C::Draw(Tool::Circle), "Draw a circle", &[plain(Key::E)]),
    (C::Draw(Tool::Wells), "Draw a grid of wells", &[shift(Key::E)]),
    (C::Draw(Tool::Polygon(Zone)), "Draw a zone to measure", &[plain(Key::A)]),
    (C::Draw(Tool::Line), "Draw a counting line", &[plain(Key::D)]),
    (C::Draw(Tool::Scale), "Draw a known length", &[plain(Key::M)]),
    (C::Draw(Tool::Swap), "Swap two identities", &[plain(Key::W)]),
    (C::ToggleTracks, "Identities and trails", &[plain(Key::H)]),
    (C::ToggleResults, "Results view", &[plain(Key::T)]),
];
const FILES: &[Entry] = &[
    (C::Choose(Purpose::Open), Purpose::Open.label(), &[control(Key::O)]),
    (C::TypePath, "Open by path…", &[control(Key::L)]),
    (C::OpenCamera, "Open camera…", &[control(Key::K)]),
    (C::OpenDemo, "Open the demo clip", &[]),
    (C::OpenExampleTable, "Open the example table", &[]),
    (C::Choose(Purpose::SaveSettings), Purpose::SaveSettings.label(), &[control(Key::S)]),
    (C::Export, "Export…", &[control(Key::E)]),
    (C::Record, "Record a camera, or stop", &[control(Key::R)]),
    (C::CopyCommandLine, "Copy as command", &[]),
    (C::Close, "Close", &[control(Key::W)]),
    (C::Quit, "Quit", &[control(Key::Q)]),
];
/// With their headings in the list of keys.
pub const GROUPS: [(&str, &[Entry]); 5] = [
    ("Timeline", TIMELINE),
    ("View", VIEW),
    ("Tuning", TUNING),
    ("Measuring", MEASURING),
    ("Files", FILES),
];

fn entries() -> impl Iterator<Item = &'static Entry> {
    GROUPS.iter().flat_map(|(_, entries)| *entries)
}

/// The commands whose keys were pressed. Keys that the widget in focus needs are left to it.
pub fn take_pressed(ctx: &Context) -> Vec<Command> {
    let (is_typing, has_focus) = (ctx.text_edit_focused(), ctx.memory(|it| it.focused().is_some()));
    let is_free = |shortcut: &KeyboardShortcut| match shortcut.logical_key {
        Key::Z | Key::Y | Key::W if is_typing => false,
        Key::Space | Key::ArrowLeft | Key::ArrowRight => !has_focus,
        _ => shortcut.modifiers.command || !is_typing,
    };
    let mut keys: Vec<_> = entries()
        .flat_map(|(command, _, keys)| keys.iter().map(move |key| (command, key)))
        .filter(|(_, key)| is_free(key))
        .collect();
    // A key without Shift also answers to the key with it.
    keys.sort_by_key(|(_, key)| !key.modifiers.shift);
    let mut pressed = Vec::new();
    ctx.input_mut(|input| {
        input.events.retain(|event| {
            let egui::Event::Key { key, pressed: true, modifiers, .. } = event else { return true };
            let found = keys.iter().find(|(_, shortcut)| {
                shortcut.logical_key == *key && modifiers.matches_logically(shortcut.modifiers)
            });
            pressed.extend(found.map(|(command, _)| (*command).clone()));
            found.is_none()
        });
    });
    pressed
}

pub fn key_text(ctx: &Context, key: &KeyboardShortcut) -> String {
    let name = match key.logical_key {
        Key::Questionmark | Key::Comma | Key::Period | Key::Plus | Key::Equals | Key::Minus => {
            key.logical_key.symbol_or_name()
        }
        other => other.name(),
    };
    match key.modifiers.is_none() {
        true => name.into(),
        false => format!("{}+{name}", ctx.format_modifiers(key.modifiers)),
    }
}

impl Command {
    pub fn label(&self) -> &'static str {
        match self {
            C::Choose(purpose) | C::Use(purpose, _) => purpose.label(),
            _ => entries().find(|entry| entry.0 == *self).map_or("", |entry| entry.1),
        }
    }

    pub fn key_text(&self, ctx: &Context) -> Option<String> {
        Some(key_text(ctx, entries().find(|entry| entry.0 == *self)?.2.first()?))
    }

    pub fn menu_ui(self, ui: &mut Ui, is_enabled: bool, queue: &mut Vec<Self>) {
        let key = self.key_text(ui.ctx()).unwrap_or_default();
        let response = ui.add_enabled(is_enabled, Button::new(self.label()).shortcut_text(key));
        self.send_if_clicked(&response, queue);
    }

    pub fn icon_ui(self, ui: &mut Ui, icon: Icon, queue: &mut Vec<Self>) {
        let response = widgets::icon_button(ui, icon, self.label(), false);
        self.attach(response, queue);
    }

    /// Gives any button this command's tooltip and effect.
    pub fn attach(self, response: Response, queue: &mut Vec<Self>) {
        let response = response.on_hover_ui(|ui| {
            ui.horizontal(|ui| {
                ui.label(self.label());
                self.key_text(ui.ctx()).map(|key| ui.weak(key));
            });
        });
        self.send_if_clicked(&response, queue);
    }

    pub fn send_if_clicked(self, response: &Response, queue: &mut Vec<Self>) {
        queue.extend(response.clicked().then_some(self));
    }
}
