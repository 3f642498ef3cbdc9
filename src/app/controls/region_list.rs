//! The regions, as a list in which they are named and removed.

use egui::{Id, Role, Sense, Stroke, Ui, WidgetInfo, vec2};

use super::field;
use crate::app::Command;
use crate::app::stage::{RegionTool, colour_of};
use crate::app::widgets::{self, Icon};
use crate::mask::{Region, RegionKind};

const KINDS: [(RegionKind, &str, &str); 2] = [
    (RegionKind::Include, "Watch", "Look only here, and report this region's activity"),
    (RegionKind::Exclude, "Ignore", "Find nothing here"),
];

pub fn ui(ui: &mut Ui, regions: &mut Vec<Region>, tool: &mut RegionTool, queue: &mut Vec<Command>) {
    ui.columns(2, |columns| {
        for (ui, (kind, verb, _)) in columns.iter_mut().zip(KINDS) {
            let label = format!("Add to {}", verb.to_lowercase());
            let button = egui::Button::new(label).selected(tool.is_drawing(kind));
            Command::Draw(kind)
                .attach(ui.add_sized(vec2(ui.available_width(), 22.0), button), queue);
        }
    });
    if regions.is_empty() {
        widgets::hint(ui, "With no region, the whole picture is watched.");
    }
    let mut removed = None;
    for index in 0..regions.len() {
        // A plate of wells can have hundreds.
        let row = egui::Rect::from_min_size(ui.cursor().min, vec2(ui.available_width(), 22.0));
        if !ui.is_rect_visible(row) {
            ui.allocate_space(row.size());
        } else if ui.push_id(index, |ui| row_ui(ui, regions, index, tool)).inner {
            removed = Some(index);
        }
    }
    if let Some(index) = removed {
        regions.remove(index);
        tool.selected = None;
    }
}

/// Returns whether the region should go.
fn row_ui(ui: &mut Ui, regions: &mut [Region], index: usize, tool: &mut RegionTool) -> bool {
    let (id, region) = (Id::unique(("region", index)), regions[index].clone());
    let row = ui.horizontal(|ui| {
        let (rect, dot) = ui.allocate_exact_size(vec2(14.0, 22.0), Sense::click());
        let reshape = format!("Reshape {}", region.name);
        dot.widget_info(|| WidgetInfo::labeled(Role::Button, true, &reshape));
        let ring = if tool.selected == Some(index) { 2.0 } else { 0.0 };
        let ring = Stroke::new(ring, ui.visuals().strong_text_color());
        ui.painter().circle(rect.center(), 5.0, colour_of(region.kind), ring);

        let rename = |name: &str| {
            let renamed = Region { name: name.into(), ..region.clone() };
            if regions.iter().any(|other| other.name == name) {
                return Err("another region has this name".into());
            }
            renamed.check().map(|()| regions[index] = renamed)
        };
        let name = field::text_ui(ui, id, &region.name, "", ui.available_width() - 142.0, rename);
        if name.accessible_name("Name of the region").gained_focus() || dot.clicked() {
            tool.selected = Some(index);
        }
        widgets::segments(ui, &mut regions[index].kind, &KINDS, Some(104.0));
        widgets::icon_clicked(ui, Icon::Close, &format!("Remove {}", region.name))
    });
    field::refusal_ui(ui, id);
    row.inner
}
