//! A solution, made ready for drawing away from the interface's thread.

use std::sync::Arc;

use egui::{Context, Ui};

use super::heat_maps::HeatMaps;
use crate::app::widgets::{self, chart};
use crate::decompose::Solution;
use crate::plot::Chart;

/// The heat maps' share of the height under the verdict.
const MAPS_HEIGHT: f32 = 0.55;

pub struct Outcome {
    pub solution: Arc<Solution>,
    /// The main figures, in a line.
    pub status: String,
    maps: HeatMaps,
    /// Each after its extent.
    charts: [([[f64; 2]; 2], Chart); 2],
}

impl Outcome {
    pub fn new(solution: Solution, ctx: &Context) -> anyhow::Result<Self> {
        let shown = |(name, value)| match name {
            "rank" | "iterations" | "missing" => {
                Some(format!("{}: {value}", widgets::sentence(name)))
            }
            _ => None,
        };
        let status = Vec::from_iter(solution.summary().into_iter().filter_map(shown)).join("  ·  ");
        let charts = [solution.singular_value_chart(), solution.convergence_chart()];
        let charts = charts.map(|chart| (chart::extent(&chart), chart));
        Ok(Self {
            maps: HeatMaps::new(&solution, ctx)?,
            solution: Arc::new(solution),
            status,
            charts,
        })
    }

    pub fn ui(&self, ui: &mut Ui) {
        self.verdict_ui(ui);
        ui.separator();
        let height = MAPS_HEIGHT * ui.available_height();
        ui.scope(|ui| self.maps.ui(ui, height));
        ui.separator();
        ui.columns(2, |columns| {
            for (ui, (extent, chart)) in columns.iter_mut().zip(&self.charts) {
                ui.push_id(&chart.x.label, |ui| chart::ui(ui, chart, extent).value_tooltip(chart));
            }
        });
    }

    fn verdict_ui(&self, ui: &mut Ui) {
        let verdict = format!("Verdict: {}", self.solution.verdict_text().replacen(':', ";", 1));
        widgets::caption(ui, &verdict);
        if let Some(warning) = &self.solution.warning {
            ui.colored_label(ui.visuals().warn_fg_color, widgets::message(warning));
        }
    }
}
