//! Passing batches on to a second stage of work, which has a thread of its own if there is a core.

use std::io;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread::{Builder, Scope};

use super::address_space;
use super::error::Result;

/// Enough for a first stage whose batches come in bursts.
const WAITING_BATCHES: usize = 16;

/// The second stage.
pub(crate) trait Consumer: Send {
    type Batch: Send;

    fn consume(&mut self, batch: Self::Batch) -> Result<()>;
}

/// The consumer gets the same batches in the same order, whether or not it has a thread.
pub(crate) enum Relay<C: Consumer> {
    Here(Box<C>),
    OnThread { batches: SyncSender<C::Batch>, outcome: Receiver<Result<C>> },
}

type Work<'a> = Box<dyn FnOnce() + Send + 'a>;

impl<C: Consumer> Relay<C> {
    pub(crate) fn new(consumer: C, jobs: usize) -> Self
    where
        C: 'static,
    {
        Self::start(consumer, jobs, |work| Builder::new().spawn(work).map(drop))
    }

    /// For a consumer that borrows.
    pub(crate) fn scoped<'a>(consumer: C, jobs: usize, scope: &'a Scope<'a, '_>) -> Self
    where
        C: 'a,
    {
        Self::start(consumer, jobs, |work| Builder::new().spawn_scoped(scope, work).map(drop))
    }

    fn start<'a>(consumer: C, jobs: usize, spawn: impl FnOnce(Work<'a>) -> io::Result<()>) -> Self
    where
        C: 'a,
    {
        let (handover, handed) = mpsc::channel::<C>();
        let (batches, waiting) = mpsc::sync_channel(WAITING_BATCHES);
        let (report, outcome) = mpsc::channel();
        let work = move || {
            for mut consumer in handed {
                let done = waiting.iter().try_for_each(|batch| consumer.consume(batch));
                // Nobody listens if the first stage has failed.
                let _ = report.send(done.map(|()| consumer));
            }
        };
        // The consumer follows the thread, so that it is still here if none can be started.
        let has_thread =
            jobs.min(address_space::most_threads()) > 1 && spawn(Box::new(work)).is_ok();
        if !has_thread {
            return Self::Here(Box::new(consumer));
        }
        handover.send(consumer).expect("the thread waits for its consumer");
        Self::OnThread { batches, outcome }
    }

    /// Fails with the consumer's error, which may be about an earlier batch.
    pub(crate) fn send(&mut self, batch: C::Batch) -> Result<()> {
        match self {
            Self::Here(consumer) => consumer.consume(batch),
            Self::OnThread { batches, outcome } => match batches.send(batch) {
                Ok(()) => Ok(()),
                Err(_) => outcome.recv().map_or(Ok(()), |failure| failure.map(drop)),
            },
        }
    }

    /// Waits for the consumer, given how the first stage has ended. If both have failed, the
    /// consumer's error is the one given, since it is about earlier input.
    pub(crate) fn finish(self, first_stage: Result<()>) -> Result<C> {
        match self {
            Self::Here(consumer) => first_stage.map(|()| *consumer),
            Self::OnThread { batches, outcome } => {
                drop(batches);
                let consumer = outcome.recv().ok().transpose()?;
                first_stage.map(|()| consumer.expect("the thread reports unless it has panicked"))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::error::Error;

    /// Takes any number but 13.
    struct List(Vec<u32>);

    impl Consumer for List {
        type Batch = u32;

        fn consume(&mut self, number: u32) -> Result<()> {
            self.0.push(number);
            if number == 13 { Err(Error::malformed("second")) } else { Ok(()) }
        }
    }

    fn run(jobs: usize, count: u32, end: Result<()>) -> std::result::Result<Vec<u32>, String> {
        let mut relay = Relay::new(List(Vec::new()), jobs);
        let sent = (0..count).try_for_each(|number| relay.send(number));
        relay.finish(sent.and(end)).map(|list| list.0).map_err(|error| error.to_string())
    }

    #[test]
    fn the_earlier_error_is_given_with_or_without_a_thread() {
        let failure = || Err(Error::malformed("first"));
        for jobs in [1, 2] {
            assert_eq!(run(jobs, 3, Ok(())), Ok(vec![0, 1, 2]));
            assert_eq!(run(jobs, 3, failure()), Err("first".to_owned()));
            for count in [14, 1_000] {
                assert_eq!(run(jobs, count, Ok(())), Err("second".to_owned()));
                assert_eq!(run(jobs, count, failure()), Err("second".to_owned()));
            }
        }
    }
}
