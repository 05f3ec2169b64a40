//! A pack as an asset.

use std::ops::Deref;

use bevy_asset::io::Reader;
use bevy_asset::{Asset, AssetLoader, LoadContext};
use bevy_ecs::error::BevyError;
use bevy_reflect::TypePath;
use hullpack::{Pack, Trust};

/// A `.hpk` file whose signature and geometry have been checked.
///
/// Bevy's asset sources give bytes, so a loaded one is a copy. To map a file, open it yourself and add it to `Assets`.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct CollisionPack(pub Pack);

impl Deref for CollisionPack {
    type Target = Pack;

    fn deref(&self) -> &Pack {
        &self.0
    }
}

#[derive(TypePath)]
pub(crate) struct Loader(pub(crate) Trust);

impl AssetLoader for Loader {
    type Asset = CollisionPack;
    type Settings = ();
    type Error = BevyError;

    async fn load(&self, reader: &mut dyn Reader, _: &(), _: &mut LoadContext<'_>) -> Result<CollisionPack, BevyError> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let pack = Pack::from_owner(bytes, &self.0)?;
        // Here, and not in the frame that spawns it.
        pack.acquire_all()?;
        Ok(CollisionPack(pack))
    }

    fn extensions(&self) -> &[&str] {
        &["hpk"]
    }
}
