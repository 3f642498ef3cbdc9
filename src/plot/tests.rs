use super::scale::Scale;
use super::*;

fn ticks(kind: AxisKind, values: &[f64]) -> Vec<String> {
    Scale::fit(&kind, values, 6).ticks.into_iter().map(|tick| tick.1).collect()
}

#[test]
fn ticks_are_round_numbers() {
    assert_eq!(ticks(AxisKind::Linear, &[-0.1, 0.35]), ["−0.1", "0", "0.1", "0.2", "0.3"]);
    assert_eq!(ticks(AxisKind::Linear, &[1.0, 3.0]), ["1", "2", "3"]);
    assert_eq!(ticks(AxisKind::Log, &[0.0, 0.1, 100.0]), ["0.1", "1", "10", "100"]);
    assert_eq!(ticks(AxisKind::Log, &[1e-6, 1e-3]), ["1e−6", "1e−5", "1e−4", "1e−3"]);
}

#[test]
fn a_users_text_stays_text_in_svg() {
    let chart = Chart::new("<script>\u{1}&", Axis::linear("x"), Axis::linear("y"));
    let svg = String::from_utf8(chart.render(ImageFormat::Svg).unwrap()).unwrap();
    assert!(svg.starts_with("<svg width=\"800\" height=\"520\""));
    assert!(svg.contains("&lt;script&gt; &amp;"));
}

#[test]
fn every_style_is_drawn_and_unshowable_values_are_left_out() {
    let points = |y: f64| vec![[0.0, y], [1.0, 0.0], [2.0, 30.0 * y], [3.0, f64::NAN]];
    let chart = Chart::new("Time against α", Axis::linear("Outlier share α"), Axis::log("Seconds"))
        .with_series([
            Series::new(Style::Bars, "bars", points(0.1)),
            Series::new(Style::Line, "line", points(1.0)).with_error_bars(vec![[0.5, 2.0]]),
            Series::new(Style::Points, "points", points(9.0)).with_colour([1, 2, 3]),
        ])
        .with_rule(Rule::Horizontal(1e-2, "target".into()));
    let png = chart.render(ImageFormat::Png).unwrap();
    let picture = image::load_from_memory(&png).unwrap().into_rgb8();
    assert_eq!(picture.dimensions(), (1600, 1040));
    for colour in [PALETTE[0], PALETTE[1]] {
        assert!(picture.pixels().filter(|pixel| pixel.0 == colour).count() > 1000);
    }
    let svg = String::from_utf8(chart.render(ImageFormat::Svg).unwrap()).unwrap();
    assert_eq!(svg.matches("#010203").count(), 3, "two points and the legend's");
}
