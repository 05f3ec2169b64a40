//! Opening packs, whom to trust, and following a file.

use std::ffi::{c_char, c_void};
use std::fmt::Display;

use hullpack::{Digest, OpenOptions, PackWatcher, PublicKey, Trust};

use crate::handle::{Handle, HpPack, HpWatcher, unpoisoned};
use crate::memory::{self, Output, growing};
use crate::status::{Fault, HpStatus, Result, guard};
use crate::values::split_flags;

/// Accepts any intact pack, in place of `keys`. That detects damage, but not tampering.
pub const HP_OPEN_ANY_SIGNER: u32 = 1;
/// Reads the pack into memory of the library's own, so that nothing that happens to the original matters.
pub const HP_OPEN_COPY: u32 = 2;
/// A pack that is read in place must begin at a multiple of this many bytes.
pub const HP_PACK_ALIGNMENT: u32 = 64;

/// Whose packs to accept, and how to read them.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct HpOpenOptions {
    pub size: u32,
    /// Any of HP_OPEN_*.
    pub flags: u32,
    /// The public keys to trust, each as the text of a .pub file or as 64 hex digits.
    pub keys: *const *const c_char,
    pub key_count: usize,
    /// Unless null, the id of the only pack to accept, as 64 hex digits.
    pub expected_id: *const c_char,
    /// The most threads that check a large pack, counting the caller's. With 1 none is started, and 0 means 8.
    pub threads: u32,
}
growing!(HpOpenOptions through threads);

struct Opening {
    options: OpenOptions,
    trust: Trust,
    copies: bool,
    limits_threads: bool,
}

fn invalid(why: impl Display) -> Fault {
    HpStatus::InvalidArgument.because(why)
}

unsafe fn opening(options: *const HpOpenOptions) -> Result<Opening> {
    let HpOpenOptions { size: _, flags, keys, key_count, expected_id, threads } = memory::read(options)?;
    let [trusts_all, copies] = split_flags(flags, [HP_OPEN_ANY_SIGNER, HP_OPEN_COPY])?;
    let keys = memory::texts(keys, key_count)?.into_iter().map(|key| key.parse::<PublicKey>().map_err(invalid));
    let mut trust = match (trusts_all, key_count) {
        (true, 0) => Trust::any_signer(),
        (false, 1..) => Trust::keys(keys.collect::<Result<Vec<_>>>()?),
        _ => return Err(invalid("give either the keys to trust, or the flag HP_OPEN_ANY_SIGNER")),
    };
    if let Some(id) = memory::optional_text(expected_id)? {
        trust = trust.expecting_id(id.parse::<Digest>().map_err(invalid)?);
    }
    let options = if threads == 0 { OpenOptions::new() } else { OpenOptions::new().with_threads(threads as usize) };
    Ok(Opening { options, trust, copies, limits_threads: threads > 0 })
}

/// Maps a pack into memory, and checks its signature. Its geometry is checked when a shape is first needed.
///
/// Without HP_OPEN_COPY the file may be replaced as the cooker does it, but must not be written to while it is in use.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_pack_open(
    path: *const c_char,
    options: *const HpOpenOptions,
    pack: *mut HpPack,
) -> HpStatus {
    guard(|| {
        let (path, Opening { options, trust, copies, .. }) = (memory::text(path)?, opening(options)?);
        let open = if copies { OpenOptions::open_copy } else { OpenOptions::open };
        Output::one(pack)?.give(HpPack::new(open(&options, path, &trust)?))
    })
}

/// Memory of the caller's, who is told when it is no longer needed.
struct Loan {
    bytes: &'static [u8],
    release: Option<unsafe extern "C" fn(context: *mut c_void)>,
    context: *mut c_void,
}

// SAFETY: the header says that `release` may be called on any thread.
unsafe impl Send for Loan {}

impl AsRef<[u8]> for Loan {
    fn as_ref(&self) -> &[u8] {
        self.bytes
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        if let Some(release) = self.release {
            // SAFETY: it is called once, with the context that came with it.
            unsafe { release(self.context) }
        }
    }
}

/// Opens a pack in your own memory. It is read in place, so it must stay unchanged, and begin at a multiple of
/// HP_PACK_ALIGNMENT, unless you pass HP_OPEN_COPY.
///
/// Unless `release` is null, it is called exactly once, when no pack, shape or world needs the bytes any more, and also
/// if this call fails. That may be on any thread that calls the library, and it must not call the library itself.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_pack_open_memory(
    bytes: *const c_void,
    length: usize,
    release: Option<unsafe extern "C" fn(context: *mut c_void)>,
    context: *mut c_void,
    options: *const HpOpenOptions,
    pack: *mut HpPack,
) -> HpStatus {
    guard(|| {
        let mut loan = Loan { bytes: &[], release, context };
        loan.bytes = memory::bytes(bytes.cast(), length)?;
        let (pack, Opening { options, trust, copies, .. }) = (Output::one(pack)?, opening(options)?);
        if !copies && !bytes.addr().is_multiple_of(HP_PACK_ALIGNMENT as usize) {
            return Err(invalid("the pack does not begin at a multiple of 64 bytes; align it, or pass HP_OPEN_COPY"));
        }
        pack.give(HpPack::new(if copies {
            options.open_bytes(loan, &trust)
        } else {
            options.open_owner(loan, &trust)
        }?))
    })
}

/// Shapes and worlds keep what they need of it.
#[unsafe(no_mangle)]
pub extern "C" fn hp_pack_release(pack: HpPack) -> HpStatus {
    guard(|| pack.release())
}

/// Opens a pack and checks all of it, and then does the same for each new version of its file, on a thread of its own.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_watcher_open(
    path: *const c_char,
    options: *const HpOpenOptions,
    watcher: *mut HpWatcher,
    pack: *mut HpPack,
) -> HpStatus {
    guard(|| {
        let (mut watcher, pack) = (Output::one(watcher)?, Output::one(pack)?);
        let (path, Opening { options, trust, copies, limits_threads }) = (memory::text(path)?, opening(options)?);
        let (first, follower) = match copies {
            true if limits_threads => {
                return Err(HpStatus::Unsupported.because("a watcher that copies has no `threads`"));
            }
            true => PackWatcher::open_copy(path, &trust)?,
            false => PackWatcher::open_with(path, &trust, options)?,
        };
        watcher.push(HpWatcher::new(follower));
        pack.give(HpPack::new(first))
    })
}

/// Gives the newest version that has not been given, or a null handle. It never waits. A version that is damaged or
/// untrusted is an error, once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_watcher_poll(watcher: HpWatcher, pack: *mut HpPack) -> HpStatus {
    guard(|| {
        let pack = Output::one(pack)?;
        let news = unpoisoned(watcher.get()?.lock())?.poll().transpose()?;
        pack.give(news.map(HpPack::new).unwrap_or_default())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn hp_watcher_release(watcher: HpWatcher) -> HpStatus {
    guard(|| watcher.release())
}
