//! The timeline: a ruler, the plot of activity, the marks and the playhead.

mod canvas;

use std::ops::Range;

use egui::{CursorIcon, PointerButton, Pos2, Response, Sense, Ui, WidgetInfo, vec2};

use super::outlier_map::OUTLYING;
use crate::app::session::{Activity, CURRENT_COLOUR, Findings, Session, frame_at};
use crate::app::widgets::{counted, key_ui};
use crate::media::Timeline;
use crate::subtract::settings::{Position, clock};
use canvas::{Canvas, MARKED, MOVING};

const RULER_HEIGHT: f32 = 17.0;
/// How far from a dragged playhead, in points on screen, the frame that is shown may lie.
const SCRUB_SLACK: f32 = 12.0;
/// How near the pointer must be to a mark to drag it, in points.
const MARK_REACH: f32 = 6.0;
/// Zooming in stops at about this many frames.
const FEWEST_FRAMES: f64 = 12.0;

#[derive(Default)]
pub struct TimelineView {
    /// The times in view, if not all are.
    zoomed_s: Option<Range<f64>>,
    /// The in (0) or out (1) mark, while it is dragged.
    held_mark: Option<usize>,
    /// The playhead when it was last drawn.
    seen_index: usize,
    /// With the revision and the scale that they were gathered for.
    columns: (Vec<Column>, Option<(u64, Scale)>),
}

/// Where times lie on screen.
#[derive(Clone, PartialEq)]
struct Scale {
    across: egui::Rangef,
    times_s: Range<f64>,
}

impl Scale {
    fn length_s(&self) -> f64 {
        self.times_s.end - self.times_s.start
    }

    fn x(&self, time_s: f64) -> f32 {
        egui::lerp(self.across, ((time_s - self.times_s.start) / self.length_s()) as f32)
    }

    fn time_s(&self, x: f32) -> f64 {
        self.times_s.start + f64::from((x - self.across.min) / self.across.span()) * self.length_s()
    }
}

/// The frames under one point of the strip's width.
#[derive(Clone, Copy, Default)]
struct Column {
    /// The highest share of foreground, if any frame is scanned.
    peak: Option<f32>,
    is_current: bool,
    is_outlying: bool,
    /// No background explains a frame.
    is_marked: bool,
    camera_moves: bool,
}

fn gather(activity: &Activity, timeline: &Timeline, scale: &Scale) -> Vec<Column> {
    let frame = |point: usize| frame_at(timeline, scale.time_s(scale.across.min + point as f32));
    let column = |point: usize| {
        let (first, next) = (frame(point), frame(point + 1));
        let last =
            if point + 1 == scale.across.span() as usize { next } else { next.saturating_sub(1) };
        let scanned = (first..=last.max(first)).filter_map(|index| activity.at(index));
        scanned.fold(Column::default(), |column, (figures, is_current)| Column {
            peak: Some(column.peak.unwrap_or(0.0).max(figures.fraction)),
            is_current: column.is_current || is_current,
            is_outlying: column.is_outlying || (is_current && figures.is_outlying()),
            is_marked: column.is_marked || (is_current && figures.status.marked),
            camera_moves: column.camera_moves || (is_current && figures.camera_moves),
        })
    };
    (0..scale.across.span() as usize).map(column).collect()
}

/// All that the strip shows of a frame, in words.
fn about(index: usize, timeline: &Timeline, activity: &Activity, findings: &Findings) -> String {
    let mut lines = vec![format!("Frame {}, {}", index + 1, clock(timeline.time_s(index)))];
    let Some(figures) = activity.current(index) else { return lines.concat() };
    let objects = counted(figures.objects as usize, "object");
    lines.push(format!("{objects}, {:.2}% of the picture", 100.0 * figures.fraction));
    let spans = findings.states.spans();
    let span = spans.iter().find(|span| spans.len() > 1 && span.frames.contains(&index));
    lines.extend(span.map(|span| format!("State {} of the scene", span.state)));
    let remarks = [
        (figures.status.marked, "Marked: no background explains it"),
        (figures.camera_moves, "The camera moves"),
        (findings.states.bumps().iter().any(|it| it.index == index), "The camera was bumped"),
        (figures.is_outlying(), "An outlying frame"),
    ];
    lines.extend(remarks.iter().filter(|it| it.0).map(|it| it.1.into()));
    lines.join("\n")
}

impl TimelineView {
    /// What the plot shows.
    pub fn legend_ui(&self, ui: &mut Ui) {
        let columns = &self.columns.0;
        let any = |test: fn(&Column) -> bool| columns.iter().any(test);
        for (is_there, colour, name) in [
            (any(|it| it.is_marked), MARKED, "Marked frames"),
            (any(|it| it.camera_moves), MOVING, "Camera moves"),
            (any(|it| it.is_outlying), OUTLYING, "Outlying frames"),
        ] {
            if is_there && ui.available_width() > 130.0 {
                key_ui(ui, colour, name);
                ui.add_space(6.0);
            }
        }
        let text = format!("Foreground, up to {:.2}%", 100.0 * highest(columns));
        if columns.iter().any(|column| column.peak.is_some()) && ui.available_width() > 190.0 {
            key_ui(ui, CURRENT_COLOUR, &text);
        }
    }

    pub fn ui(&mut self, ui: &mut Ui, session: &mut Session) {
        let height = if ui.ctx().content_rect().height() < 720.0 { 50.0 } else { 68.0 };
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::click_and_drag());
        ui.add_space(8.0);
        let painter = ui.painter_at(rect.expand2(vec2(7.0, 4.0)));
        let plot = rect.with_min_y(rect.top() + RULER_HEIGHT);
        painter.rect_filled(plot, 3.0, ui.visuals().extreme_bg_color);
        let Some(timeline) = session.timeline().cloned() else { return };
        let number = (session.transport.index() + 1) as f64;
        response.widget_info(|| WidgetInfo::slider(true, number, "Timeline"));

        let scale = self.move_view(&response, &timeline, session.transport.index());
        if let Some(pointer) = response.interact_pointer_pos().or(response.hover_pos()) {
            self.scrub(&response, pointer, &scale, session);
        }
        let key = Some((session.activity.revision, scale.clone()));
        if self.columns.1 != key {
            self.columns = (gather(&session.activity, &timeline, &scale), key);
        }
        let canvas = Canvas { painter: &painter, visuals: ui.visuals(), plot, scale: &scale };
        canvas.ruler();
        canvas.activity(&self.columns.0);
        let findings = session.findings().cloned().unwrap_or_default();
        canvas.states(&timeline, &findings.states);
        canvas.flags(&self.columns.0);
        canvas.findings(&timeline, &findings);
        canvas.marks(&timeline, &session.marked());
        canvas.playhead(&timeline, session.transport.index());

        if let Some(pointer) = response.hover_pos().filter(|_| !response.dragged()) {
            painter.vline(pointer.x, plot.y_range(), (1.0, ui.visuals().weak_text_color()));
            let index = frame_at(&timeline, scale.time_s(pointer.x));
            response.on_hover_text_at_pointer(about(
                index,
                &timeline,
                &session.activity,
                &findings,
            ));
        }
    }

    /// Zooms and pans, and keeps a playhead that moves in view.
    fn move_view(&mut self, response: &Response, timeline: &Timeline, index: usize) -> Scale {
        let (across, whole_s) = (response.rect.x_range(), timeline.duration_s());
        let before = Scale { across, times_s: self.zoomed_s.clone().unwrap_or(0.0..whole_s) };
        let (mut start_s, mut length_s) = (before.times_s.start, before.length_s());
        if let Some(pointer) = response.hover_pos() {
            let (scroll, pinch) =
                response.ctx.input(|it| (it.smooth_scroll_delta(), it.zoom_delta()));
            let is_panned = response.dragged() && !response.dragged_by(PointerButton::Primary);
            let shift = scroll.x + if is_panned { response.drag_delta().x } else { 0.0 };
            let least_s = FEWEST_FRAMES * whole_s / timeline.len() as f64;
            length_s =
                (length_s / f64::from(pinch * (scroll.y / 200.0).exp())).max(least_s).min(whole_s);
            if length_s != before.length_s() || shift != 0.0 {
                let share = f64::from((pointer.x + shift - across.min) / across.span());
                start_s = before.time_s(pointer.x) - share * length_s;
            }
        }
        let time_s = timeline.time_s(index);
        let has_moved = std::mem::replace(&mut self.seen_index, index) != index;
        if has_moved && !response.dragged() && !(start_s..start_s + length_s).contains(&time_s) {
            start_s = time_s - 0.1 * length_s;
        }
        length_s = length_s.min(whole_s);
        start_s = start_s.clamp(0.0, whole_s - length_s);
        self.zoomed_s = (length_s < whole_s).then_some(start_s..start_s + length_s);
        Scale { across, times_s: start_s..start_s + length_s }
    }

    fn scrub(&mut self, response: &Response, pointer: Pos2, scale: &Scale, session: &mut Session) {
        let Some(timeline) = &session.timeline().cloned() else { return };
        let (marked, settings) = (session.marked(), &mut session.history.settings);
        let (is_pressed, is_down) =
            response.ctx.input(|it| (it.pointer.primary_pressed(), it.pointer.primary_down()));
        let ends = [(settings.start, marked.start), (settings.end, marked.end)];
        let near_mark = ends.iter().position(|(mark, index)| {
            mark.is_some() && (scale.x(timeline.time_s(*index)) - pointer.x).abs() < MARK_REACH
        });
        let near_mark = near_mark.filter(|_| pointer.y > response.rect.top() + RULER_HEIGHT);
        if is_pressed || !is_down {
            self.held_mark = near_mark;
        }
        if self.held_mark.is_some() {
            response.ctx.set_cursor_icon(CursorIcon::ResizeHorizontal);
        }
        if !(response.clicked() || (is_down && response.is_pointer_button_down_on())) {
            return;
        }
        let mut index = frame_at(timeline, scale.time_s(scale.across.clamp(pointer.x)));
        match self.held_mark.filter(|_| response.dragged()) {
            Some(0) => {
                index = index.min(marked.end - 1);
                settings.start = Some(Position::Frame(index + 1));
            }
            Some(_) => {
                index = index.max(marked.start);
                settings.end = Some(Position::Frame(index + 1));
            }
            None => {}
        }
        if response.dragged() || !marked.contains(&index) {
            session.transport.pause();
        }
        if index != session.transport.index() {
            let aside = frame_at(timeline, scale.time_s(pointer.x - SCRUB_SLACK));
            let is_rough = response.dragged() && self.held_mark.is_none();
            session.transport.scrub(index, if is_rough { index.saturating_sub(aside) } else { 0 });
            response.ctx.request_repaint();
        }
    }
}

fn highest(columns: &[Column]) -> f32 {
    columns.iter().filter_map(|column| column.peak).fold(0.0, f32::max)
}
