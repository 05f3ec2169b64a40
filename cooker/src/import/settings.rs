//! What can be said about a node's collision. Rules and custom properties share these keys and their checks.

use std::sync::Arc;

use glam::Vec3;
use hullpack_schema::limits::MAX_HULL_POINTS;
use hullpack_schema::{Axes, Axis, Inertia, Motion};
use serde_json::{Value, json};

use super::scalar::{Refusal, Scalar};
use super::suggest::fold;
use crate::{DecompositionSettings, Fallback, HullSettings};

/// What a mesh is turned into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    Mesh,
    Hull,
    Decompose,
    Fit,
    Box,
    Sphere,
    Capsule,
    Cylinder,
    HeightField,
    None,
}

impl Kind {
    const NAMES: [(&str, Self); 10] = [
        ("mesh", Self::Mesh),
        ("hull", Self::Hull),
        ("decompose", Self::Decompose),
        ("fit", Self::Fit),
        ("box", Self::Box),
        ("sphere", Self::Sphere),
        ("capsule", Self::Capsule),
        ("cylinder", Self::Cylinder),
        ("height_field", Self::HeightField),
        ("none", Self::None),
    ];

    pub(super) fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }

    /// Whether it wraps the vertices, and so needs no triangles.
    pub(super) fn wraps_points(self) -> bool {
        !matches!(self, Self::Mesh | Self::Decompose | Self::Fit | Self::HeightField | Self::None)
    }
}

macro_rules! settings {
    ($($group:ident { $($key:literal => $field:ident: $type:ty = $read:expr,)* })*) => {
        /// The settings that one source gives. `None` leaves the choice to the next source.
        #[derive(Clone, Debug, Default, PartialEq)]
        pub(super) struct Settings { $($(pub(super) $field: Option<$type>,)*)* }

        impl Settings {
            $(pub(super) const $group: &[&str] = &[$($key),*];)*

            pub(super) fn all_keys() -> impl Iterator<Item = &'static str> + Clone {
                [$(Self::$group),*].into_iter().flatten().copied()
            }

            /// The value of a key, as a user would write it.
            pub(super) fn get(&self, key: &str) -> Option<Value> {
                match key {
                    $($($key => self.$field.as_ref().map(Written::written),)*)*
                    _ => None,
                }
            }

            /// Checks and stores the value of one of the keys above.
            pub(super) fn set(&mut self, key: &str, value: Scalar) -> Result<(), Refusal> {
                match key {
                    $($($key => self.$field = Some($read(value)?),)*)*
                    _ => return Err(Refusal::expecting("another key")),
                }
                Ok(())
            }

            /// These settings, with those of `other` in place of their own for some of the groups of keys above.
            pub(super) fn with(mut self, groups: &[&[&str]], other: &Self) -> Self {
                $(if groups.contains(&Self::$group) { $(self.$field.clone_from(&other.$field);)* })*
                self
            }

            /// The keys that have a value.
            pub(super) fn keys(&self) -> impl Iterator<Item = &'static str> {
                [$($(self.$field.is_some().then_some($key),)*)*].into_iter().flatten()
            }

            /// The keys to which `other` gives another value.
            pub(super) fn contradictions(&self, other: &Self) -> impl Iterator<Item = &'static str> {
                [$($((self.$field.is_some() && other.$field.is_some() && self.$field != other.$field).then_some($key),)*)*]
                    .into_iter()
                    .flatten()
            }

            /// These settings, with `weaker` filling their gaps.
            pub(super) fn or(&self, weaker: &Self) -> Self {
                Self { $($($field: self.$field.as_ref().or(weaker.$field.as_ref()).cloned(),)*)* }
            }
        }
    };
}

settings! {
    KIND_KEYS {
        "collision" => kind: Kind = |value: Scalar| value.choice(Kind::NAMES),
    }
    BODY_KEYS {
        "collision_material" => material: Arc<str> = Scalar::name,
        "collision_layer" => layer: Arc<str> = Scalar::name,
        "collision_motion" => motion: Motion = read_motion,
        "collision_trigger" => trigger: bool = Scalar::flag,
        "collision_fallback" => fallback: Option<Fallback> = read_fallback,
        "collision_walkable" => walkable: bool = Scalar::flag,
        "collision_mass" => mass: f32 = Scalar::positive,
        "collision_density" => density: f32 = Scalar::positive,
    }
    DYNAMICS_KEYS {
        "collision_center_of_mass" => center_of_mass: Vec3 = Scalar::vector,
        "collision_inertia" => inertia: Inertia = read_inertia,
        "collision_gravity_factor" => gravity_factor: f32 = Scalar::finite,
        "collision_linear_damping" => linear_damping: f32 = Scalar::non_negative,
        "collision_angular_damping" => angular_damping: f32 = Scalar::non_negative,
        "collision_locked_translation" => locked_translation: Axes = read_axes,
        "collision_locked_rotation" => locked_rotation: Axes = read_axes,
        "collision_continuous" => continuous: bool = Scalar::flag,
        "collision_linear_velocity" => linear_velocity: Vec3 = Scalar::vector,
        "collision_angular_velocity" => angular_velocity: Vec3 = Scalar::vector,
    }
    JOINT_KEYS {
        "collision_break_force" => break_force: f32 = Scalar::positive,
        "collision_break_torque" => break_torque: f32 = Scalar::positive,
    }
    LIMIT_KEYS {
        "hull_points" => hull_points: usize = read_point_limit,
        "convex_radius" => convex_radius: f32 = Scalar::non_negative,
        "decomposition_hulls" => decomposition_hulls: usize = |value: Scalar| value.count(1..=MAX_PIECES),
        "decomposition_points" => decomposition_points: usize = read_point_limit,
        "decomposition_error" => decomposition_error: f32 = Scalar::positive,
        "mesh_error" => mesh_error: f32 = Scalar::non_negative,
    }
    ROLE_KEYS {
        "collision_group" => group: bool = Scalar::flag,
        "collision_prefab" => prefab: Option<Arc<str>> = read_prefab,
        "collision_marker" => marker: Arc<str> = Scalar::name,
    }
}

/// The reverse of reading a setting.
trait Written {
    fn written(&self) -> Value;
}

macro_rules! written {
    ($($type:ty => |$value:pat_param| $written:expr,)*) => {$(
        impl Written for $type {
            fn written(&self) -> Value {
                let $value = self;
                json!($written)
            }
        }
    )*};
}

written! {
    bool => |flag| flag,
    usize => |count| count,
    // By way of its shortest digits, or 0.05 would be 0.05000000074505806.
    f32 => |number| number.to_string().parse::<f64>().ok(),
    Vec3 => |vector| vector.to_array().map(|number| number.written()),
    Inertia => |inertia| inertia.moments.to_array().map(|it| if it.is_finite() { it.written() } else { json!("inf") }),
    Axes => |axes| if *axes == Axes::NONE { "none".to_owned() } else { axes.to_string() },
    Arc<str> => |name| **name,
    Kind => |kind| kind.name(),
    Motion => |motion| motion.name(),
    Option<Fallback> => |fallback| FALLBACKS.iter().find(|(_, known)| known == fallback).map(|(name, _)| name),
    Option<Arc<str>> => |prefab| prefab.as_deref().map_or(json!(true), Value::from),
}

const MAX_PIECES: usize = 4096;
const FALLBACKS: [(&str, Option<Fallback>); 3] =
    [("box", Some(Fallback::Box)), ("hull", Some(Fallback::Hull)), ("none", None)];

fn read_motion(value: Scalar) -> Result<Motion, Refusal> {
    value.choice(Motion::ALL.iter().map(|&motion| (motion.name(), motion)))
}

fn read_fallback(value: Scalar) -> Result<Option<Fallback>, Refusal> {
    value.choice(FALLBACKS)
}

/// `true` names a prefab after its node, so that one rule can make many.
fn read_prefab(value: Scalar) -> Result<Option<Arc<str>>, Refusal> {
    match value {
        Scalar::Flag(true) | Scalar::Text("true") => Ok(None),
        _ => value.name().map(Some).map_err(|_| Refusal::expecting("a name, or true for that of the node")),
    }
}

fn read_inertia(value: Scalar) -> Result<Inertia, Refusal> {
    let moments = value.triple().filter(|moments| moments.cmpgt(Vec3::ZERO).all());
    moments.map(Inertia::diagonal).ok_or_else(|| Refusal::expecting("three numbers above 0, any of which may be `inf`"))
}

fn read_axes(value: Scalar) -> Result<Axes, Refusal> {
    let axis = |letter: char| Axis::ALL.iter().copied().find(|axis| axis.name().starts_with(letter));
    let letters = |text| fold(text).filter(|&letter| letter != ',').map(axis).collect::<Option<Axes>>();
    let named = value.choice([("none", Axes::NONE), ("all", Axes::ALL)]).ok();
    let axes = named.or_else(|| if let Scalar::Text(text) = value { letters(text) } else { None });
    axes.ok_or_else(|| Refusal::expecting("the letters of some axes, such as `xz`, or `all` or `none`"))
}

fn read_point_limit(value: Scalar) -> Result<usize, Refusal> {
    value.count(4..=MAX_HULL_POINTS)
}

impl Settings {
    /// Those that faces can have on their own.
    pub(super) fn of_faces(&self) -> Self {
        Self { kind: self.kind.filter(|&kind| kind == Kind::None), material: self.material.clone(), ..Self::default() }
    }

    /// Those that a body has as a whole.
    pub(super) fn of_body(&self) -> Self {
        let &Self { motion, trigger, walkable, mass, .. } = self;
        Self { layer: self.layer.clone(), motion, trigger, walkable, mass, ..Self::default() }.with_dynamics(self)
    }

    /// These settings, with the tuning and the velocity of `other` in place of their own.
    pub(super) fn with_dynamics(self, other: &Self) -> Self {
        self.with(&[Self::DYNAMICS_KEYS], other)
    }

    /// These settings, without a tuning or a velocity.
    pub(super) fn without_dynamics(self) -> Self {
        self.with_dynamics(&Self::default())
    }

    /// The keys of its tuning and its velocity that have a value.
    pub(super) fn dynamics_keys(&self) -> impl Iterator<Item = &'static str> {
        self.keys().filter(|key| Self::DYNAMICS_KEYS.contains(key))
    }

    /// Those that a shape has, wherever it is placed.
    pub(super) fn of_shape(&self) -> Self {
        let shared = Self { layer: None, motion: None, trigger: None, walkable: None, mass: None, ..self.clone() };
        Self { group: None, prefab: None, marker: None, ..shared }
            .with(&[Self::DYNAMICS_KEYS, Self::JOINT_KEYS], &Self::default())
    }

    pub(super) fn hull(&self) -> HullSettings {
        let usual = HullSettings::default();
        HullSettings {
            max_points: self.hull_points.unwrap_or(usual.max_points),
            convex_radius: self.convex_radius.unwrap_or(usual.convex_radius),
        }
    }

    pub(super) fn decomposition(&self) -> DecompositionSettings {
        let usual = DecompositionSettings::default();
        DecompositionSettings {
            max_hulls: self.decomposition_hulls.unwrap_or(usual.max_hulls),
            max_error: self.decomposition_error.unwrap_or(usual.max_error),
            hull: HullSettings {
                max_points: self.decomposition_points.unwrap_or(usual.hull.max_points),
                ..self.hull()
            },
        }
    }
}
