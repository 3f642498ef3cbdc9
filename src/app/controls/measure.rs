//! The settings of what is measured: tracks, regions, lines, the scale and events.

use egui::{Button, Id, Ui, vec2};

use super::{field, fields_ui, files_ui, heading_ui, region_list};
use crate::app::stage::{Drawing, Selected, Tool};
use crate::app::widgets::{self, Icon};
use crate::app::{Command, theme};
use crate::mask::RegionKind::{Exclude, Include, Zone};
use crate::objects::Line;
use crate::subtract::Settings;

const SUMMARY: &[&str] = &["bin", "rest-min"];
const EVENTS: &[&str] = &["event-gap", "event-min", "event-pad"];
const WITH_OWN_CONTROLS: &[&str] =
    &["individuals", "region", "wells", "zone", "exclude", "line", "scale", "swap"];
pub const KEYS: [&[&str]; 3] = [SUMMARY, EVENTS, WITH_OWN_CONTROLS];

pub fn ui(ui: &mut Ui, settings: &mut Settings, drawing: &mut Drawing, queue: &mut Vec<Command>) {
    heading_ui(ui, "Tracks", "");
    field::ui(ui, settings, "individuals", queue);

    ui.separator();
    heading_ui(ui, "Regions", "");
    let shapes =
        [(Tool::Polygon(Include), "Region"), (Tool::Circle, "Circle"), (Tool::Wells, "Wells")];
    tools_ui(ui, &shapes, drawing, queue);
    tools_ui(
        ui,
        &[(Tool::Polygon(Zone), "Zone"), (Tool::Polygon(Exclude), "Exclude")],
        drawing,
        queue,
    );
    region_list::ui(ui, &mut settings.mask.regions, &mut drawing.selected);

    ui.separator();
    heading_ui(ui, "Lines and lengths", "");
    tools_ui(ui, &[(Tool::Line, "Line"), (Tool::Scale, "Draw the scale")], drawing, queue);
    let (lines, selected) = (&mut settings.results.lines, &mut drawing.selected);
    let count = lines.len();
    let is_removed =
        |index| ui.push_id(("line", index), |ui| line_ui(ui, lines, index, selected)).inner;

    if let Some(index) = Vec::from_iter((0..count).map(is_removed)).iter().position(|&it| it) {
        lines.remove(index);
        *selected = None;
    }
    field::ui(ui, settings, "scale", queue);

    for (title, keys) in [("Summary", SUMMARY), ("Events", EVENTS)] {
        ui.separator();
        heading_ui(ui, title, "");
        fields_ui(ui, settings, keys, queue);
    }
    files_ui(ui, settings, queue);
}

fn tools_ui(ui: &mut Ui, tools: &[(Tool, &str)], drawing: &Drawing, queue: &mut Vec<Command>) {
    ui.columns(tools.len(), |columns| {
        for (ui, &(tool, label)) in columns.iter_mut().zip(tools) {
            let button = Button::new(label).selected(drawing.tool() == Some(tool));
            Command::Draw(tool)
                .attach(ui.add_sized(vec2(ui.available_width(), 22.0), button), queue);
        }
    });
}

/// Returns whether the line should go.
fn line_ui(ui: &mut Ui, lines: &mut [Line], index: usize, selected: &mut Option<Selected>) -> bool {
    let (id, line, own) =
        (Id::unique(("line", index)), lines[index].clone(), Selected::Line(index));
    let row = ui.horizontal(|ui| {
        let is_picked = region_list::dot_ui(ui, &line.name, theme::LINE, *selected == Some(own));
        let rename = |name: &str| {
            let renamed = Line { name: name.into(), ..line.clone() };
            if lines.iter().any(|other| other.name == name) {
                return Err("another line has this name".into());
            }
            renamed.check().map(|()| lines[index] = renamed)
        };
        let name = field::text_ui(ui, id, &line.name, "", ui.available_width() - 30.0, rename);
        if name.accessible_name("Name of the line").gained_focus() || is_picked {
            *selected = Some(own);
        }
        widgets::icon_clicked(ui, Icon::Close, &format!("Remove {}", line.name))
    });
    field::refusal_ui(ui, id);
    row.inner
}
