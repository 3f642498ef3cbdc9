//! Pictures on standard output, as YUV4MPEG2.

use std::io::{self, IsTerminal, Write};

use image::{ColorType, DynamicImage};

use super::spec::SinkSpec;

pub struct Y4m {
    /// Taken when it is written, with the first picture.
    header: Option<String>,
}

impl Y4m {
    /// An error is the reason why the stream cannot be written, and the remedy.
    pub fn start(spec: &SinkSpec) -> Result<Self, &'static str> {
        let samples = match spec.color {
            _ if io::stdout().is_terminal() => {
                return Err("standard output is a terminal; pipe it to a program, or give a name");
            }
            ColorType::L8 => "mono",
            ColorType::Rgb8 => "444",
            _ => {
                return Err("standard output takes only 8-bit pictures with no alpha; give a name");
            }
        };
        let (width, height) = (spec.width, spec.height);
        let (rate, aspect) = (ratio(spec.fps), ratio(spec.pixel_aspect));
        let header = format!(
            "YUV4MPEG2 W{width} H{height} F{rate} Ip A{aspect} C{samples} XCOLORRANGE=FULL"
        );
        Ok(Self { header: Some(header) })
    }

    /// Goes on with a stream that has its header.
    pub fn resume(&mut self) {
        self.header = None;
    }

    /// The reader gets the whole picture at once.
    pub fn push(&mut self, planes: &[u8]) -> io::Result<()> {
        let mut out = io::stdout().lock();
        self.header.take().map_or(Ok(()), |header| writeln!(out, "{header}"))?;
        out.write_all(b"FRAME\n").and_then(|()| out.write_all(planes)).and_then(|()| out.flush())
    }
}

/// Grey as it is, and RGB as the Y, Cb and Cr planes of BT.601, which readers assume.
pub fn planes(picture: &DynamicImage) -> Vec<u8> {
    const WEIGHTS: [[f32; 4]; 3] = [
        [0.299, 0.587, 0.114, 0.0],
        [-0.1687, -0.3313, 0.5, 128.0],
        [0.5, -0.4187, -0.0813, 128.0],
    ];
    let Some(rgb) = picture.as_rgb8() else { return picture.as_bytes().to_vec() };
    let plane = |[red, green, blue, offset]: [f32; 4]| {
        let pixels = rgb.pixels().map(|pixel| pixel.0.map(f32::from));
        pixels.map(move |[r, g, b]| (red * r + green * g + blue * b + offset + 0.5) as u8)
    };
    WEIGHTS.into_iter().flat_map(plane).collect()
}

/// `30000:1001`, say: the first convergent of the value's continued fraction that is close.
fn ratio(value: f64) -> String {
    let (mut before, mut latest, mut rest) = ([1.0, 0.0], [value.floor(), 1.0], value.fract());
    while (latest[0] / latest[1] / value - 1.0).abs() > 1e-8 && rest > 0.0 {
        let term = rest.recip();
        (before, latest) = (latest, [0, 1].map(|at| term.floor() * latest[at] + before[at]));
        rest = term.fract();
    }
    format!("{}:{}", latest[0], latest[1])
}

#[cfg(test)]
mod tests {
    #[test]
    fn usual_rates_are_written_exactly() {
        let rates = [25.0, 30_000.0 / 1001.0, 12.5, 1.0 / 600.0].map(super::ratio);
        assert_eq!(rates, ["25:1", "30000:1001", "25:2", "1:600"]);
    }
}
