//! Sequential impulses on the rows of one joint.
//!
//! Rows that are solved in turn undo one another: a limit that knows nothing of its hinge pushes against the hinge. So each
//! row is first made orthogonal to the locks before it, by Gram–Schmidt in the metric of the inverse masses. One pass then
//! solves all locks exactly, and a limit or a drive feels the mass that it really moves.

use std::sync::Arc;

use hullpack::glam::{DMat3, DVec3, Vec3};
use hullpack::joint::{Axes, DriveMode};
use smallvec::SmallVec;

use super::Definition;
use super::rows::{Frames, Jacobian, Law, Row, first_twist};
use crate::native::ffi::{End, Velocity};

/// A row with less than this share of its inverse mass left says nothing that the locks have not.
const REDUNDANT: f64 = 1e-10;
/// The share of an error that one pass over the positions undoes, and the most metres or radians that it moves a body.
const CORRECTION: f64 = 0.8;
const LONGEST_CORRECTION: f64 = 0.2;
/// In metres or radians: an error that is not worth correcting.
const SLOP: f64 = 1e-6;
/// The memory begins with an angle about each axis.
const TWISTS: usize = 3;

pub(crate) struct JointSolver {
    joint: Arc<Definition>,
    /// What lasts from one step to the next: the twists, and then the impulse of each row.
    memory: Vec<f64>,
    /// These are of the last step that it took part in.
    equations: Vec<Equation>,
    second_arm: DVec3,
    seconds: f64,
}

/// A row that was made orthogonal to the locks before it.
struct Reduced {
    row: Row,
    /// What a unit impulse does to the velocities.
    response: Jacobian,
    /// It is zero if nothing can move along the row.
    inverse_mass: f64,
}

/// `jacobian · velocities + bias + softness · impulse = 0`, with the impulse within a range.
struct Equation {
    reduced: Reduced,
    bias: f64,
    softness: f64,
    impulses: [f64; 2],
}

fn dot(a: &Jacobian, b: &Jacobian) -> f64 {
    a.iter().zip(b).map(|(a, b)| a.dot(*b)).sum()
}

fn add_scaled(sum: &mut Jacobian, other: &Jacobian, factor: f64) {
    sum.iter_mut().zip(other).for_each(|(sum, other)| *sum += other * factor);
}

fn widen([first, second]: &[Velocity; 2]) -> Jacobian {
    [first.linear, first.angular, second.linear, second.angular].map(|it| Vec3::from(it).as_dvec3())
}

fn narrow(velocities: Jacobian) -> [Velocity; 2] {
    [0, 2].map(|at| Velocity { linear: velocities[at].as_vec3().into(), angular: velocities[at + 1].as_vec3().into() })
}

impl Reduced {
    fn new<'a>(mut row: Row, ends: &[End; 2], earlier: impl Iterator<Item = &'a Self>) -> Self {
        let respond = |jacobian: &Jacobian| {
            std::array::from_fn(|at| match &ends[at / 2] {
                end if at % 2 == 0 => Vec3::from(end.inverse_mass).as_dvec3() * jacobian[at],
                end => DMat3::from_cols_array(&end.inverse_inertia.map(f64::from)) * jacobian[at],
            })
        };
        let mut response = respond(&row.jacobian);
        let whole = dot(&row.jacobian, &response);
        for lock in earlier.filter(|it| matches!(it.row.law, Law::Lock) && it.inverse_mass > 0.0) {
            let share = dot(&row.jacobian, &lock.response) / lock.inverse_mass;
            add_scaled(&mut row.jacobian, &lock.row.jacobian, -share);
            add_scaled(&mut response, &lock.response, -share);
            row.error -= share * lock.row.error;
        }
        let left = dot(&row.jacobian, &response);
        Self { row, response, inverse_mass: if left > REDUNDANT * whole { left } else { 0.0 } }
    }
}

impl Equation {
    fn new(reduced: Reduced, seconds: f64) -> Self {
        let Reduced { row: Row { error, law, .. }, inverse_mass, .. } = reduced;
        let (bias, softness, impulses) = match law {
            _ if inverse_mass == 0.0 => (0.0, 1.0, [0.0; 2]),
            Law::Lock => (0.0, 0.0, [f64::NEG_INFINITY, f64::INFINITY]),
            // It may close the gap that is left, and no more. What it has overrun is left to the positions.
            Law::Stop => (error.max(0.0) / seconds, 0.0, [0.0, f64::INFINITY]),
            Law::Spring { spring, .. } if spring.stiffness == 0.0 && spring.damping == 0.0 => (0.0, 1.0, [0.0; 2]),
            // By the implicit Euler rule, so that no stiffness is too much.
            Law::Spring { spring, mode, velocity, forces } => {
                let mass = if mode == DriveMode::Acceleration { inverse_mass.recip() } else { 1.0 };
                let [stiffness, damping] = [spring.stiffness, spring.damping].map(|it| f64::from(it) * mass);
                let resistance = damping + stiffness * seconds;
                (
                    (stiffness * error - damping * velocity) / resistance,
                    (resistance * seconds).recip(),
                    forces.map(|it| it * seconds),
                )
            }
        };
        Self { reduced, bias, softness, impulses }
    }
}

impl JointSolver {
    pub(super) fn new(joint: &Arc<Definition>) -> Box<Self> {
        let mut memory = Vec::from_iter(Axes::ALL.iter().map(|axis| first_twist(joint, axis)));
        let at_rest = End {
            pose: hullpack::Pose::IDENTITY.into(),
            center_of_mass: [0.0; 3],
            inverse_mass: [0.0; 3],
            inverse_inertia: [0.0; 9],
        };
        Frames::new(joint, &[at_rest; 2]).rows(joint, &[0.0; TWISTS], &mut |_| memory.push(0.0));
        Box::new(Self {
            joint: Arc::clone(joint),
            memory,
            equations: Vec::new(),
            second_arm: DVec3::ZERO,
            seconds: 1.0,
        })
    }

    pub(super) fn definition(&self) -> &Definition {
        &self.joint
    }

    pub(crate) fn set_up(&mut self, ends: &[End; 2], seconds: f32) {
        let Self { joint, memory, equations, .. } = self;
        let frames = Frames::new(joint, ends);
        Axes::ALL.iter().zip(&mut *memory).for_each(|(axis, twist)| *twist = frames.twist(axis, *twist));
        equations.clear();
        frames.rows(joint, memory, &mut |row| {
            let reduced = Reduced::new(row, ends, equations.iter().map(|it| &it.reduced));
            equations.push(Equation::new(reduced, seconds.into()));
        });
        (self.second_arm, self.seconds) = (frames.arms[1], seconds.into());
    }

    /// `ratio` is the length of this step over that of the last.
    pub(crate) fn warm_start(&mut self, velocities: &mut [Velocity; 2], ratio: f32) {
        let mut wide = widen(velocities);
        for (Equation { reduced, impulses: [least, most], .. }, impulse) in
            self.equations.iter().zip(&mut self.memory[TWISTS..])
        {
            *impulse = (*impulse * f64::from(ratio)).max(*least).min(*most);
            add_scaled(&mut wide, &reduced.response, *impulse);
        }
        *velocities = narrow(wide);
    }

    /// One pass over the velocities. Says whether it changed any.
    pub(crate) fn solve(&mut self, velocities: &mut [Velocity; 2]) -> bool {
        let mut wide = widen(velocities);
        for (equation, impulse) in self.equations.iter().zip(&mut self.memory[TWISTS..]) {
            let &Equation { ref reduced, bias, softness, impulses: [least, most] } = equation;
            let residual = dot(&reduced.row.jacobian, &wide) + bias + softness * *impulse;
            let total = (*impulse - residual / (reduced.inverse_mass + softness)).max(least).min(most);
            add_scaled(&mut wide, &reduced.response, total - std::mem::replace(impulse, total));
        }
        std::mem::replace(velocities, narrow(wide)) != *velocities
    }

    /// One pass over the positions: how far to move and turn each body. Says whether it is worth it.
    pub(crate) fn correct(&self, ends: &[End; 2], steps: &mut [Velocity; 2]) -> bool {
        let (mut rows, mut step) = (SmallVec::<[Reduced; 8]>::new(), [DVec3::ZERO; 4]);
        Frames::new(&self.joint, ends).rows(&self.joint, &self.memory, &mut |row| {
            if matches!(row.law, Law::Lock) || matches!(row.law, Law::Stop) && row.error < 0.0 {
                rows.push(Reduced::new(Row { law: Law::Lock, ..row }, ends, rows.iter()));
            }
        });
        for Reduced { row, response, inverse_mass } in rows.iter().filter(|it| it.inverse_mass > 0.0) {
            add_scaled(&mut step, response, -CORRECTION * row.error / inverse_mass);
        }
        let longest = step.iter().map(|it| it.length()).fold(0.0, f64::max);
        *steps = narrow(step.map(|it| it * (LONGEST_CORRECTION / longest).min(1.0)));
        longest > SLOP
    }

    /// Whether it carried more than its breaking force, or its breaking torque about its second frame.
    pub(super) fn is_overloaded(&self) -> bool {
        let mut load = [DVec3::ZERO; 4];
        for (equation, impulse) in self.equations.iter().zip(&self.memory[TWISTS..]) {
            add_scaled(&mut load, &equation.reduced.row.jacobian, impulse / self.seconds);
        }
        let ([.., force, torque], constraint) = (load, &self.joint.constraint);
        force.length() > constraint.break_force.into()
            || (torque - self.second_arm.cross(force)).length() > constraint.break_torque.into()
    }

    pub(crate) fn memory(&self) -> &[f64] {
        &self.memory
    }

    /// Its memory, to be overwritten with a saved one.
    pub(crate) fn recall(&mut self) -> &mut [f64] {
        self.equations.clear();
        &mut self.memory
    }
}
