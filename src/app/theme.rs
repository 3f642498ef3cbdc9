//! Colours, type sizes and spacing.

use egui::style::HandleShape;
use egui::{
    Color32, Context, CornerRadius, FontId, Stroke, TextStyle, ThemePreference, Visuals, vec2,
};

use super::preferences::Theme;

pub const ACCENT: Color32 = Color32::from_rgb(47, 127, 214);
/// These are drawn on pictures, so they are the same in both themes.
pub const INCLUDED: Color32 = Color32::from_rgb(64, 220, 140);
pub const ZONE: Color32 = Color32::from_rgb(200, 160, 255);
pub const LINE: Color32 = Color32::from_rgb(90, 225, 255);
pub const RECORDING: Color32 = Color32::from_rgb(214, 52, 52);
pub const EXCLUDED: Color32 = Color32::from_rgb(255, 176, 48);
pub const CAVEAT: Color32 = Color32::from_rgb(242, 181, 68);
pub const OBJECT_BOX: Color32 = Color32::from_rgb(255, 224, 96);

/// The ground on which the pictures lie.
pub fn surround(visuals: &Visuals) -> Color32 {
    if visuals.dark_mode { rgb(0x0b0c0e) } else { rgb(0xd5d8dd) }
}

const fn rgb(hex: u32) -> Color32 {
    Color32::from_rgb((hex >> 16) as u8, (hex >> 8) as u8, hex as u8)
}

pub fn choose(ctx: &Context, theme: Theme) {
    ctx.set_theme(match theme {
        Theme::Dark => ThemePreference::Dark,
        Theme::Light => ThemePreference::Light,
        Theme::System => ThemePreference::System,
    });
}

pub fn install(ctx: &Context) {
    ctx.set_visuals_of(egui::Theme::Dark, visuals(Visuals::dark()));
    ctx.set_visuals_of(egui::Theme::Light, visuals(Visuals::light()));
    ctx.all_styles_mut(|style| {
        style.text_styles.extend([
            (TextStyle::Small, FontId::proportional(11.0)),
            (TextStyle::Body, FontId::proportional(13.0)),
            (TextStyle::Button, FontId::proportional(13.0)),
            (TextStyle::Heading, FontId::proportional(19.0)),
            (TextStyle::Monospace, FontId::monospace(12.0)),
        ]);
        style.spacing.item_spacing = vec2(6.0, 5.0);
        style.spacing.button_padding = vec2(8.0, 3.0);
        style.spacing.interact_size.y = 22.0;
        style.spacing.slider_rail_height = 4.0;
        style.spacing.tooltip_width = 340.0;
        style.spacing.indent = 16.0;
        style.interaction.selectable_labels = false;
    });
}

fn visuals(mut visuals: Visuals) -> Visuals {
    let is_dark = visuals.dark_mode;
    let pick = |dark: u32, light: u32| rgb(if is_dark { dark } else { light });
    let (text, strong) = (pick(0xd2d6dc, 0x1c2026), pick(0xffffff, 0x000000));
    let line = Stroke::new(1.0, pick(0x2a2d33, 0xd0d3d9));
    visuals.panel_fill = pick(0x17191d, 0xf5f6f8);
    visuals.window_fill = pick(0x1f2227, 0xffffff);
    visuals.faint_bg_color = pick(0x1f2227, 0xeceef1);
    visuals.extreme_bg_color = pick(0x0e0f12, 0xe6e8ec);
    visuals.weak_text_color = Some(pick(0x9299a3, 0x565d68));
    visuals.warn_fg_color = pick(0xf2b544, 0x965a00);
    visuals.error_fg_color = pick(0xff7b72, 0xbe2318);
    visuals.hyperlink_color = pick(0x6db1f7, 0x1762b5);
    visuals.selection.bg_fill = pick(0x2468b5, 0xa9cdf5);
    visuals.selection.stroke = Stroke::new(1.0, pick(0xffffff, 0x062a52));
    visuals.window_stroke = Stroke::new(1.0, pick(0x383c44, 0xc4c8cf));
    visuals.window_corner_radius = CornerRadius::same(8);
    visuals.slider_trailing_fill = true;
    visuals.handle_shape = HandleShape::Rect { aspect_ratio: 0.55 };
    visuals.indent_has_left_vline = false;

    let widgets = &mut visuals.widgets;
    for (state, fill, ink) in [
        (&mut widgets.noninteractive, visuals.panel_fill, text),
        (&mut widgets.inactive, pick(0x2c3037, 0xdde0e5), text),
        (&mut widgets.hovered, pick(0x3a3f48, 0xcfd3da), strong),
        (&mut widgets.active, pick(0x474d58, 0xc0c5ce), strong),
        (&mut widgets.open, pick(0x3a3f48, 0xcfd3da), strong),
    ] {
        (state.bg_fill, state.weak_bg_fill, state.fg_stroke.color) = (fill, fill, ink);
        (state.corner_radius, state.expansion) = (CornerRadius::same(4), 0.0);
    }
    widgets.noninteractive.bg_stroke = line;
    widgets.hovered.bg_stroke = Stroke::new(1.0, pick(0x4b515c, 0xaab0ba));
    widgets.active.bg_stroke = Stroke::new(1.0, ACCENT);
    visuals
}
