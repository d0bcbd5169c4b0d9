//! Works out from a shader's own code how often its loops may turn, for drivers that limit that.
//!
//! Such a driver runs both sides of a branch, and keeps one count for all loops. So every loop must
//! either be `for (…; i < BOUND; …)`, where the bound is a constant or the `min` of one and
//! anything, or be in a function that `LoopTurns::of_walk` names. Any other loop is an error, which
//! the tests would meet.

use std::ops::{Add, Mul};

use naga::{
    BinaryOperator, Block, Expression, Function, Handle, Literal, MathFunction, Module, Statement,
};

use crate::Variant;

/// The most turns that one invocation's loops may take: some in any case, and some for each thing
/// that it walks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub struct LoopTurns {
    pub fixed: u64,
    pub per_sun: u64,
    pub per_light: u64,
    /// For a light that has no surface, whatever the others have.
    pub per_punctual_light: u64,
    pub per_probe: u64,
    pub per_node: u64,
    /// Those taken where no invocation is active: one for each loop.
    idle: u64,
}

impl LoopTurns {
    /// Those of all the entry points of a variant of a pass, or which function has a loop without a
    /// bound.
    pub fn of(pass: &str, variant: Variant) -> Result<Self, String> {
        let module = naga::front::wgsl::parse_str(&crate::compile(pass, variant)?)
            .map_err(|error| error.to_string())?;
        let total = |surfaces| {
            let mut entries = module.entry_points.iter().map(|entry| &entry.function);
            entries.try_fold(Self::default(), |sum, entry| {
                in_block(&module, entry, &entry.body, surfaces).map(|turns| sum + turns)
            })
        };
        Ok(Self {
            per_punctual_light: total(false)?.per_light,
            ..total(true)?
        })
    }

    /// `turns` for each thing, if this is a function whose loops turn at most once for each thing
    /// of a kind.
    fn of_walk(function: &str, turns: u64) -> Option<Self> {
        let is_any = |names: &[&str]| names.iter().any(|name| function.ends_with(name));
        match Self::default() {
            none if is_any(&["all_sunlight", "sunlight_in_slice"]) => Some(Self {
                per_sun: turns,
                ..none
            }),
            none if is_any(&[
                "all_local_light",
                "local_light_in_slice",
                "next_run",
                "write_masks",
                "touching",
            ]) =>
            {
                Some(Self {
                    per_light: turns,
                    ..none
                })
            }
            none if is_any(&["all_far_light", "far_light_in_slice"]) => Some(Self {
                per_node: turns,
                ..none
            }),
            none if is_any(&["specular_light"]) => Some(Self {
                per_probe: turns,
                ..none
            }),
            _ => None,
        }
    }
}

/// Without `surfaces`, no invocation is active in the code for area lights.
fn in_block(
    module: &Module,
    function: &Function,
    block: &Block,
    surfaces: bool,
) -> Result<LoopTurns, String> {
    let inner = |block| in_block(module, function, block, surfaces);
    block
        .iter()
        .try_fold(LoopTurns::default(), |sum, statement| {
            let turns = match statement {
                Statement::Block(block) => inner(block)?,
                Statement::If { accept, reject, .. } => inner(accept)? + inner(reject)?,
                Statement::Switch { cases, .. } => {
                    cases.iter().try_fold(LoopTurns::default(), |sum, case| {
                        inner(&case.body).map(|turns| sum + turns)
                    })?
                }
                &Statement::Call { function, .. } => {
                    let called = &module.functions[function];
                    let turns = in_block(module, called, &called.body, surfaces)?;
                    let name = called.name.as_deref().unwrap_or_default();
                    let is_idle = !surfaces && name.ends_with("area_reflectance");
                    LoopTurns {
                        fixed: if is_idle { turns.idle } else { turns.fixed },
                        ..turns
                    }
                }
                Statement::Loop {
                    body, continuing, ..
                } => {
                    let turn = LoopTurns {
                        fixed: 1,
                        idle: 1,
                        ..Default::default()
                    } + inner(body)?
                        + inner(continuing)?;
                    let name = function.name.as_deref().unwrap_or_default();
                    let busy =
                        match bound_of(module, function, body).filter(|_| !continuing.is_empty()) {
                            Some(bound) => turn * bound,
                            None => {
                                let walk = LoopTurns::of_walk(name, turn.fixed)
                                    .ok_or(format!("a loop in {name} has no bound"))?;
                                LoopTurns { fixed: 0, ..turn } + walk
                            }
                        };
                    // The turn that finds the loop finished counts too.
                    LoopTurns {
                        fixed: busy.fixed + turn.idle,
                        idle: turn.idle,
                        ..busy
                    }
                }
                _ => LoopTurns::default(),
            };
            Ok(sum + turns)
        })
}

/// The constant that a loop's first comparison keeps its counter under.
fn bound_of(module: &Module, function: &Function, body: &Block) -> Option<u64> {
    let condition = body.iter().find_map(|statement| match statement {
        Statement::If { condition, .. } => Some(*condition),
        _ => None,
    })?;
    let Expression::Binary {
        op: BinaryOperator::Less,
        right,
        ..
    } = function.expressions[condition]
    else {
        return None;
    };
    most_of(module, &function.expressions, right)
}

fn most_of(
    module: &Module,
    expressions: &naga::Arena<Expression>,
    value: Handle<Expression>,
) -> Option<u64> {
    match expressions[value] {
        Expression::Literal(Literal::U32(bound)) => Some(bound.into()),
        Expression::Literal(Literal::F32(bound)) => Some(bound.ceil() as u64),
        Expression::Constant(constant) => most_of(
            module,
            &module.global_expressions,
            module.constants[constant].init,
        ),
        Expression::Math {
            fun: MathFunction::Min,
            arg,
            arg1: Some(other),
            ..
        } => [arg, other]
            .into_iter()
            .filter_map(|side| most_of(module, expressions, side))
            .min(),
        _ => None,
    }
}

impl Add for LoopTurns {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            fixed: self.fixed + other.fixed,
            per_sun: self.per_sun + other.per_sun,
            per_light: self.per_light + other.per_light,
            per_probe: self.per_probe + other.per_probe,
            per_node: self.per_node + other.per_node,
            idle: self.idle + other.idle,
            ..self
        }
    }
}

impl Mul<u64> for LoopTurns {
    type Output = Self;

    fn mul(self, times: u64) -> Self {
        Self {
            fixed: self.fixed * times,
            per_sun: self.per_sun * times,
            per_light: self.per_light * times,
            per_probe: self.per_probe * times,
            per_node: self.per_node * times,
            ..self
        }
    }
}
