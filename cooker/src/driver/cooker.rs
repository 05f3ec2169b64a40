//! The pipeline: import, validate, cook, assemble, sign.

use std::collections::HashSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use hullpack_schema::PayloadCooker;
use hullpack_schema::format::artifact::PayloadTag;
use hullpack_schema::format::sections::Section;

use crate::MeshVersion;
use crate::cook::{CookContext, CookMemory, Engine, close_seams, cook_payloads, cook_shapes};
use crate::description::Description;
use crate::import::{Gates, ImportOptions, Input, Unmarked, import};
use crate::pack::{CookedPack, SigningKey, assemble, check_budget, check_depth};
use crate::report::{Code, CookError, Diagnostic, Gate, Progress, Report, Severity};
use crate::store::{Cache, CacheSession, Caches, Memo, Output, RemoteCache, RemoteSession, Team};
use crate::validate::{Surveys, validate};

#[derive(Clone)]
struct Listener(Arc<dyn Fn(Progress) + Send + Sync>);

impl fmt::Debug for Listener {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Listener")
    }
}

/// Cooks files and descriptions into signed packs. It works on the current rayon pool, and threads can share one.
///
/// ```no_run
/// use hullpack_cooker::{Cache, Cooker, SigningKey};
///
/// let cooker = Cooker::new(SigningKey::read("studio.key")?).with_cache(Cache::new("target/shapes"));
/// let pack = cooker.cook_file("level.glb")?;
/// pack.report().diagnostics.iter().for_each(|diagnostic| eprintln!("{diagnostic}"));
/// pack.publish("level.hpk")?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Cooker {
    key: SigningKey,
    /// Whether the key is nobody's, because no pack will leave the process.
    is_keyless: bool,
    import: ImportOptions,
    strict: bool,
    gate: Gate,
    /// Said of the key by whoever chose it. It matters here only if its code is denied.
    key_note: Option<Diagnostic>,
    mesh_version: MeshVersion,
    /// In the order of their tags.
    engines: Vec<Engine>,
    cache: Option<Cache>,
    remote_cache: Option<RemoteCache>,
    progress: Listener,
    foreign_payloads: Vec<(String, PayloadTag)>,
    sections: Vec<Section<'static>>,
    surveys: Surveys,
    memory: CookMemory,
}

impl Cooker {
    /// A cooker that signs with `key`, and has no cache.
    pub fn new(key: SigningKey) -> Self {
        Self {
            key,
            is_keyless: false,
            import: ImportOptions::default(),
            strict: false,
            gate: Gate::default(),
            key_note: None,
            mesh_version: MeshVersion::default(),
            engines: Vec::new(),
            cache: None,
            remote_cache: None,
            progress: Listener(Arc::new(|_| ())),
            foreign_payloads: Vec::new(),
            sections: Vec::new(),
            surveys: Surveys::default(),
            memory: CookMemory::default(),
        }
    }

    /// Makes warnings errors, but for that of a shared cache, which says nothing about the pack.
    #[must_use]
    pub fn strict(self, strict: bool) -> Self {
        Self { strict, ..self }
    }

    /// Makes the warnings with a code notes, overriding the configuration's `[diagnostics]`. An error stays one.
    #[must_use]
    pub fn allow(self, code: Code) -> Self {
        Self { gate: Gate::allowing(code).over(self.gate), ..self }
    }

    /// Makes the notes and warnings with a code errors, except on nodes for which a rule or a mark allows it.
    #[must_use]
    pub fn deny(self, code: Code) -> Self {
        Self { gate: Gate::denying(code).over(self.gate), ..self }
    }

    /// Reads this configuration instead of the nearest `hullpack.toml` above each input.
    #[must_use]
    pub fn with_config(mut self, path: impl Into<PathBuf>) -> Self {
        self.import.config = Some(path.into());
        self
    }

    /// Says what becomes of glTF meshes that have no collision mark, overriding the configuration.
    #[must_use]
    pub fn with_unmarked(mut self, unmarked: Unmarked) -> Self {
        self.import.unmarked = Some(unmarked);
        self
    }

    /// Skips the custom properties, physics extensions and names of glTF files. Rules still apply.
    #[must_use]
    pub fn ignore_marks(mut self, ignore: bool) -> Self {
        self.import.ignore_marks = ignore;
        self
    }

    /// Stores triangle meshes in an earlier layout, for a game whose runtime does not read the latest.
    #[must_use]
    pub fn with_mesh_version(self, mesh_version: MeshVersion) -> Self {
        Self { mesh_version, ..self }
    }

    /// Also stores what a physics engine makes of each hull, mesh and height field. That changes no shape's id.
    #[must_use]
    pub fn with_payload(mut self, engine: impl PayloadCooker + 'static) -> Self {
        self.engines.retain(|other| other.0.tag() != engine.tag());
        self.engines.push(Engine(Arc::new(engine)));
        self.engines.sort_by_key(|engine| engine.0.tag());
        self
    }

    /// Reuses the shapes that earlier cooks left in a cache. Packs come out the same, byte for byte.
    #[must_use]
    pub fn with_cache(self, cache: Cache) -> Self {
        Self { cache: Some(cache), ..self }
    }

    /// Fetches costly shapes that are not in the local cache from a shared one, and uploads those that it had to cook.
    ///
    /// It accepts only entries from the `signer` of an input's `hullpack.toml`, or from the `signers` under
    /// `[remote_cache]` there, and uploads only if its own key is among those. Packs come out the same, byte for byte.
    #[must_use]
    pub fn with_remote_cache(self, cache: RemoteCache) -> Self {
        Self { remote_cache: Some(cache), ..self }
    }

    pub(crate) fn with_cache_if_none(self, cache: Cache) -> Self {
        Self { cache: self.cache.or(Some(cache)), ..self }
    }

    /// A cooker for one input, which keeps what each stage made of it from one cook to the next.
    pub(super) fn remembering(&self) -> Self {
        let memory = CookMemory { source_hashes: Memo::remembering(), products: Memo::remembering() };
        let mut cooker = Self { surveys: Memo::remembering(), memory, ..self.clone() };
        cooker.import.meshes = Memo::remembering();
        cooker
    }

    /// A cooker for one input, which makes a triangle mesh of all that the game draws, whatever its marks and rules say.
    #[cfg(feature = "cli")]
    pub(crate) fn of_render_meshes(&self) -> Self {
        let mut cooker = Self { import: self.import.clone(), ..Self::keyless() };
        cooker.import.render_meshes = true;
        cooker.remembering()
    }

    /// Calls `listener`, from any thread, as cooks advance.
    #[must_use]
    pub fn with_progress(self, listener: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { progress: Listener(Arc::new(listener)), ..self }
    }

    /// A cooker for packs that are only checked or shown, which artists must be able to do without any key.
    #[cfg(feature = "cli")]
    pub(crate) fn keyless() -> Self {
        Self { is_keyless: true, ..Self::new(SigningKey::from_seed([0; 32])) }
    }

    #[cfg(feature = "cli")]
    pub(crate) fn with_key_note(self, key_note: Option<Diagnostic>) -> Self {
        Self { key_note, ..self }
    }

    /// Tags the payload of the shape with this name as another backend's, to test readers.
    #[doc(hidden)]
    #[must_use]
    pub fn with_foreign_payload(mut self, shape: &str, backend: &str, version: u64, platform: &str) -> Self {
        self.foreign_payloads.push((shape.to_owned(), PayloadTag::new(backend, version, platform)));
        self
    }

    /// Adds a section to the manifest, to test readers.
    #[doc(hidden)]
    #[must_use]
    pub fn with_section(mut self, kind: &'static str, version: u32, required: bool, bytes: &'static [u8]) -> Self {
        self.sections.push(Section { kind, version, required, bytes });
        self
    }

    /// Cooks a description. It has no configuration, so a shared cache is trusted with this cooker's own key alone.
    pub fn cook(&self, description: &Description) -> Result<CookedPack, CookError> {
        self.run(description.clone(), &Gates::default(), &Team::of([self.key.public_key()]), Report::default())
    }

    /// Cooks a `.gltf`, `.glb` or `.shapes.json` file.
    pub fn cook_file(&self, path: impl AsRef<Path>) -> Result<CookedPack, CookError> {
        self.cook_for(path.as_ref(), &[])
    }

    /// Cooks the bytes of a `.glb`, or of a `.gltf` with embedded buffers.
    ///
    /// It reads no file but the one given to [`with_config`](Self::with_config), so it suits levels that players upload.
    pub fn cook_gltf(&self, bytes: impl AsRef<[u8]>) -> Result<CookedPack, CookError> {
        self.cook_input(Input::Gltf(bytes.as_ref()), &[])
    }

    /// Cooks the text of a `.shapes.json` file. It too reads no file but a configuration that was given.
    ///
    /// ```
    /// use hullpack_cooker::{Code, Cooker, SigningKey};
    ///
    /// let text = r#"{"shapes": {"ball": {"sphere": {"radius": 1}}}, "bodies": [{"shape": "bal"}]}"#;
    /// let error = Cooker::new(SigningKey::generate()?).cook_shapes_json(text).unwrap_err();
    /// let fault = &error.report().diagnostics[0];
    /// assert_eq!((fault.code, fault.help.as_str()), (Code::UnknownShape, "Did you mean `ball`?"));
    /// # Ok::<(), hullpack_cooker::SigningKeyError>(())
    /// ```
    pub fn cook_shapes_json(&self, text: &str) -> Result<CookedPack, CookError> {
        self.cook_input(Input::ShapesJson(text), &[])
    }

    /// Cooks a file, unless one of the `outputs` could not be written. That is found before the slow work.
    pub(super) fn cook_for(&self, source: &Path, outputs: &[Output]) -> Result<CookedPack, CookError> {
        let check = |output: &Output| output.check_against([&source.to_owned()]).and_then(|()| output.check());
        outputs.iter().try_for_each(check).map_err(|fault| Report::of(source).fail(fault))?;
        self.cook_input(Input::File(source), outputs)
    }

    fn cook_input(&self, input: Input, outputs: &[Output]) -> Result<CookedPack, CookError> {
        let mut imported = import(input, &self.import);
        let key = self.key.public_key();
        if let Some(signer) = imported.signer.filter(|&signer| !self.is_keyless && signer != key) {
            imported.diagnostics.push(Diagnostic::error(
                Code::InvalidKey,
                format!("the configuration names the signer {signer}, but the key is that of {key}"),
                "Give the signer's private key with --key or HULLPACK_KEY, or change `signer` in hullpack.toml.",
            ));
        }
        let report = Report {
            diagnostics: imported.diagnostics,
            dependencies: imported.dependencies,
            ..input.path().map(Report::of).unwrap_or_default()
        };
        if let Err(fault) = outputs.iter().try_for_each(|output| output.check_against(&report.dependencies)) {
            return Err(Report { diagnostics: Vec::new(), ..report }.fail(fault));
        }
        let team = Team::of(imported.cache_signers.into_iter().chain(imported.signer));
        self.run(imported.description, &imported.gates, &team, report)
    }

    /// No stage stops at a fault, so that one run reports them all.
    fn run(
        &self,
        description: Description,
        gates: &Gates,
        team: &Team,
        mut report: Report,
    ) -> Result<CookedPack, CookError> {
        let (mut description, mut world_scales) = validate(description, &self.surveys, &mut report.diagnostics);
        close_seams(&mut description, &mut world_scales);
        let context = CookContext::new(
            &self.memory,
            self.caches(team),
            &*self.progress.0,
            self.mesh_version,
            &self.foreign_payloads,
        );
        let cooked = cook_shapes(&description.shapes, &world_scales, &context, &mut report.diagnostics);
        check_depth(&cooked.shapes, &mut report.diagnostics);
        let payloads = cook_payloads(&cooked.shapes, &self.engines, &context, &mut report.diagnostics);
        context.close(&mut report);
        self.import.meshes.end_round();
        self.surveys.end_round();
        self.memory.source_hashes.end_round();
        self.memory.products.end_round();

        let mut counted = HashSet::new();
        let distinct = cooked.shapes.iter().filter(|shape| counted.insert(shape.artifact.digest));
        report.triangles = distinct.map(|shape| shape.triangles).sum();
        report.shapes = cooked.shapes.len();
        count_members(&description, &mut report);
        report.diagnostics.extend(self.key_note.clone().filter(|note| self.gate_at(gates, None).denies(note.code)));

        // What is broken cannot be laid out, and its weight would mislead.
        let content = (!report.has_errors()).then(|| assemble(&description, &cooked, &payloads, &self.sections));
        report
            .diagnostics
            .extend(content.iter().flat_map(|content| check_budget(&description, &cooked, content.size())));
        self.settle(gates, &mut report);
        match content {
            Some(content) if !report.has_errors() => Ok(CookedPack::sign(content, &self.key, report)),
            _ => Err(CookError::new(report)),
        }
    }

    fn caches<'a>(&'a self, team: &'a Team) -> Caches<'a> {
        let key = (!self.is_keyless).then(|| self.key.secret());
        let remote = self.remote_cache.as_ref().map(|cache| RemoteSession::new(cache, team, key));
        Caches { local: self.cache.as_ref().map(CacheSession::new), remote, team }
    }

    /// Says why one node of a file collides as it does. It imports and validates, and cooks nothing.
    #[cfg(feature = "cli")]
    pub(crate) fn explain(&self, path: &Path, node: &str) -> (Option<crate::import::Explanation>, Report) {
        let mut options = self.import.clone();
        options.explain = Some(node.to_owned());
        let imported = import(Input::File(path), &options);
        let mut report = Report { diagnostics: imported.diagnostics, ..Report::of(path) };
        validate(imported.description, &self.surveys, &mut report.diagnostics);
        self.settle(&imported.gates, &mut report);
        (imported.explanation, report)
    }

    /// The nearest word wins: a node's or a rule's, then this cooker's, then the project's.
    fn gate_at(&self, gates: &Gates, node: Option<&str>) -> Gate {
        gates.at(node).over(self.gate).over(gates.of_project())
    }

    /// Gives each diagnostic its file and its final severity, and drops the repeats that variants of one shape cause.
    fn settle(&self, gates: &Gates, report: &mut Report) {
        let mut seen = HashSet::new();
        report.diagnostics.retain(|diagnostic| seen.insert(diagnostic.clone()));
        for diagnostic in &mut report.diagnostics {
            diagnostic.file = diagnostic.file.take().or_else(|| report.source.clone());
            self.gate_at(gates, diagnostic.node.as_deref()).apply(diagnostic);
            if self.strict && diagnostic.severity == Severity::Warning && diagnostic.code.bears_on_pack() {
                diagnostic.severity = Severity::Error;
            }
        }
    }
}

fn count_members(Description { bodies, joints, markers, .. }: &Description, report: &mut Report) {
    let (bodies, markers) = (bodies.iter().map(|body| &body.prefab), markers.iter().map(|marker| &marker.prefab));
    report.prefabs = bodies.clone().chain(markers.clone()).flatten().collect::<HashSet<_>>().len();
    report.bodies = bodies.filter(|prefab| prefab.is_none()).count();
    report.joints = joints.iter().filter(|joint| joint.prefab.is_none()).count();
    report.markers = markers.filter(|prefab| prefab.is_none()).count();
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remembered_shape_is_forgotten_when_the_signers_of_the_shared_cache_change() {
        let folder = tempfile::tempdir().unwrap();
        let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
        let key = SigningKey::from_seed([1; 32]);
        write("own.pub", &key.public_key().to_pem());
        write("hullpack.toml", "remote_cache.signers = ['own.pub']");
        write("a.shapes.json", r#"{"shapes": {"a": {"hull": {"points": [[0,0,0], [1,0,0], [0,1,0], [0,0,1]]}}}}"#);

        let cooker = Cooker::new(key).remembering();
        let cooked = || cooker.cook_file(folder.path().join("a.shapes.json")).unwrap().report().cooked;
        assert_eq!([cooked(), cooked()], [1, 0]);
        write("hullpack.toml", "");
        assert_eq!(cooked(), 1);
    }
}
