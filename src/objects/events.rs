//! Events: stretches of frames with foreground.

use std::collections::VecDeque;

use super::tuning::ROUNDING_S;

/// A frame's index, from 0, and its time.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Moment {
    /// The frame's position in its recording, from 0.
    pub index: usize,
    /// Seconds since the first frame.
    pub time_s: f64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Event {
    /// The position of its region among those given to [`Events::push`].
    pub region: usize,
    /// The first and last frame with foreground, and the padding around them.
    pub first: Moment,
    pub last: Moment,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct EventSettings {
    /// A pause up to this long doesn't end an event.
    pub gap_s: f64,
    /// The least time from an event's first frame to its last, before padding.
    pub min_s: f64,
    /// Added to both ends. Events that then overlap become one.
    pub pad_s: f64,
}

impl Default for EventSettings {
    fn default() -> Self {
        Self { gap_s: 0.5, min_s: 0.0, pad_s: 0.0 }
    }
}

/// What has just become certain. A start has the event as far as it has come.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum EventChange {
    Started(Event),
    Ended(Event),
}

/// Finds the events of each region as they happen, and keeps none that has ended.
#[derive(Debug)]
pub struct Events {
    settings: EventSettings,
    /// The latest frame, and those before it that padding would add.
    recent: VecDeque<Moment>,
    regions: Vec<Watch>,
}

#[derive(Debug, Clone, Default)]
struct Watch {
    burst: Option<Burst>,
    /// The event that has started, and the time up to which its padding reaches.
    open: Option<(Event, f64)>,
}

/// Foreground with only short pauses, which may yet be too brief for an event.
#[derive(Debug, Clone, Copy)]
struct Burst {
    padded_start: Moment,
    start_s: f64,
    paused_at_s: Option<f64>,
}

impl Events {
    pub fn new(settings: EventSettings) -> Self {
        Self { settings, recent: VecDeque::new(), regions: Vec::new() }
    }

    /// Takes the next frame, and whether each region has foreground in it.
    pub fn push(
        &mut self,
        now: Moment,
        has_foreground: impl IntoIterator<Item = bool>,
    ) -> Vec<EventChange> {
        let EventSettings { gap_s, min_s, pad_s } = self.settings;
        let is_past =
            |old: &mut Moment| pad_s == 0.0 || now.time_s - old.time_s > pad_s + ROUNDING_S;
        while self.recent.pop_front_if(is_past).is_some() {}
        self.recent.push_back(now);
        let fresh = Burst { padded_start: self.recent[0], start_s: now.time_s, paused_at_s: None };

        let mut changes = Vec::new();
        for (region, is_active) in has_foreground.into_iter().enumerate() {
            self.regions.resize(self.regions.len().max(region + 1), Watch::default());
            let Watch { burst, open } = &mut self.regions[region];
            burst.take_if(|it| it.paused_at_s.is_some_and(|at| now.time_s - at > gap_s));
            let Burst { padded_start, start_s, paused_at_s } = burst.unwrap_or(fresh);
            if let Some((event, _)) = open.as_mut().filter(|(_, until_s)| now.time_s < *until_s) {
                event.last = now;
            }
            let ended = open.take_if(|(event, _)| padded_start.index > event.last.index);
            changes.extend(ended.map(|(event, _)| EventChange::Ended(event)));

            if is_active || burst.is_some() {
                let paused_at_s = (!is_active).then(|| paused_at_s.unwrap_or(now.time_s));
                *burst = Some(Burst { padded_start, start_s, paused_at_s });
            }
            if is_active && now.time_s - start_s >= min_s - ROUNDING_S {
                let first = open.map_or(padded_start, |(event, _)| event.first);
                let event = Event { region, first, last: now };
                let padding_s = if pad_s > 0.0 { pad_s + ROUNDING_S } else { 0.0 };
                let is_new = open.replace((event, now.time_s + padding_s)).is_none();
                changes.extend(is_new.then_some(EventChange::Started(event)));
            }
        }
        changes
    }

    /// The events that have started and not ended.
    pub fn open(&self) -> impl Iterator<Item = Event> {
        self.regions.iter().filter_map(|watch| Some(watch.open?.0))
    }
}

/// All events of a recording.
#[derive(Debug)]
pub struct EventList {
    events: Events,
    ended: Vec<Event>,
}

impl EventList {
    pub fn new(settings: EventSettings) -> Self {
        Self { events: Events::new(settings), ended: Vec::new() }
    }

    /// As [`Events::push`].
    pub fn push(&mut self, now: Moment, has_foreground: impl IntoIterator<Item = bool>) {
        for change in self.events.push(now, has_foreground) {
            if let EventChange::Ended(event) = change {
                self.ended.push(event);
            }
        }
    }

    /// The events so far, in order of their starts.
    pub fn all(&self) -> Vec<Event> {
        let mut all = Vec::from_iter(self.ended.iter().copied().chain(self.events.open()));
        all.sort_by_key(|event| (event.first.index, event.region));
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A frame a second, with foreground at each `#`.
    fn frames(pattern: &str) -> impl Iterator<Item = (Moment, [bool; 1])> {
        pattern
            .char_indices()
            .map(|(index, it)| (Moment { index, time_s: index as f64 }, [it == '#']))
    }

    fn spans(pattern: &str, [gap_s, min_s, pad_s]: [f64; 3]) -> Vec<(usize, usize)> {
        let mut list = EventList::new(EventSettings { gap_s, min_s, pad_s });
        frames(pattern).for_each(|(now, active)| list.push(now, active));
        list.all().iter().map(|event| (event.first.index, event.last.index)).collect()
    }

    #[test]
    fn pauses_are_bridged_then_short_events_dropped_then_the_rest_padded() {
        let pattern = "#....##.#....#.....###";
        assert_eq!(spans(pattern, [0.0, 0.0, 0.0]), [(0, 0), (5, 6), (8, 8), (13, 13), (19, 21)]);
        assert_eq!(spans(pattern, [1.0, 0.0, 0.0]), [(0, 0), (5, 8), (13, 13), (19, 21)]);
        assert_eq!(spans(pattern, [1.0, 2.0, 0.0]), [(5, 8), (19, 21)]);
        assert_eq!(spans(pattern, [1.0, 2.0, 3.0]), [(2, 11), (16, 21)]);
        assert_eq!(spans(pattern, [1.0, 2.0, 6.0]), [(0, 21)]);
        assert_eq!(spans(pattern, [0.0, 0.0, 2.0]), [(0, 2), (3, 10), (11, 15), (17, 21)]);
    }

    #[test]
    fn a_start_and_an_end_are_told_as_soon_as_they_are_certain() {
        let mut events = Events::new(EventSettings { gap_s: 1.0, min_s: 2.0, pad_s: 0.0 });
        let told = frames(".####....").filter_map(|(now, active)| {
            Some((now.index, matches!(events.push(now, active).first()?, EventChange::Started(_))))
        });
        assert_eq!(Vec::from_iter(told), [(3, true), (7, false)]);
    }
}
