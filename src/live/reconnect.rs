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
        let (mut read, mut sent, mut failures) = (self.read.clone(), Sent::default(), 0);
        loop {
            let Self { origin, options, watchdog, .. } = self;
            let trouble =
                match Stream::open(origin, &read, &options.device_options, options.exact, watchdog)
                {
                    Ok(mut stream) => {
                        let (opened, format) = (Instant::now(), stream.info().format);
                        // The outputs have one size, and the regions are drawn in it.
                        read = ReadOptions {
                            size: Some((format.width, format.height)),
                            like: Some(format),
                            ..read
                        };
                        self.pass_on(&mut stream, &mut sent)?;
                        if !self.is_lost(&stream) {
                            if watchdog.has_timed_out() {
                                self.warn(self.loss());
                            }
                            return Ok(stream.damage());
                        }
                        failures = if opened.elapsed() > RECOVERED { 0 } else { failures };
                        self.loss()
                    }
                    Err(error) if sent.frames == 0 && !self.may_be_starting(&error, failures) => {
                        return Err(error);
                    }
                    Err(error) => error.to_string(),
                };
            if options.retries.is_some_and(|most| failures >= most) && sent.frames > 0 {
                self.warn(format!("{trouble}; giving up after {failures} retries"));
                return Ok(Some(Damage {
                    incomplete: true,
                    frames_read: sent.frames,
                    ..Damage::default()
                }));
            }
            let pause = FIRST_PAUSE.saturating_mul(1 << failures.min(16)).min(LONGEST_PAUSE);
            // A camera that stays off for the night is not reported every few seconds.
            if sent.frames > 0 && pause < LONGEST_PAUSE {
                self.warn(format!("{trouble}; trying again in {} s", pause.as_secs_f64()));
            }
            self.sleep_until(Instant::now() + pause);
            failures += 1;
            if watchdog.is_stopped() {
                return Ok(None);
            }
        }
    }

    fn pass_on(&self, stream: &mut Stream, sent: &mut Sent) -> Result<(), MediaError> {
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
            let came = stream.is_real_time().then(Instant::now);
            *sent = Sent { frames: sent.frames + 1, latest: Some((frame.time_s, came)) };
            self.queue.push(
                Arrival { frame, came, sent_size: stream.sent_size(), name: None },
                &self.watchdog,
            );
        }
        Ok(())
    }

    /// A server that closes the connection may be restarting. A device that ends has no more to give.
    fn is_lost(&self, stream: &Stream) -> bool {
        let is_address = matches!(self.origin, Origin::Address(_));
        let has_failed = stream.damage().is_some_and(|damage| damage.incomplete);
        stream.is_real_time() && (is_address || has_failed) && !self.watchdog.is_stopped()
    }

    fn loss(&self) -> String {
        self.queue.inbox().is_reconnecting = true;
        let name = self.origin.name();
        match self.watchdog.timeout.filter(|_| self.watchdog.has_timed_out()) {
            Some(timeout) => {
                format!("{} sent nothing for {} s", name.display(), timeout.as_secs_f64())
            }
            None => format!("the connection to {} was lost", name.display()),
        }
    }

    fn may_be_starting(&self, error: &MediaError, failures: usize) -> bool {
        let retries = self.options.retries.unwrap_or(FIRST_RETRIES);
        matches!(error, MediaError::Unreachable { .. }) && failures < retries
    }

    fn warn(&self, warning: String) {
        self.queue.inbox().warnings.push(warning);
    }
}
