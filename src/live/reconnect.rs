//! Follows a stream through stalls and lost connections, as one run of frames.

use std::time::Instant;

use super::feed::{Ending, Reader};
use super::queue::Arrival;
use super::tuning::feed::{FIRST_PAUSE, FIRST_RETRIES, LONGEST_PAUSE, RECOVERED};
use crate::media::{Damage, MediaError, Origin, ReadOptions, Stream};

/// The frames of all connections so far.
#[derive(Default)]
struct Sent {
    frames: usize,
    /// The latest one's time, and when it came.
    latest: Option<(f64, Option<Instant>)>,
}

impl Reader {
    pub fn follow(&self) -> Ending {
        let Self { origin, options, watchdog, .. } = self;
        let (mut read, mut sent, mut failures) = (self.read.clone(), Sent::default(), 0);
        while !watchdog.is_stopped() {
            let opened =
                Stream::open(origin, &read, &options.device_options, options.exact, watchdog);
            let started = Instant::now();
            let trouble = match opened.and_then(|it| self.pass_on(it, &mut read, &mut sent)) {
                Ok(stream) if !self.is_lost(&stream) => {
                    watchdog.stall().inspect(|_| self.warn(self.loss()));
                    return Ok(stream.damage());
                }
                Ok(_) => self.loss(),
                Err(error) if !self.is_worth_retrying(&error, &sent, failures) => {
                    return Err(error);
                }
                Err(error) => error.to_string(),
            };
            failures = if started.elapsed() > RECOVERED { 0 } else { failures };
            if options.retries.is_some_and(|most| failures >= most) {
                self.warn(format!("{trouble}; giving up"));
                return Ok(Some(Damage {
                    incomplete: true,
                    frames_read: sent.frames,
                    ..Damage::default()
                }));
            }
            self.pause(failures, Some(&trouble).filter(|_| sent.frames > 0));
            failures += 1;
        }
        Ok(None)
    }

    fn pause(&self, failures: usize, trouble: Option<&String>) {
        self.queue.inbox().is_reconnecting = trouble.is_some();
        let pause = FIRST_PAUSE.saturating_mul(1 << failures.min(16));
        // A camera that stays off for the night is not reported every few seconds.
        if let Some(trouble) = trouble.filter(|_| pause <= LONGEST_PAUSE) {
            let when = if pause < LONGEST_PAUSE { "in" } else { "every" };
            self.warn(format!("{trouble}; trying again {when} {} s", pause.as_secs_f64()));
        }
        self.sleep_until(Instant::now() + pause.min(LONGEST_PAUSE));
    }

    /// Takes all of a connection's frames, and has later ones `read` in the same format.
    fn pass_on(
        &self,
        mut stream: Stream,
        read: &mut ReadOptions,
        sent: &mut Sent,
    ) -> Result<Stream, MediaError> {
        let format = stream.info().format;
        (read.size, read.like) = (Some((format.width, format.height)), Some(format));
        let mut inbox = self.queue.inbox();
        inbox.info.get_or_insert_with(|| stream.info().clone());
        (inbox.is_reconnecting, inbox.reconnections) =
            (false, inbox.reconnections + usize::from(sent.frames > 0));
        drop(inbox);
        // Time goes on while a camera is away.
        let away_s = |came: Option<Instant>| came.map_or(0.0, |came| came.elapsed().as_secs_f64());
        let start_s = sent.latest.map_or(0.0, |(time_s, came)| time_s + away_s(came));
        while !self.watchdog.is_stopped()
            && let Some(mut frame) = stream.read()?
        {
            (frame.index, frame.time_s) = (sent.frames, start_s + frame.time_s);
            let came = (stream.is_real_time() || self.options.at_true_speed).then(Instant::now);
            *sent = Sent { frames: sent.frames + 1, latest: Some((frame.time_s, came)) };
            self.queue.push(
                Arrival { frame, came, sent_size: stream.sent_size(), name: None },
                &self.watchdog,
            );
        }
        Ok(stream)
    }

    /// A server that closes the connection may be restarting. A device that ends has no more to give.
    fn is_lost(&self, stream: &Stream) -> bool {
        let is_address = matches!(self.origin, Origin::Address(_));
        let has_failed = stream.damage().is_some_and(|damage| damage.incomplete);
        stream.is_real_time() && (is_address || has_failed) && !self.watchdog.is_stopped()
    }

    fn loss(&self) -> String {
        let name = self.origin.name();
        match self.watchdog.stall() {
            Some(stall) => format!("{} {stall}", name.display()),
            None => format!("the connection to {} was lost", name.display()),
        }
    }

    /// A source that never gave a frame may be starting up, but is more likely mistyped.
    fn is_worth_retrying(&self, error: &MediaError, sent: &Sent, failures: usize) -> bool {
        let retries = self.options.retries.unwrap_or(FIRST_RETRIES);
        match sent.latest {
            Some((_, came)) => came.is_some() && self.origin.can_reconnect(),
            None => matches!(error, MediaError::Unreachable { .. }) && failures < retries,
        }
    }

    fn warn(&self, warning: String) {
        self.queue.inbox().warnings.push(warning);
    }
}
