//! Telling the user, once, which code has no names and how much of the weight that is.

use super::answers::Answers;
use super::search::{Missing, VDSO, Wanted};
use crate::base::advice::Advice;
use crate::base::text::base_name;
use crate::base::warning::Warning;

/// The heaviest modules are named, and the others counted.
const MAX_NAMED: usize = 4;

struct Gap {
    module: String,
    reason: Missing,
    weight: f64,
}

/// The modules for which a look-up fell short.
pub(crate) struct Gaps {
    total: f64,
    gaps: Vec<Gap>,
    damaged: Vec<String>,
}

impl Gaps {
    /// `total` is the weight of the whole profile.
    pub(crate) fn new(total: f64) -> Self {
        Self { total, gaps: Vec::new(), damaged: Vec::new() }
    }

    /// Takes note of a look-up. `weights` has the self weight of each address that was asked for.
    pub(crate) fn add(
        &mut self,
        file: &Wanted,
        outcome: &Result<Answers, Missing>,
        weights: impl Iterator<Item = f64>,
    ) {
        let module = base_name(file.plain_path()).to_owned();
        let (reason, weight) = match outcome {
            Err(reason) => (*reason, weights.sum()),
            Ok(answers) => {
                if answers.has_damaged_debug_info {
                    self.damaged.push(module.clone());
                }
                let unnamed = weights.zip(&answers.frames).filter(|(_, frames)| frames.is_empty());
                (Missing::Stripped, unnamed.map(|(weight, _)| weight).sum())
            }
        };
        // Most systems strip the function that calls `main`, and all strip the vDSO.
        let is_usual = reason == Missing::Stripped && (weight == 0.0 || file.path == VDSO);
        if !is_usual {
            self.gaps.push(Gap { module, reason, weight });
        }
    }

    pub(crate) fn warnings(mut self) -> impl Iterator<Item = Warning> {
        self.gaps
            .sort_by(|a, b| b.weight.total_cmp(&a.weight).then_with(|| a.module.cmp(&b.module)));
        let missing = (!self.gaps.is_empty()).then(|| self.missing());
        let damaged = self.damaged.into_iter().map(|module| {
            let loss = "so some lines and inlined frames are missing";
            let fault = "is damaged or lacks a .dwo file";
            Warning::note(format!("the debug information of {module} {fault}, {loss}"))
        });
        missing.into_iter().chain(damaged)
    }

    fn missing(&self) -> Warning {
        let named = self.gaps.iter().take(MAX_NAMED);
        let named: Vec<_> = named.map(|gap| format!("{} ({})", gap.module, gap.reason)).collect();
        let mut modules = named.join(", ");
        if self.gaps.len() > MAX_NAMED {
            modules += &format!(" and {} more", self.gaps.len() - MAX_NAMED);
        }
        let weight: f64 = self.gaps.iter().map(|gap| gap.weight).sum();
        let percent = 100.0 * weight / self.total.max(1.0);
        let message = format!("{percent:.1}% of the self weight has no symbols, in {modules}");
        Warning::note(message).advise(Advice::SupplySymbols)
    }
}
