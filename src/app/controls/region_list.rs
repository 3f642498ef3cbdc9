//! The regions, as a list in which they are named, counted and removed.

use egui::{Color32, ComboBox, Id, Role, ScrollArea, Sense, Stroke, Ui, WidgetInfo, vec2};

use super::field;
use crate::app::stage::{Selected, colour_of};
use crate::app::widgets::{self, Icon};
use crate::mask::{MAX_INDIVIDUALS, Region, RegionKind};

const KINDS: [(RegionKind, &str, &str); 3] = [
    (RegionKind::Include, "Region", "Look only here, and measure it"),
    (RegionKind::Zone, "Zone", "Measure it, and go on looking outside it"),
    (RegionKind::Exclude, "Exclude", "Find nothing here"),
];
/// A plate of wells can have hundreds, so a longer list scrolls.
const MOST_IN_VIEW: usize = 6;
const ROW_HEIGHT: f32 = 22.0;

pub fn ui(ui: &mut Ui, regions: &mut Vec<Region>, selected: &mut Option<Selected>) {
    if regions.is_empty() {
        return widgets::hint(ui, "With no region, the whole picture is watched.");
    }
    let mut removed = None;
    let height = MOST_IN_VIEW as f32 * (ROW_HEIGHT + ui.spacing().item_spacing.y);
    let list =
        ScrollArea::vertical().id_salt("regions").max_height(height).min_scrolled_height(height);
    list.show_rows(ui, ROW_HEIGHT, regions.len(), |ui, range| {
        for index in range {
            if ui.push_id(index, |ui| row_ui(ui, regions, index, selected)).inner {
                removed = Some(index..index + 1);
            }
        }
    });
    if let Some(Selected::Region(index)) = *selected {
        regions.get_mut(index).into_iter().for_each(|region| individuals_ui(ui, region));
    }
    if regions.len() > MOST_IN_VIEW && ui.button(format!("Remove all {}", regions.len())).clicked()
    {
        removed = Some(0..regions.len());
    }
    if let Some(removed) = removed {
        regions.drain(removed);
        *selected = None;
    }
}

/// A shape's colour, which selects it. Returns whether it was clicked.
pub fn dot_ui(ui: &mut Ui, name: &str, colour: Color32, is_selected: bool) -> bool {
    let (rect, dot) = ui.allocate_exact_size(vec2(14.0, ROW_HEIGHT), Sense::click());
    dot.widget_info(|| WidgetInfo::labeled(Role::Button, true, format!("Reshape {name}")));
    let ring = Stroke::new(if is_selected { 2.0 } else { 0.0 }, ui.visuals().strong_text_color());
    ui.painter().circle(rect.center(), 5.0, colour, ring);
    dot.clicked()
}

/// Returns whether the region should go.
fn row_ui(
    ui: &mut Ui,
    regions: &mut [Region],
    index: usize,
    selected: &mut Option<Selected>,
) -> bool {
    let (id, region, own) =
        (Id::unique(("region", index)), regions[index].clone(), Selected::Region(index));
    let row = ui.horizontal(|ui| {
        let is_picked = dot_ui(ui, &region.name, colour_of(region.kind), *selected == Some(own));
        let rename = |name: &str| {
            let renamed = Region { name: name.into(), ..region.clone() };
            if regions.iter().any(|other| other.name == name) {
                return Err("another region has this name".into());
            }
            renamed.check().map(|()| regions[index] = renamed)
        };
        let name = field::text_ui(ui, id, &region.name, "", ui.available_width() - 126.0, rename);
        if name.accessible_name("Name of the region").gained_focus() || is_picked {
            *selected = Some(own);
        }
        kind_ui(ui, &mut regions[index]);
        widgets::icon_clicked(ui, Icon::Close, &format!("Remove {}", region.name))
    });
    field::refusal_ui(ui, id);
    row.inner
}

fn kind_ui(ui: &mut Ui, region: &mut Region) {
    let name = KINDS.iter().find(|it| it.0 == region.kind).map_or("", |it| it.1);
    let combo = ComboBox::from_id_salt("kind").width(86.0).selected_text(name).show_ui(ui, |ui| {
        for (kind, name, help) in KINDS {
            ui.selectable_value(&mut region.kind, kind, name).on_hover_text(help);
        }
    });
    combo.response.accessible_name(format!("Kind of {}", region.name));
    region.individuals.take_if(|_| region.kind == RegionKind::Exclude);
}

fn individuals_ui(ui: &mut Ui, region: &mut Region) {
    if region.kind == RegionKind::Exclude {
        return;
    }
    let (name, mut count) = (format!("In {}", region.name), region.individuals.unwrap_or(0) as f64);
    let help = "How many individuals stay in this region throughout, if that is known";
    let is_reset = field::row_ui(ui, &name, help, count > 0.0, |ui, width| {
        field::slider_ui(ui, width, field::count_slider(&mut count, 20.0, ""));
    });
    let count = (count.round() as usize).min(MAX_INDIVIDUALS);
    region.individuals = (count > 0 && !is_reset).then_some(count);
}
