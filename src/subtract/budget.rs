//! What a fit takes of the memory budget.

use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System};

use super::plan::Plan;
use super::settings::{FitSettings, SampleSize, Settings, size_text};
use super::{Clip, Error};
use crate::background::{FrameSample, largest_rank};
use crate::image::Format;
use crate::media::{DEFAULT_FPS, Timeline};
use crate::progress::Monitor;
use crate::rpca::Solver;

/// The decoder's frames, and those on their way to the outputs.
const FRAMES_IN_FLIGHT: usize = 8;
/// In frames. A sample is shrunk no further for a dense solver, or for large frames: the fit is
/// refused instead, as a smaller one cannot tell objects from the background.
const SMALLEST_DENSE_SAMPLE: usize = 4;
const SMALLEST_DEFAULT_SAMPLE: usize = 8;

/// The machine's bytes of memory, or the limit of this process's control group.
fn machine_bytes() -> Option<u64> {
    let (mut system, pid) = (System::new().ok()?, sysinfo::get_current_pid().ok()?);
    system.refresh_memory();
    let (own, nothing) = (ProcessesToUpdate::Some(&[pid]), ProcessRefreshKind::nothing());
    system.refresh_processes_specifics(own, false, nothing);
    let limits = system.process(pid).and_then(|process| process.cgroup_limits());
    Some(limits.map_or(system.total_memory(), |it| it.total_memory)).filter(|&bytes| bytes > 0)
}

/// Refuses a budget that the machine cannot give. The default passes on any machine, as most jobs
/// take a small part of it.
pub fn check_against_machine(budget: u64) -> Result<(), Error> {
    match (budget > Settings::default().memory).then(machine_bytes).flatten() {
        Some(machine) if budget > machine => Err(Error::MemoryAboveMachine { budget, machine }),
        _ => Ok(()),
    }
}

fn bytes_needed(plan: &Plan, format: &Format, settings: &FitSettings) -> u64 {
    let (own, context) = (plan.sample, plan.most_context());
    let rank = settings.rank.unwrap_or(largest_rank(format)).min(own);
    // One model is in use while the next is made.
    let kept = if plan.segments > 1 { (2 * rank + 1) * format.samples() } else { 0 };
    let fitting =
        FrameSample::fitting_bytes(format, own, context, rank, settings.solver, settings.plain);
    fitting + (kept + FRAMES_IN_FLIGHT * format.bytes()) as u64
}

/// Whether the sample, and so the result, depends on the budget.
pub fn shrinks_to_fit(settings: &FitSettings) -> bool {
    !matches!(settings.solver, Solver::Lrpca) && settings.sample == SampleSize::Auto
}

/// Gives large frames the largest sample that fits the default budget, if one does. The budget in
/// force is not used, so that it never changes a mask.
fn shrink_default_sample(plan: &mut Plan, format: &Format) {
    let (Settings { fit, memory, .. }, wanted) = (Settings::default(), plan.sample);
    let fits = |&sample: &usize| {
        plan.sample = sample;
        bytes_needed(plan, format, &fit) <= memory
    };
    let largest = (SMALLEST_DEFAULT_SAMPLE..=wanted).rev().find(fits);
    plan.sample = largest.unwrap_or(wanted);
}

/// The size of the default sample, in one fit of so many frames.
pub fn default_sample(frames: usize, format: &Format) -> usize {
    let timeline = Timeline::even(frames, DEFAULT_FPS).into();
    let mut plan = Plan::new(timeline, format, &Settings::default().fit, Some(0..frames));
    shrink_default_sample(&mut plan, format);
    plan.sample
}

/// The bytes that fitting leaves free, or the refusal. Solvers that make dense copies of the
/// matrix get a smaller sample instead, unless its size was given.
pub fn reserve(
    plan: &mut Plan,
    clip: &Clip,
    settings: &FitSettings,
    budget: u64,
    monitor: &dyn Monitor,
) -> Result<u64, Error> {
    if settings.sample == SampleSize::Auto {
        shrink_default_sample(plan, clip.format());
    }
    let (format, wanted) = (clip.format(), plan.sample);
    let needed_in_full = bytes_needed(plan, format, settings);
    let mut needed = needed_in_full;
    while needed > budget && shrinks_to_fit(settings) && plan.sample > SMALLEST_DENSE_SAMPLE {
        (plan.sample, plan.thinned_from) = (plan.sample - 1, Some(wanted));
        needed = bytes_needed(plan, format, settings);
    }
    let (path, frames) = (clip.source().path().into(), plan.sample);
    if needed > budget {
        return Err(Error::Memory { path, frames, needed, budget });
    }
    if frames < wanted {
        let (solver, enough) = (settings.solver.label(), size_text(needed_in_full));
        monitor.warning(&format!(
            "{solver} is fitted on {frames} frames, not {wanted}, to stay within the memory budget; \
             for all of them, raise the setting `memory` to {enough}"
        ));
    }
    Ok(budget - needed)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::background::default_sample_size;
    use crate::image::Pixels;
    use crate::media::{Source, SuppliedFrames};
    use crate::progress::Silent;

    #[test]
    fn large_frames_in_memory_get_the_sample_that_subtract_gives_them() {
        let (size, settings) = ((7000, 3500), Settings::default());
        let read = move |_| Ok(Pixels::Grey8(vec![0; size.0 * size.1]));
        let frames = SuppliedFrames {
            count: 50,
            size,
            read: std::sync::Arc::new(std::sync::Mutex::new(read)),
        };
        let clip = Clip::open_with(|it| Source::supplied(&frames, it), &settings, false).unwrap();
        let timeline = clip.source().timeline(&Silent).unwrap();
        let mut plan = Plan::new(timeline, clip.format(), &settings.fit, None);
        reserve(&mut plan, &clip, &settings.fit, settings.memory, &Silent).unwrap();
        assert!(plan.sample < default_sample_size(clip.format()));
        assert_eq!(default_sample(50, clip.format()), plan.sample);
    }

    #[test]
    fn a_budget_is_refused_from_one_byte_above_the_machines_memory() {
        let most = machine_bytes().unwrap().max(Settings::default().memory);
        assert!(check_against_machine(most).is_ok());
        assert!(matches!(check_against_machine(most + 1), Err(Error::MemoryAboveMachine { .. })));
    }
}
