//! Divides the picture area among the panels.

use egui::{Rect, Vec2, vec2};

use crate::app::preferences::Arrangement;

/// The strip at the top of a panel that holds its name.
pub const HEADER: f32 = 24.0;
const GAP: f32 = 2.0;
/// Equal panels are easier to compare, so unequal ones must show this much more.
const UNEQUAL_HANDICAP: f32 = 1.3;

/// The largest size of that shape that fits.
pub fn fitted(room: Vec2, aspect: f32) -> Vec2 {
    let width = room.x.min(room.y * aspect).max(1.0);
    vec2(width, width / aspect)
}

/// The cells of the three panels, for pictures that are `aspect` times as wide as high.
pub fn cells(room: Rect, aspect: f32, arrangement: Arrangement) -> [Rect; 3] {
    let part = |x: [f32; 2], y: [f32; 2]| {
        let whole = room.expand(GAP / 2.0);
        Rect::from_min_max(whole.lerp_inside(vec2(x[0], y[0])), whole.lerp_inside(vec2(x[1], y[1])))
            .shrink(GAP / 2.0)
    };
    let (all, halves) = ([0.0, 1.0], [[0.0, 0.5], [0.5, 1.0]]);
    let thirds = [0.0, 1.0, 2.0].map(|index| [index / 3.0, (index + 1.0) / 3.0]);
    let (row, column) = (thirds.map(|x| part(x, all)), thirds.map(|y| part(all, y)));

    // The last panel is twice as large as the others, and lies below or beside them.
    let top = (room.height() + HEADER) / 3.0 / room.height();
    let below = [part(halves[0], [0.0, top]), part(halves[1], [0.0, top]), part(all, [top, 1.0])];
    let [left, right] = [thirds[0], [1.0 / 3.0, 1.0]];
    let beside = [part(left, halves[0]), part(left, halves[1]), part(right, all)];

    let area = |cell: &Rect| fitted(cell.size() - vec2(0.0, HEADER), aspect).x.powi(2);
    let choices =
        [(row, 1.0), (column, 1.0), (below, UNEQUAL_HANDICAP), (beside, UNEQUAL_HANDICAP)];
    let scored =
        choices.map(|(cells, handicap)| (cells, cells.iter().map(area).sum::<f32>() / handicap));
    match arrangement {
        Arrangement::Row => row,
        Arrangement::Column => column,
        Arrangement::Fill => {
            scored.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).map_or(row, |it| it.0)
        }
    }
}

/// The cells of two equal panels, side by side or one above the other.
pub fn pair(room: Rect, aspect: f32) -> [Rect; 2] {
    let whole = room.expand(GAP / 2.0);
    let halves = [whole.split_left_right_at_fraction(0.5), whole.split_top_bottom_at_fraction(0.5)];
    let width = |(cell, _): (Rect, Rect)| fitted(cell.size() - vec2(0.0, HEADER), aspect).x;
    let (first, second) = halves[usize::from(width(halves[1]) > width(halves[0]))];
    [first, second].map(|cell| cell.shrink(GAP / 2.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pictures_of_any_usual_shape_cover_over_half_of_the_stage() {
        for size in [vec2(720.0, 440.0), vec2(890.0, 700.0), vec2(1370.0, 880.0)] {
            for aspect in [9.0 / 16.0, 1.0, 4.0 / 3.0, 16.0 / 9.0, 4.0] {
                let room = Rect::from_min_size(egui::Pos2::ZERO, size);
                let cells = cells(room, aspect, Arrangement::Fill);
                let pictures = cells.map(|cell| fitted(cell.size() - vec2(0.0, HEADER), aspect));
                let covered = pictures.iter().map(|it| it.x * it.y).sum::<f32>() / room.area();
                assert!(covered > 0.5, "{covered} of {size} at {aspect}");
                assert!(cells.iter().all(|cell| room.expand(0.01).contains_rect(*cell)));
                assert!((0..3).all(|index| !cells[index].intersects(cells[(index + 1) % 3])));
            }
        }
    }
}
