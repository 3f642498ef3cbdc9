//! The one list of commands. Menus, buttons, tooltips and keys all come from it.

use std::path::PathBuf;

use egui::{Button, Context, Key, KeyboardShortcut, Modifiers, Response, Ui};

use super::chooser::Purpose;
use super::widgets::{self, Icon};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Command {
    Choose(Purpose),
    Use(Purpose, PathBuf),
    TypePath,
    OpenDemo,
    OpenExampleTable,
    Close,
    Quit,
    Export,
    CopyCommandLine,
    Undo,
    Redo,
    ResetSettings,
    Play,
    Backwards,
    Pause,
    Forwards,
    StepBack,
    Step,
    LeapBack,
    Leap,
    ToStart,
    ToEnd,
    PreviousEvent,
    NextEvent,
    MarkIn,
    MarkOut,
    ClearMarks,
    Loop,
    EnlargeOriginal,
    EnlargeBackground,
    EnlargeForeground,
    NextForegroundView,
    ZoomToFit,
    ActualSize,
    ZoomIn,
    ZoomOut,
    DrawInclude,
    DrawExclude,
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

type Binding = (Command, &'static [KeyboardShortcut]);

/// The keys, under the headings of their list.
pub const KEYS: [(&str, &[Binding]); 4] = [
    (
        "Timeline",
        &[
            (C::Play, &[plain(Key::Space)]),
            (C::Backwards, &[plain(Key::J)]),
            (C::Pause, &[plain(Key::K)]),
            (C::Forwards, &[plain(Key::L)]),
            (C::StepBack, &[plain(Key::ArrowLeft), plain(Key::Comma)]),
            (C::Step, &[plain(Key::ArrowRight), plain(Key::Period)]),
            (C::LeapBack, &[shift(Key::ArrowLeft)]),
            (C::Leap, &[shift(Key::ArrowRight)]),
            (C::ToStart, &[plain(Key::Home)]),
            (C::ToEnd, &[plain(Key::End)]),
            (C::PreviousEvent, &[shift(Key::N)]),
            (C::NextEvent, &[plain(Key::N)]),
            (C::MarkIn, &[plain(Key::I)]),
            (C::MarkOut, &[plain(Key::O)]),
            (C::ClearMarks, &[plain(Key::X)]),
            (C::Loop, &[shift(Key::L)]),
        ],
    ),
    (
        "View",
        &[
            (C::EnlargeOriginal, &[plain(Key::Num1)]),
            (C::EnlargeBackground, &[plain(Key::Num2)]),
            (C::EnlargeForeground, &[plain(Key::Num3)]),
            (C::NextForegroundView, &[plain(Key::V)]),
            (C::ZoomToFit, &[plain(Key::Num0)]),
            (C::ActualSize, &[plain(Key::Z)]),
            (C::ZoomIn, &[plain(Key::Plus), plain(Key::Equals)]),
            (C::ZoomOut, &[plain(Key::Minus)]),
            (C::ToggleFigures, &[plain(Key::G)]),
            (C::ToggleSettings, &[plain(Key::S)]),
            (C::Fullscreen, &[plain(Key::F), plain(Key::F11)]),
            (C::ShowKeys, &[plain(Key::Questionmark), plain(Key::F1)]),
        ],
    ),
    (
        "Tuning",
        &[
            (C::Undo, &[control(Key::Z)]),
            (C::Redo, &[control_shift(Key::Z), control(Key::Y)]),
            (C::DrawInclude, &[plain(Key::R)]),
            (C::DrawExclude, &[shift(Key::R)]),
            (C::Pin, &[plain(Key::P)]),
            (C::Compare, &[plain(Key::C)]),
        ],
    ),
    (
        "Files",
        &[
            (C::Choose(Purpose::Open), &[control(Key::O)]),
            (C::TypePath, &[control(Key::L)]),
            (C::Choose(Purpose::SaveSettings), &[control(Key::S)]),
            (C::Export, &[control(Key::E)]),
            (C::Close, &[control(Key::W)]),
            (C::Quit, &[control(Key::Q)]),
        ],
    ),
];

fn bindings() -> impl Iterator<Item = &'static Binding> {
    KEYS.iter().flat_map(|(_, bindings)| *bindings)
}

/// The commands whose keys were pressed, but for keys that the widget in focus needs.
pub fn take_pressed(ctx: &Context) -> Vec<Command> {
    let (is_typing, has_focus) = (ctx.text_edit_focused(), ctx.memory(|it| it.focused().is_some()));
    let is_free = |shortcut: &KeyboardShortcut| match shortcut.logical_key {
        Key::Z | Key::Y | Key::W if is_typing => false,
        Key::Space | Key::ArrowLeft | Key::ArrowRight => !has_focus,
        _ => shortcut.modifiers.command || !is_typing,
    };
    let mut keys: Vec<_> = bindings()
        .flat_map(|(command, keys)| keys.iter().map(move |key| (command, key)))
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
            C::TypePath => "Open by path…",
            C::OpenDemo => "Open the demo clip",
            C::OpenExampleTable => "Open the example table",
            C::Close => "Close",
            C::Quit => "Quit",
            C::Export => "Export…",
            C::CopyCommandLine => "Copy as command",
            C::Undo => "Undo",
            C::Redo => "Redo",
            C::ResetSettings => "Reset all settings",
            C::Play => "Play or pause",
            C::Backwards => "Play backwards, or faster",
            C::Pause => "Pause",
            C::Forwards => "Play forwards, or faster",
            C::StepBack => "Previous frame",
            C::Step => "Next frame",
            C::LeapBack => "Back 10 frames",
            C::Leap => "On 10 frames",
            C::ToStart => "First frame",
            C::ToEnd => "Last frame",
            C::PreviousEvent => "Previous event",
            C::NextEvent => "Next event",
            C::MarkIn => "Mark in",
            C::MarkOut => "Mark out",
            C::ClearMarks => "Clear the marks",
            C::Loop => "Loop",
            C::EnlargeOriginal => "Enlarge the first panel",
            C::EnlargeBackground => "Enlarge the second panel",
            C::EnlargeForeground => "Enlarge the third panel",
            C::NextForegroundView => "Next view of the foreground",
            C::ZoomToFit => "Zoom to fit",
            C::ActualSize => "Actual size",
            C::ZoomIn => "Zoom in",
            C::ZoomOut => "Zoom out",
            C::DrawInclude => "Draw a region to watch",
            C::DrawExclude => "Draw a region to ignore",
            C::Pin => "Pin this result",
            C::Compare => "Compare with the pin",
            C::ToggleFigures => "Figures panel",
            C::ToggleSettings => "Settings panel",
            C::Fullscreen => "Full screen",
            C::ShowKeys => "Keys and mouse…",
        }
    }

    pub fn key_text(&self, ctx: &Context) -> Option<String> {
        bindings().find(|(command, _)| command == self).map(|(_, keys)| key_text(ctx, &keys[0]))
    }

    pub fn menu_ui(self, ui: &mut Ui, is_enabled: bool, queue: &mut Vec<Self>) {
        let key = self.key_text(ui.ctx()).unwrap_or_default();
        let response = ui.add_enabled(is_enabled, Button::new(self.label()).shortcut_text(key));
        self.send_if_clicked(&response, queue);
    }

    pub fn button_ui(self, ui: &mut Ui, queue: &mut Vec<Self>) {
        let response = ui.button(self.label());
        self.send_if_clicked(&response, queue);
    }

    pub fn icon_ui(self, ui: &mut Ui, icon: Icon, is_on: bool, queue: &mut Vec<Self>) {
        let response = widgets::icon_button(ui, icon, self.label(), is_on);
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
