//! Icons, drawn as shapes so that they are sharp at any scale and need no font.

use egui::{Color32, Painter, Pos2, Response, Role, Sense, Shape, Stroke, Ui, WidgetInfo, vec2};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Icon {
    Play,
    Pause,
    Step,
    StepBack,
    ToEnd,
    ToStart,
    NextEvent,
    PreviousEvent,
    MarkIn,
    MarkOut,
    Loop,
    Undo,
    Redo,
    Enlarge,
    Shrink,
    LeftPanel,
    RightPanel,
    Folder,
    Close,
    Tick,
    Warning,
    Drop,
    Region,
    Circle,
    Wells,
    Zone,
    Exclude,
    Line,
    Ruler,
    Swap,
    Trail,
}

/// Points lie within 7 of the centre.
enum Part {
    Line(&'static [(f32, f32)]),
    Solid(&'static [(f32, f32)]),
    /// A centre and a radius.
    Ring(f32, f32, f32),
}

use Part::{Line, Ring, Solid};

impl Icon {
    /// Its parts, and whether they are mirrored.
    #[rustfmt::skip]
    fn parts(self) -> (&'static [Part], bool) {
        let parts: &[Part] = match self {
            Self::Play => &[Solid(&[(-4., -6.), (6., 0.), (-4., 6.)])],
            Self::Pause => &[
                Solid(&[(-5., -5.5), (-1.5, -5.5), (-1.5, 5.5), (-5., 5.5)]),
                Solid(&[(1.5, -5.5), (5., -5.5), (5., 5.5), (1.5, 5.5)]),
            ],
            Self::Step | Self::StepBack => &[Line(&[(-2., -5.), (3., 0.), (-2., 5.)])],
            Self::ToEnd | Self::ToStart => &[Solid(&[(-5., -5.), (3., 0.), (-5., 5.)]), Line(&[(4.5, -5.), (4.5, 5.)])],
            Self::NextEvent | Self::PreviousEvent => &[
                Line(&[(-7., 5.), (-1., 5.), (2.5, -5.), (6., 5.), (7., 5.)]),
                Solid(&[(-7., -5.), (-2., -2.), (-7., 1.)]),
            ],
            Self::MarkIn | Self::MarkOut => &[Line(&[(2.5, -5.5), (-1.5, -5.5), (-1.5, 5.5), (2.5, 5.5)])],
            Self::Loop => &[
                Line(&[(-6., 1.), (-6., -2.), (-4.5, -3.5), (3., -3.5)]), Solid(&[(2., -6.5), (6.5, -3.5), (2., -0.5)]),
                Line(&[(6., -1.), (6., 2.), (4.5, 3.5), (-3., 3.5)]), Solid(&[(-2., 6.5), (-6.5, 3.5), (-2., 0.5)]),
            ],
            Self::Undo | Self::Redo => &[
                Line(&[(-5., -2.5), (1.5, -2.5), (4., -1.5), (5.2, 1.), (4., 3.8), (1.5, 5.), (-2., 5.)]),
                Line(&[(-2., -5.5), (-5., -2.5), (-2., 0.5)]),
            ],
            Self::Enlarge => &[Line(&[(0.5, -4.5), (4.5, -4.5), (4.5, -0.5)]), Line(&[(-0.5, 4.5), (-4.5, 4.5), (-4.5, 0.5)])],
            Self::Shrink => &[Line(&[(1.5, -5.5), (1.5, -1.5), (5.5, -1.5)]), Line(&[(-1.5, 5.5), (-1.5, 1.5), (-5.5, 1.5)])],
            Self::LeftPanel | Self::RightPanel => &[
                Line(&[(-4., -5.), (6.5, -5.), (6.5, 5.), (-4., 5.)]),
                Solid(&[(-7., -5.6), (-2., -5.6), (-2., 5.6), (-7., 5.6)]),
            ],
            Self::Folder => &[Line(&[(0., 5.), (-6., 5.), (-6., -5.), (-2., -5.), (0., -3.), (6., -3.), (6., 5.), (0., 5.)])],
            Self::Close => &[Line(&[(-4., -4.), (4., 4.)]), Line(&[(4., -4.), (-4., 4.)])],
            Self::Tick => &[Line(&[(-5., 0.), (-1.5, 3.5), (5., -4.)])],
            Self::Warning => &[
                Line(&[(0., 6.), (-7., 6.), (0., -6.5), (7., 6.), (0., 6.)]),
                Line(&[(0., -2.), (0., 1.8)]), Line(&[(0., 3.), (0., 4.4)]),
            ],
            Self::Drop => &[
                Line(&[(-7., 2.), (-7., 6.), (7., 6.), (7., 2.)]),
                Line(&[(0., -7.), (0., 2.)]), Line(&[(-4., -2.), (0., 2.), (4., -2.)]),
            ],
            Self::Region => &[Line(&[(0., 5.6), (-6., 5.), (-5., -4.), (2., -6.), (6.5, -1.), (4., 6.), (0., 5.6)])],
            Self::Circle => &[Ring(0., 0., 5.6)],
            Self::Wells => &[Ring(-3.6, -3.6, 2.1), Ring(3.6, -3.6, 2.1), Ring(-3.6, 3.6, 2.1), Ring(3.6, 3.6, 2.1)],
            Self::Zone => &[
                Line(&[(0., 6.), (-6., 6.), (-6., -6.), (6., -6.), (6., 6.), (0., 6.)]),
                Solid(&[(-2.5, -2.5), (2.5, -2.5), (2.5, 2.5), (-2.5, 2.5)]),
            ],
            Self::Exclude => &[Line(&[(0., 6.), (-6., 6.), (-6., -6.), (6., -6.), (6., 6.), (0., 6.)]), Line(&[(-6., 6.), (6., -6.)])],
            Self::Line => &[Line(&[(-1., -7.), (-1., 7.)]), Line(&[(-7., 0.), (3., 0.)]), Solid(&[(2., -3.5), (7., 0.), (2., 3.5)])],
            Self::Ruler => &[
                Line(&[(0., 3.5), (-7., 3.5), (-7., -3.5), (7., -3.5), (7., 3.5), (0., 3.5)]),
                Line(&[(-3.5, -3.5), (-3.5, 0.)]), Line(&[(0., -3.5), (0., 1.)]), Line(&[(3.5, -3.5), (3.5, 0.)]),
            ],
            Self::Swap => &[
                Line(&[(-7., -4.), (-4., -4.), (1., 4.), (4., 4.)]), Solid(&[(3., 1.), (7., 4.), (3., 7.)]),
                Line(&[(-7., 4.), (-4., 4.), (1., -4.), (4., -4.)]), Solid(&[(3., -7.), (7., -4.), (3., -1.)]),
            ],
            Self::Trail => &[Line(&[(-7., 6.), (-5., 2.), (-1., 3.), (1.5, -0.5)]), Ring(3.5, -3., 2.8)],
        };
        let mirrored = [Self::StepBack, Self::ToStart, Self::PreviousEvent, Self::MarkOut, Self::Redo, Self::RightPanel];
        (parts, mirrored.contains(&self))
    }

    pub fn paint(self, painter: &Painter, centre: Pos2, scale: f32, ink: Color32) {
        let (parts, is_mirrored) = self.parts();
        let scales = vec2(if is_mirrored { -scale } else { scale }, scale);
        let place = |points: &[(f32, f32)]| -> Vec<Pos2> {
            points.iter().map(|&(x, y)| centre + vec2(x, y) * scales).collect()
        };
        let stroke = Stroke::new(1.4 * scale.sqrt(), ink);
        painter.extend(parts.iter().map(|part| match *part {
            Line(points) => Shape::line(place(points), stroke),
            Ring(x, y, radius) => Shape::circle_stroke(place(&[(x, y)])[0], radius * scale, stroke),
            Solid(points) => Shape::convex_polygon(place(points), ink, Stroke::NONE),
        }));
    }
}

/// `name` is for screen readers.
pub fn icon_button(ui: &mut Ui, icon: Icon, name: &str, is_on: bool) -> Response {
    let (rect, response) = ui.allocate_exact_size(vec2(24.0, 22.0), Sense::click());
    response.widget_info(|| match is_on {
        true => WidgetInfo::selected(Role::Button, ui.is_enabled(), true, name),
        false => WidgetInfo::labeled(Role::Button, ui.is_enabled(), name),
    });
    let visuals = ui.style().interact_selectable(&response, is_on);
    if is_on || response.hovered() || response.has_focus() {
        ui.painter().rect_filled(rect, visuals.corner_radius, visuals.weak_bg_fill);
    }
    icon.paint(ui.painter(), rect.center(), 1.0, visuals.fg_stroke.color);
    response
}

/// A button whose name is also its tooltip.
pub fn icon_clicked(ui: &mut Ui, icon: Icon, name: &str) -> bool {
    icon_button(ui, icon, name, false).on_hover_text(name).clicked()
}
