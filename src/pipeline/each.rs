//! Loading many files one by one, as a batch conversion does.

use super::load::read_file;
use super::unread::UnreadFiles;
use super::{InputFile, Pipeline};
use crate::base::error::{Error, Result};
use crate::base::parallel;
use crate::base::warning::Warning;
use crate::model::Profile;

/// What became of one file of a batch.
#[derive(Debug)]
pub enum FileOutcome<R> {
    /// It was loaded, and this is what the work on it gave.
    Done(R),
    /// It was found in a directory, and is passed over.
    Skipped(Option<Warning>),
    /// It could not be loaded, or the work on it failed.
    Failed(Error),
}

impl Pipeline {
    /// Loads each file on its own and hands it to `work`, with its place among `files`. Several
    /// are worked on at once, and the outcomes come back in the order of the files.
    ///
    /// # Errors
    /// If no thread can be started.
    pub fn each<R: Send>(
        &self,
        files: &[InputFile],
        work: impl Fn(usize, Profile) -> Result<R> + Sync,
    ) -> Result<Vec<FileOutcome<R>>> {
        let options = self.options_for(files.len());
        let read_and_work = |at: usize| {
            let work = |profile| work(at, self.transform(self.prepare(profile)?)?);
            read_file(&files[at], &options).map(work)
        };
        let mut results = Vec::with_capacity(files.len());
        parallel::in_order(files.len(), self.files_at_once(), read_and_work, |_, result| {
            results.push(result);
            Ok(())
        })?;
        let read = files.iter().zip(&results).filter(|(_, result)| result.is_ok());
        let unread = UnreadFiles::new(self.read.damage_tolerance(), read.map(|(file, _)| file));
        let outcome = |(file, result): (&InputFile, Result<Result<R>>)| match result {
            Ok(Ok(done)) => FileOutcome::Done(done),
            Ok(Err(error)) => FileOutcome::Failed(error.in_file(file.name())),
            Err(error) => {
                unread.judge(file, error).map_or_else(FileOutcome::Failed, FileOutcome::Skipped)
            }
        };
        Ok(files.iter().zip(results).map(outcome).collect())
    }
}
