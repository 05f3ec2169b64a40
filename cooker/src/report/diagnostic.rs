//! What the cooker has to say about its input.

use std::fmt::{self, Write};
use std::path::PathBuf;

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// Routine clean-up.
    Note,
    /// The collision differs from what was authored.
    Warning,
    /// The cook stops.
    Error,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Note => "note",
            Self::Warning => "warning",
            Self::Error => "error",
        })
    }
}

macro_rules! codes {
    ($($(#[$doc:meta])* $variant:ident = $name:literal,)*) => {
        /// What a [`Diagnostic`] is about. The names are stable, and the manual's page on diagnostics explains each.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
        #[non_exhaustive]
        pub enum Code { $($(#[$doc])* #[serde(rename = $name)] $variant,)* }

        impl Code {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The name that terminals and JSON show.
            pub const fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }
        }
    };
}

codes! {
    /// An input, or a file that it needs, cannot be read.
    UnreadableFile = "unreadable-file",
    /// The file is not glTF, or breaks the glTF specification.
    InvalidGltf = "invalid-gltf",
    /// The file requires a glTF version or an extension that is not supported.
    UnsupportedGltf = "unsupported-gltf",
    /// A buffer is missing, too short, or has a URI that is not allowed.
    InvalidBuffer = "invalid-buffer",
    /// A mesh's accessors, indices or compressed data are broken.
    InvalidMesh = "invalid-mesh",
    /// The nodes do not form trees.
    InvalidHierarchy = "invalid-hierarchy",
    /// A rotation or a matrix is not one.
    InvalidTransform = "invalid-transform",
    /// A number is NaN or infinite.
    NotFinite = "not-finite",
    /// Something is larger, deeper or further out than the limits allow.
    OverLimit = "over-limit",
    /// A node with a zero scale was left out, with all below it.
    ZeroScale = "zero-scale",
    /// A skinned mesh was left out.
    SkinnedMesh = "skinned-mesh",
    /// Points, lines or primitives without positions were left out, or a mesh has no triangle with an area.
    NoTriangles = "no-triangles",
    /// Meshes without a collision mark were left out.
    UnmarkedMeshes = "unmarked-meshes",
    /// The pack has no bodies.
    NoBodies = "no-bodies",
    /// A custom property has a name or a value that is not understood.
    InvalidMark = "invalid-mark",
    /// A mark or a rule applies to nothing.
    UnusedMark = "unused-mark",
    /// A physics extension's collider, material or filter is broken.
    InvalidCollider = "invalid-collider",
    /// Something was recognised, but packs do not hold it.
    NotCooked = "not-cooked",
    /// A mesh marked as a height field is not a regular grid.
    NotAHeightField = "not-a-height-field",
    /// `hullpack.toml` is broken.
    InvalidConfig = "invalid-config",
    /// A `.shapes.json` file is broken.
    InvalidShapesFile = "invalid-shapes-file",
    /// A body or a child names a shape that does not exist.
    UnknownShape = "unknown-shape",
    /// A compound contains itself.
    CompoundCycle = "compound-cycle",
    /// Two bodies, joints, shapes or parts have one name.
    DuplicateName = "duplicate-name",
    /// A shape's dimensions or indices describe no shape.
    InvalidShape = "invalid-shape",
    /// A mass, density, friction, restitution or budget is out of range.
    InvalidValue = "invalid-value",
    /// A round shape cannot take its scale, and became a hull.
    IllegalScale = "illegal-scale",
    /// A shape needs more than 32 sub-shape bits.
    CompoundTooDeep = "compound-too-deep",
    /// A triangle mesh on a dynamic body was decomposed.
    DynamicMesh = "dynamic-mesh",
    /// A dynamic body has a shape that cannot be simulated.
    CannotBeDynamic = "cannot-be-dynamic",
    /// A trigger is made of triangles, so it has no inside.
    HollowTrigger = "hollow-trigger",
    /// Triangles without an area, or repeated ones, were dropped.
    DroppedTriangles = "dropped-triangles",
    /// A hull was reduced to its point limit.
    HullPointLimit = "hull-point-limit",
    /// A flat hull was thickened.
    FlatHull = "flat-hull",
    /// A hull is a line or a speck.
    DegenerateHull = "degenerate-hull",
    /// A decomposition or a fit missed its error budget.
    DecompositionBudget = "decomposition-budget",
    /// The signing key is missing, broken, or not the one that the configuration names.
    InvalidKey = "invalid-key",
    /// The pack was signed with the development key.
    DevelopmentKey = "development-key",
    /// An output cannot be written.
    WriteFailed = "write-failed",
    /// The cook cache cannot be used, or held a damaged entry.
    CacheFault = "cache-fault",
    /// A material or a layer is not defined, but one with nearly its name is.
    NearMiss = "near-miss",
    /// Shear made many copies of a shape that is placed many times.
    BakedCopies = "baked-copies",
    /// How far the shapes that were fitted to a mesh are from it.
    FitError = "fit-error",
    /// How far a simplified mesh is from the one that was authored.
    Simplified = "simplified",
    /// The pack is over its `[budget]`.
    OverBudget = "over-budget",
    /// The node that `explain` was asked about is not in the file, or several have its name.
    UnknownNode = "unknown-node",
    /// A joint's limits, drives or frames make no sense, or it does not join two different things.
    InvalidJoint = "invalid-joint",
    /// A joint names a body that its level or prefab does not have.
    UnknownBody = "unknown-body",
    /// A layer is given to a part that the body's shape does not have.
    UnknownPart = "unknown-part",
    /// A physics engine cannot hold a shape for which its payload was asked.
    PayloadRefused = "payload-refused",
    /// The shared cache cannot be used, or held an entry that is not to be trusted.
    RemoteCacheFault = "remote-cache-fault",
}

impl Code {
    /// If not, a strict cook lets it pass, so that a build does not fail for the sake of a server that it can do without.
    pub(crate) fn bears_on_pack(self) -> bool {
        self != Self::RemoteCacheFault
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// One finding: where it is, what it is, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// The kind of fault. Scripts should match on this, since messages may change.
    pub code: Code,
    /// The file to mend. Stages that know no files leave it to the pipeline, which fills in the input.
    pub file: Option<PathBuf>,
    /// The line and column in a text file, from 1.
    pub position: Option<(u32, u32)>,
    /// The node's path, or the shape's name.
    pub node: Option<String>,
    /// What was found.
    pub message: String,
    /// What to do about it.
    pub help: String,
    /// Whether it may pass without any input changing, as a full disk or a locked file does.
    pub(crate) is_transient: bool,
}

impl Diagnostic {
    pub(crate) fn new(severity: Severity, code: Code, message: String, help: String) -> Self {
        Self { severity, code, file: None, position: None, node: None, message, help, is_transient: false }
    }

    pub(crate) fn note(code: Code, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::new(Severity::Note, code, message.into(), help.into())
    }

    pub(crate) fn warning(code: Code, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::new(Severity::Warning, code, message.into(), help.into())
    }

    pub(crate) fn error(code: Code, message: impl Into<String>, help: impl Into<String>) -> Self {
        Self::new(Severity::Error, code, message.into(), help.into())
    }

    pub(crate) fn transient(self) -> Self {
        Self { is_transient: true, ..self }
    }

    pub(crate) fn at_node(self, node: impl Into<String>) -> Self {
        Self { node: Some(node.into()), ..self }
    }

    pub(crate) fn in_file(self, file: impl Into<PathBuf>) -> Self {
        Self { file: Some(file.into()), ..self }
    }

    pub(crate) fn at_position(self, line: usize, column: usize) -> Self {
        let narrow = |count| u32::try_from(count).unwrap_or(u32::MAX);
        Self { position: Some((narrow(line), narrow(column))), ..self }
    }
}

/// Up to three lines, with control characters escaped: what, where, and what to do.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{}]: {}", self.severity, self.code, Printable(&self.message))?;
        let file = match (&self.file, self.position) {
            (Some(file), Some((line, column))) => Some(format!("{}:{line}:{column}", file.display())),
            (Some(file), None) => Some(file.display().to_string()),
            (None, position) => position.map(|(line, column)| format!("line {line}, column {column}")),
        };
        let place: Vec<_> = file.into_iter().chain(self.node.as_ref().map(|node| format!("`{node}`"))).collect();
        if !place.is_empty() {
            write!(f, "\n    in: {}", Printable(place.join(", ")))?;
        }
        write!(f, "\n  help: {}", Printable(&self.help))
    }
}

/// Shows text from a file without letting it drive the terminal or reorder the line.
pub(crate) struct Printable<T>(pub(crate) T);

impl<T: fmt::Display> fmt::Display for Printable<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.to_string().chars().try_for_each(|letter| {
            let reorders = matches!(letter, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
            if letter.is_control() || reorders {
                write!(f, "{}", letter.escape_default())
            } else {
                f.write_char(letter)
            }
        })
    }
}

/// The first few items of a list that may be long, and how many more there are.
pub(crate) fn some_of(items: impl ExactSizeIterator<Item = String>) -> String {
    const SHOWN: usize = 10;
    let more = items.len().saturating_sub(SHOWN);
    let shown = items.take(SHOWN).collect::<Vec<_>>().join(", ");
    if more > 0 { format!("{shown} and {more} more") } else { shown }
}
