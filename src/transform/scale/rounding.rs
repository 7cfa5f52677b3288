//! Rounding many parts so that their sums over two families of groups are each off by under one.
//!
//! The fractions' bits are cleared from the lowest up. The parts that have a bit set are paired
//! twice, once within the groups of each family. Along the chains that those pairs form, parts go
//! up and down in turn, so a group changes only by its one unpaired part.

use hashbrown::HashMap;

use crate::model::{FunctionId, StackId, Subtree};

/// Fractions are held in fixed point, with this many bits.
const FRACTION_BITS: u32 = 40;
const ONE: i64 = 1 << FRACTION_BITS;

/// A number that is to be rounded down or up.
pub(super) struct Part {
    pub(super) whole: i64,
    fraction: i64,
}

impl Part {
    pub(super) fn new(dividend: i128, divisor: i128) -> Self {
        let fraction = (dividend.rem_euclid(divisor) << FRACTION_BITS) / divisor;
        Self { whole: dividend.div_euclid(divisor) as i64, fraction: fraction as i64 }
    }

    pub(super) fn is_whole(&self) -> bool {
        self.fraction == 0
    }

    fn exact(&self) -> i128 {
        i128::from(self.whole) * i128::from(ONE) + i128::from(self.fraction)
    }
}

/// Groups of parts within groups. Group 0 holds all, and each group comes before those within it.
pub(super) struct Nesting {
    /// The innermost group of each part.
    groups: Vec<usize>,
    /// The group around each group.
    outer: Vec<usize>,
}

impl Nesting {
    /// One group for each function, given the function of each part.
    pub(super) fn flat(functions: &[FunctionId]) -> Self {
        let mut known = HashMap::new();
        let group = |function| {
            let next = known.len() + 1;
            *known.entry(function).or_insert(next)
        };
        let groups = functions.iter().map(group).collect();
        Self { groups, outer: vec![0; known.len() + 1] }
    }

    /// One group for each subtree, given the stack of each part. A subtree that holds just what its
    /// only child holds is left out, so there are under twice as many groups as parts.
    pub(super) fn of_stacks(stacks: &[StackId], subtree: &mut Subtree<'_>) -> Self {
        subtree.clear();
        let places: Vec<usize> = stacks.iter().map(|&stack| subtree.include(stack)).collect();
        let members = subtree.members();
        // A part counts double, so that a member is needed if it has a part or two children.
        let mut contents = vec![0_usize; members.len()];
        places.iter().for_each(|&place| contents[place] += 2);
        members[1..].iter().for_each(|&(_, parent)| contents[parent] += 1);
        let mut group_at = vec![0; members.len()];
        let mut outer = vec![0];
        for (place, &(_, parent)) in members.iter().enumerate().skip(1) {
            group_at[place] = group_at[parent];
            if contents[place] > 1 {
                outer.push(group_at[parent]);
                group_at[place] = outer.len() - 1;
            }
        }
        Self { groups: places.into_iter().map(|place| group_at[place]).collect(), outer }
    }

    /// Pairs these parts off, so that each group has at most one whose partner is not in it.
    fn pair(&self, parts: &[usize]) -> Pairs {
        let mut pairs =
            Pairs { partners: vec![None; parts.len()], waiting: vec![None; self.outer.len()] };
        for (member, &part) in parts.iter().enumerate() {
            pairs.offer(self.groups[part], member);
        }
        for (group, &outer) in self.outer.iter().enumerate().skip(1).rev() {
            if let Some(member) = pairs.waiting[group].take() {
                pairs.offer(outer, member);
            }
        }
        pairs
    }
}

struct Pairs {
    /// The partner of each member.
    partners: Vec<Option<usize>>,
    /// The member of each group that has no partner yet.
    waiting: Vec<Option<usize>>,
}

impl Pairs {
    fn offer(&mut self, group: usize, member: usize) {
        match self.waiting[group].take() {
            Some(other) => {
                self.partners[member] = Some(other);
                self.partners[other] = Some(member);
            }
            None => self.waiting[group] = Some(member),
        }
    }
}

/// Makes every part whole, so that they add up to `total`, which is their exact sum rounded.
pub(super) fn round(parts: &mut [Part], total: i64, nestings: &[Nesting; 2]) {
    let mut coin = Coin::default();
    for bit in (0..FRACTION_BITS).map(|bit| 1 << bit) {
        let has_bit = |part: &Part| part.fraction & bit != 0;
        let odd: Vec<usize> = (0..parts.len()).filter(|&at| has_bit(&parts[at])).collect();
        if odd.is_empty() {
            continue;
        }
        let [first_pairs, second_pairs] = nestings.each_ref().map(|nesting| nesting.pair(&odd));
        // With an odd number of parts, one chain is open at both ends and moves the total.
        let open_end = second_pairs.waiting[0];
        let excess =
            parts.iter().map(Part::exact).sum::<i128>() - i128::from(total) * i128::from(ONE);
        for start in open_end.into_iter().chain(0..odd.len()) {
            let mut first_step = if coin.toss() { bit } else { -bit };
            let would_miss_total = (excess + i128::from(first_step)).abs() >= i128::from(ONE);
            if Some(start) == open_end && would_miss_total {
                first_step = -first_step;
            }
            let mut next = Some(start);
            let mut step = first_step;
            while let Some(member) = next.filter(|&member| has_bit(&parts[odd[member]])) {
                parts[odd[member]].fraction += step;
                let pairs = if step == first_step { &first_pairs } else { &second_pairs };
                next = pairs.partners[member];
                step = -step;
            }
        }
    }
    parts.iter_mut().for_each(|part| part.whole += part.fraction / ONE);
}

/// Picks the direction of each chain, the same way in every run. A fraction such as a third is cut
/// short, and steps that all went one way would add up to a whole unit.
#[derive(Default)]
struct Coin(u64);

impl Coin {
    fn toss(&mut self) -> bool {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        self.0 >> 63 == 0
    }
}
