//! Giving names to a profile that has only addresses, from the binaries that are at hand.
//!
//! A reader names such a frame by its address, as in `0x4011a0`, and keeps its mapping.

use std::collections::BTreeMap;

use super::reshape::restack;
use crate::base::advice::Advice;
use crate::base::error::Result;
use crate::base::parallel;
use crate::model::{FrameId, Mapping, Profile, ProfileBuilder, Site, StackId, Symbol, Table};
use crate::symbols::native::{
    Addressing, Answers, Gaps, Missing, Symbolizer, Wanted, parse_hexadecimal,
};

/// The frames that wait for names from one binary.
#[derive(Default)]
struct Question {
    file: Wanted,
    addressing: Addressing,
    /// Each frame's address within the binary, in order.
    frames: Vec<(u64, FrameId)>,
}

/// Frames whose binary is missing or is another build stay as they are.
pub(crate) fn symbolize(mut profile: Profile, symbolizer: Symbolizer<'_>) -> Result<Profile> {
    let questions = questions(&profile);
    let outcomes = parallel::map(&questions, symbolizer.jobs, |question| {
        let addresses: Vec<u64> = question.frames.iter().map(|&(address, _)| address).collect();
        symbolizer.symbolize(&question.file, question.addressing, &addresses)
    });
    // Names such as `0x4011a0` show well enough that no binary was found.
    let is_news = |outcome: &Result<Answers, Missing>| !matches!(outcome, Err(Missing::NotFound));
    if !outcomes.iter().any(is_news) && (symbolizer.search.symfs.is_none() || outcomes.is_empty()) {
        return Ok(profile);
    }
    let gaps = gaps(&profile, &questions, &outcomes);
    profile.warnings.retain(|warning| warning.advice != Some(Advice::SupplySymbols));
    gaps.warnings().for_each(|warning| profile.warnings.push(warning));

    restack(profile, |profile, builder, unchanged| {
        let mut expansions: Table<FrameId, Vec<FrameId>> =
            unchanged.values().map(|&frame| vec![frame]).collect();
        for (question, outcome) in questions.iter().zip(&outcomes) {
            if let Ok(answers) = outcome {
                expand(question, answers, profile, builder, &mut expansions);
            }
        }
        let stacks = profile.stacks.derive(StackId::ROOT, |caller, frame| {
            builder.extend_stack(caller, expansions[frame].iter().copied())
        });
        Ok(stacks.into_values().map(Into::into).collect())
    })
}

fn questions(profile: &Profile) -> Vec<Question> {
    let mut by_file: BTreeMap<_, Question> = BTreeMap::new();
    for (id, frame) in profile.frames.iter() {
        let Some(address) = profile.address(id) else { continue };
        let is_nameless = || profile.symbol(frame.function).name == format!("{:#x}", address.value);
        let Some(mapping) = address.mapping.filter(|it| !it.file.is_empty() && is_nameless())
        else {
            continue;
        };
        let addressing = addressing(mapping);
        let file = (&mapping.file, &mapping.build_id, mapping.inode);
        let question = by_file.entry((file, addressing)).or_default();
        if question.frames.is_empty() {
            question.file.path.clone_from(&mapping.file);
            question.file.build_id = parse_hexadecimal(&mapping.build_id);
            question.file.inode = mapping.inode;
            question.addressing = addressing;
        }
        let offset_of = |value: u64| value.wrapping_sub(mapping.start).wrapping_add(mapping.offset);
        let offsets = mapping.offset..offset_of(mapping.limit).max(mapping.offset);
        let known = &mut question.file.code_offsets;
        if addressing == Addressing::FileOffset && known.last() != Some(&offsets) {
            known.push(offsets);
        }
        question.frames.push((offset_of(address.value), id));
    }
    let mut questions: Vec<_> = by_file.into_values().collect();
    questions.iter_mut().for_each(|question| question.frames.sort_unstable());
    questions
}

/// A mapping of all memory says that addresses have been taken out of their process already.
fn addressing(mapping: &Mapping) -> Addressing {
    match (mapping.start, mapping.limit) {
        (0, u64::MAX) => Addressing::FromImageBase,
        _ => Addressing::FileOffset,
    }
}

fn gaps(profile: &Profile, questions: &[Question], outcomes: &[Result<Answers, Missing>]) -> Gaps {
    let mut weights = Table::filled(0.0, profile.frames.len());
    let stack_weights = profile.stack_weights(profile.default_metric);
    for (stack, node) in profile.stacks.iter() {
        weights[node.frame] += stack_weights[stack].unsigned_abs() as f64;
    }
    let mut gaps = Gaps::new(weights.values().sum());
    for (question, outcome) in questions.iter().zip(outcomes) {
        gaps.add(&question.file, outcome, question.frames.iter().map(|&(_, frame)| weights[frame]));
    }
    gaps
}

/// Replaces each frame that got a name by its function and the calls that are inlined there.
fn expand(
    question: &Question,
    answers: &Answers,
    profile: &Profile,
    builder: &mut ProfileBuilder,
    expansions: &mut Table<FrameId, Vec<FrameId>>,
) {
    for (&(_, id), found) in question.frames.iter().zip(&answers.frames) {
        let module = profile.symbol(profile.frames[id].function).module;
        let mut frames = Vec::new();
        for frame in found {
            let function = &answers.functions[frame.function];
            let symbol = Symbol::native(&function.name).in_module(module);
            let place = &function.declared;
            let function = builder.function(symbol.defined_at(&place.file, place.line));
            let site = Site {
                file: &frame.running.file,
                line: frame.running.line,
                inlined: !frames.is_empty(),
                ..profile.site(id)
            };
            frames.push(builder.frame_at(function, site));
        }
        if !frames.is_empty() {
            expansions[id] = frames;
        }
    }
}
