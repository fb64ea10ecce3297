//! The gate's decision, as a pure function.

use aquarium_elements::effect::{Effect, Press};
use aquarium_protocols::{Level, Refusal, feed::Mode};

/// What a call, or one piece of its input, asks to be allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Need {
    pub level: Level,
    /// It may not be undoable.
    pub commits: bool,
    /// The person is asked even at L4.
    pub always_asks: bool,
}

impl Need {
    pub const COMMITTING: Self = Self { level: Level::L2, commits: true, always_asks: false };

    pub fn level(level: Level) -> Self {
        Self { level, commits: false, always_asks: false }
    }

    /// `committing` is the effect's press that commits. An effect that is still unknown commits too.
    pub fn of(effect: &Effect, committing: Option<&Press>) -> Self {
        let level = match effect {
            Effect::Nothing | Effect::Opens(_) => Level::L1,
            Effect::Presses(_) | Effect::Unknown(_) => Level::L2,
        };
        let commits = matches!(effect, Effect::Unknown(_)) || committing.is_some();
        Self { level, commits, always_asks: false }
    }

    pub fn least_ceiling(self) -> Level {
        if self.commits { self.level.max(Level::L3) } else { self.level }
    }
}

/// What the person has set.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub ceiling: Level,
    /// The ceiling in force is the one for tools that act on the host.
    pub is_host_ceiling: bool,
    pub mode: Mode,
    /// A viewer is required, and none is open.
    pub is_unwatched: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Decision {
    Allow,
    Ask,
    Refuse(Refusal),
}

pub fn decide(need: Need, limits: Limits) -> Decision {
    if need.level == Level::L0 {
        return Decision::Allow;
    }
    match limits.mode {
        Mode::Paused => Decision::Refuse(Refusal::Paused),
        Mode::PersonInControl => Decision::Refuse(Refusal::UserInControl),
        Mode::Working if need.least_ceiling() > limits.ceiling => Decision::Refuse(Refusal::AboveCeiling),
        Mode::Working if limits.is_unwatched => Decision::Refuse(Refusal::NobodyToAsk),
        Mode::Working if need.always_asks || (need.commits && limits.ceiling == Level::L3) => Decision::Ask,
        Mode::Working => Decision::Allow,
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::select};

    use super::*;
    use crate::gate::CommitWords;

    fn at(ceiling: Level) -> Limits {
        Limits { ceiling, is_host_ceiling: false, mode: Mode::Working, is_unwatched: false }
    }

    #[test]
    fn each_effect_is_judged_by_its_own_level() {
        let (allow, ask, refuse) = (Decision::Allow, Decision::Ask, Decision::Refuse(Refusal::AboveCeiling));
        for (effect, from_l0_to_l4) in [
            (Effect::Nothing, [refuse, allow, allow, allow, allow]),
            (Effect::EDITS, [refuse, refuse, allow, allow, allow]),
            (Effect::of_command("Save"), [refuse, refuse, allow, allow, allow]),
            (Effect::of_command("Delete"), [refuse, refuse, refuse, ask, allow]),
            (Effect::Unknown("the tree was cut"), [refuse, refuse, refuse, ask, allow]),
        ] {
            let need = Need::of(&effect, CommitWords::new(&[]).committing(&effect));
            assert_eq!(Level::ALL.map(|ceiling| decide(need, at(ceiling))), from_l0_to_l4, "{effect:?}");
        }
    }

    prop_compose! {
        fn any_need()(level in select(&Level::ALL[1..]), commits: bool, always_asks: bool) -> Need {
            Need { level, commits, always_asks }
        }
    }

    proptest! {
        #[test]
        fn nothing_acts_unless_the_agent_is_working_and_watched(
            need in any_need(),
            ceiling in select(&Level::ALL[..]),
            mode in select(&[Mode::Working, Mode::Paused, Mode::PersonInControl][..]),
            is_unwatched: bool,
        ) {
            let limits = Limits { mode, is_unwatched, ..at(ceiling) };
            let is_refused = matches!(decide(need, limits), Decision::Refuse(_));
            prop_assert_eq!(is_refused, mode != Mode::Working || is_unwatched || need.least_ceiling() > ceiling);
            prop_assert_eq!(decide(Need { level: Level::L0, ..need }, limits), Decision::Allow);
        }

        #[test]
        fn below_l4_nothing_commits_unasked(need in any_need(), ceiling in select(&Level::ALL[..4])) {
            prop_assert_ne!(decide(Need { commits: true, ..need }, at(ceiling)), Decision::Allow);
        }

        #[test]
        fn a_lower_ceiling_never_allows_more(need in any_need(), lower in 0..4_usize) {
            let rank = |index: usize| match decide(need, at(Level::ALL[index])) {
                Decision::Refuse(_) => 0,
                Decision::Ask => 1,
                Decision::Allow => 2,
            };
            prop_assert!(rank(lower) <= rank(lower + 1));
        }
    }
}
