//! Identities and trails over a picture.

use std::sync::Arc;

use egui::{Align2, Color32, Painter, Pos2, Rect, Shape, Stroke, StrokeKind};

use super::drawing::tag;
use super::projection::Projection;
use crate::app::widgets::chart::colour;
use crate::objects::{TrackFrame, TrackPoint};
use crate::subtract::export::track_colour;

/// A trail shows this much of the past, in a number of frames between the two below.
const TRAIL_S: f64 = 2.0;
const TRAIL_FRAMES: std::ops::RangeInclusive<usize> = 25..=120;
/// The selected track's trail is longer.
const SELECTED_FRAMES: usize = 3000;
/// More tracks than this only hide the picture, and get a dot each.
const MOST_IN_FULL: usize = 200;

/// Lighter than in the exported paths, which lie on a grey scene.
pub fn ink_of(track: usize) -> Color32 {
    colour(track_colour(track)).lerp_to_gamma(Color32::WHITE, 0.25)
}

fn box_of(point: &TrackPoint, projection: Projection) -> Rect {
    let corners = [[point.left, point.top], [point.left + point.width, point.top + point.height]];
    let [min, max] = corners.map(|corner| projection.in_frame().screen(corner));
    Rect::from_min_max(min, max).expand(1.5)
}

/// Of the tracks whose boxes are under the pointer, that with the nearest centre.
pub fn track_at(frame: &TrackFrame, projection: Projection, pointer: Pos2) -> Option<usize> {
    let under =
        frame.points.iter().filter(|it| box_of(it, projection).expand(4.0).contains(pointer));
    let distance = |it: &TrackPoint| projection.in_frame().screen([it.x, it.y]).distance(pointer);
    under.min_by(|a, b| distance(a).total_cmp(&distance(b))).map(|point| point.track)
}

/// A track's places, newest first.
fn trail(frames: &[Arc<TrackFrame>], track: usize, projection: Projection) -> Vec<Pos2> {
    let place = |frame: &Arc<TrackFrame>| {
        let at = frame.points.binary_search_by_key(&track, |point| point.track).ok()?;
        Some(projection.screen(frame.points[at].scene))
    };
    let mut places = Vec::from_iter(frames.iter().rev().map_while(place));
    // Sharp little turns would be drawn as spikes.
    places.dedup_by(|place, kept| place.distance(*kept) < 2.5);
    places
}

/// `frames` end with the latest that is tracked. Boxes are drawn only if that one `is_shown`.
pub fn paint(
    painter: &Painter,
    projection: Projection,
    frames: &[Arc<TrackFrame>],
    is_shown: bool,
    selected: Option<usize>,
) {
    let Some(now) = frames.last() else { return };
    let past = frames.iter().rev().take(*TRAIL_FRAMES.end());
    let recent = past.take_while(|it| now.moment.time_s - it.moment.time_s <= TRAIL_S).count();
    let latest = |count: usize| &frames[frames.len().saturating_sub(count)..];
    let is_in_full =
        |it: &&TrackPoint| selected == Some(it.track) || now.points.len() <= MOST_IN_FULL;
    for point in now.points.iter().filter(is_in_full) {
        let is_selected = selected == Some(point.track);
        let count = if is_selected { SELECTED_FRAMES } else { recent.max(*TRAIL_FRAMES.start()) };
        let places = trail(latest(count), point.track, projection);
        let strokes = [(3.5, Color32::from_black_alpha(110)), (2.0, ink_of(point.track))];
        painter.extend(strokes.map(|stroke| Shape::line(places.clone(), stroke)));
        if is_shown {
            paint_box(painter, box_of(point, projection), point, is_selected);
        }
    }
    // Numbers come last, so that no trail crosses one out.
    for point in &now.points {
        let (ink, centre) = (ink_of(point.track), projection.in_frame().screen([point.x, point.y]));
        painter.circle(centre, 2.5, ink, (1.0, Color32::BLACK));
        if is_in_full(&point) {
            let at = if is_shown { box_of(point, projection).left_top() } else { centre };
            tag(painter, at, Align2::LEFT_BOTTOM, &point.track.to_string(), ink, f32::INFINITY);
        }
    }
}

/// Dashed where the track is filled in, and not seen.
fn paint_box(painter: &Painter, rect: Rect, point: &TrackPoint, is_selected: bool) {
    let stroke = Stroke::new(1.5, ink_of(point.track));
    if is_selected {
        painter.rect_stroke(rect.expand(2.0), 2.0, (2.0, Color32::WHITE), StrokeKind::Outside);
    }
    if point.seen {
        painter.rect_stroke(rect, 0.0, stroke, StrokeKind::Middle);
    } else {
        let corners = [rect.min, rect.right_top(), rect.max, rect.left_bottom(), rect.min];
        painter.extend(Shape::dashed_line(&corners, stroke, 4.0, 3.0));
    }
}
