//! Parts of the panels that both analyses have.

use std::path::Path;

use egui::{
    CentralPanel, Checkbox, CollapsingHeader, Label, Panel, Response, RichText, ScrollArea, Ui,
    Widget,
};

use crate::app::widgets;
use crate::table::{Kind, Table};

pub fn notice_ui(ui: &mut Ui, heading: &str, text: &str) {
    CentralPanel::default().show(ui, |ui| {
        ui.vertical_centered(|ui| {
            ui.add_space(0.35 * ui.available_height());
            ui.set_max_width(520.0_f32.min(ui.available_width()));
            ui.heading(heading);
            ui.add_space(6.0);
            ui.label(text);
        });
    });
}

/// The panel at the left, which starts with the file's name and size.
pub fn controls_ui(
    ui: &mut Ui,
    path: &Path,
    [rows, columns]: [usize; 2],
    controls: impl FnOnce(&mut Ui),
) {
    Panel::left("table controls").default_size(236.0).size_range(200.0..=420.0).show(ui, |ui| {
        ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            heading_ui(ui, &widgets::name_of(path));
            ui.label(format!("{rows} rows, {columns} columns"));
            controls(ui);
        });
    });
}

pub fn heading_ui(ui: &mut Ui, text: &str) -> Response {
    ui.add_space(10.0);
    ui.add(Label::new(RichText::new(text).strong()).truncate())
}

/// What was left out of the file, or assumed about it.
pub fn notes_ui(ui: &mut Ui, notes: &[&String]) {
    if !notes.is_empty() {
        let header = CollapsingHeader::new(format!("Notes ({})", notes.len())).id_salt("notes");
        header.default_open(true).show_unindented(ui, |ui| {
            for note in notes {
                ui.colored_label(ui.visuals().warn_fg_color, *note);
            }
        });
    }
}

/// A control with an Auto box. While the box is ticked, the control shows the `automatic` value.
pub fn automatic_ui<T: Copy>(
    ui: &mut Ui,
    [name, help]: [&str; 2],
    choice: &mut Option<T>,
    automatic: T,
    control: impl FnOnce(&mut Ui, &mut T) -> Response,
) {
    let mut value = choice.unwrap_or(automatic);
    let label = ui.horizontal(|ui| {
        let (label, mut is_automatic) = (ui.label(name).on_hover_text(help), choice.is_none());
        let auto = widgets::from_right(ui, |ui| Checkbox::new(&mut is_automatic, "Auto").ui(ui));
        if auto.on_hover_text(help).changed() {
            *choice = (!is_automatic).then_some(value);
        }
        label.id
    });
    if control(ui, &mut value).labelled_by(label.inner).changed() {
        *choice = Some(value);
    }
}

/// A box for each of a table's columns. `remarks` says why one is not ticked by default.
pub fn columns_ui(ui: &mut Ui, table: &Table, remarks: &[Option<&str>], ticked: &mut Vec<bool>) {
    ui.add_space(10.0);
    ui.horizontal(|ui| {
        ui.strong("Columns");
        widgets::from_right(ui, |ui| {
            if ui.small_button("Clear").clicked() {
                ticked.fill(false);
            }
            if ui.small_button("All numbers").clicked() {
                *ticked = remarks.iter().map(Option::is_none).collect();
            }
        });
    });
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
    for ((column, remark), is_ticked) in table.columns.iter().zip(remarks).zip(ticked) {
        if !skipped_as_unseen(ui) {
            let name = &column.name;
            let text = remark.map_or_else(|| name.clone(), |remark| format!("{name} ({remark})"));
            let has_numbers = matches!(column.kind, Kind::Numbers | Kind::Identifiers);
            ui.add_enabled(has_numbers, Checkbox::new(is_ticked, text));
        }
    }
}

/// Leaves a blank line in place of one that is far out of sight, as a table may have thousands.
pub fn skipped_as_unseen(ui: &mut Ui) -> bool {
    const MARGIN: f32 = 600.0;
    let is_unseen = !ui.clip_rect().y_range().expand(MARGIN).contains(ui.cursor().top());
    if is_unseen {
        ui.add_space(ui.spacing().interact_size.y + ui.spacing().item_spacing.y);
        ui.skip_ahead_auto_ids(1);
    }
    is_unseen
}

/// A flag and its value.
pub type Flag = (&'static str, String);

/// The flags for the columns whose ticks are not the default.
pub fn column_flags(table: &Table, remarks: &[Option<&str>], ticked: &[bool]) -> Vec<Flag> {
    let changed = (0..ticked.len()).filter(|&at| ticked[at] != remarks[at].is_none());
    let flag = |at: usize| {
        (if ticked[at] { "include" } else { "exclude" }, table.columns[at].name.clone())
    };
    changed.map(flag).collect()
}

pub fn command_line(command: &str, input: &Path, flags: &[Flag]) -> String {
    // Quoting fails only on a NUL, which neither a path nor a table can hold.
    let quoted = |word: &str| shlex::try_quote(word).unwrap_or_default().into_owned();
    let flags: String =
        flags.iter().map(|(flag, value)| format!(" --{flag}={}", quoted(value))).collect();
    let input = input.to_string_lossy();
    // A name that starts with a dash would be taken for a flag.
    let here = if input.starts_with('-') { "./" } else { "" };
    format!("backplate {command} {here}{}{flags}", quoted(&input))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_names_in_a_command() {
        let command = command_line("pca", Path::new("-a b.csv"), &[("exclude", "-x y".into())]);
        let words = ["backplate", "pca", "./-a b.csv", "--exclude=-x y"];
        assert_eq!(shlex::split(&command).unwrap(), words);
    }
}
