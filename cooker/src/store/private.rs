//! Files that only the user may read.

use std::io;
use std::path::Path;

use tempfile::NamedTempFile;

/// A temporary file in `folder`. It is private from the start, so that nobody can have it open when a secret goes in.
pub(crate) fn private_file_in(folder: &Path) -> io::Result<NamedTempFile> {
    #[cfg(windows)]
    return tempfile::Builder::new().make_in(folder, windows::create_private);
    // Its mode is 0600.
    #[cfg(not(windows))]
    NamedTempFile::new_in(folder)
}

/// A new file would inherit its folder's access list, which outside the user's profile lets every user read.
#[cfg(windows)]
#[expect(unsafe_code, reason = "the standard library cannot create a file with an access list")]
mod windows {
    use std::fs::File;
    use std::os::windows::ffi::OsStrExt;
    use std::os::windows::io::{AsRawHandle, FromRawHandle, HandleOrInvalid, OwnedHandle};
    use std::path::Path;
    use std::{io, ptr};

    use windows_sys::Win32::Foundation::GENERIC_WRITE;
    use windows_sys::Win32::Security::{
        ACL, ACL_REVISION, AddAccessAllowedAce, GetTokenInformation, InitializeAcl, InitializeSecurityDescriptor,
        SE_DACL_PROTECTED, SECURITY_ATTRIBUTES, SECURITY_DESCRIPTOR, SetSecurityDescriptorControl,
        SetSecurityDescriptorDacl, TOKEN_QUERY, TOKEN_USER, TokenUser,
    };
    use windows_sys::Win32::Storage::FileSystem::{
        CREATE_NEW, CreateFileW, FILE_ALL_ACCESS, FILE_ATTRIBUTE_NORMAL, FILE_SHARE_DELETE, FILE_SHARE_READ,
    };
    use windows_sys::Win32::System::Threading::{GetCurrentProcess, OpenProcessToken};

    /// Aligned room for a header and one security id, which has at most 68 bytes.
    type Buffer = [usize; 32];
    const BUFFER_SIZE: u32 = size_of::<Buffer>() as u32;
    const DESCRIPTOR_REVISION: u32 = 1;

    /// Creates a file whose access list names the user alone, and inherits nothing.
    pub(super) fn create_private(path: &Path) -> io::Result<File> {
        let mut list = list_of_user_alone()?;
        let mut descriptor = SECURITY_DESCRIPTOR::default();
        let descriptor = (&raw mut descriptor).cast();
        // SAFETY: the descriptor is writable, and the list is sound and outlives it.
        unsafe {
            check(InitializeSecurityDescriptor(descriptor, DESCRIPTOR_REVISION))?;
            check(SetSecurityDescriptorDacl(descriptor, true.into(), list.as_mut_ptr().cast(), false.into()))?;
            check(SetSecurityDescriptorControl(descriptor, SE_DACL_PROTECTED, SE_DACL_PROTECTED))?;
        }
        let size = size_of::<SECURITY_ATTRIBUTES>() as u32;
        let attributes = SECURITY_ATTRIBUTES { nLength: size, lpSecurityDescriptor: descriptor, bInheritHandle: 0 };
        let name = Vec::from_iter(path.as_os_str().encode_wide().chain([0]));
        let (sharing, flags) = (FILE_SHARE_READ | FILE_SHARE_DELETE, FILE_ATTRIBUTE_NORMAL);
        // SAFETY: the name ends in a zero, and the call gives a handle that is ours, or the invalid one.
        let handle = unsafe {
            let raw =
                CreateFileW(name.as_ptr(), GENERIC_WRITE, sharing, &attributes, CREATE_NEW, flags, ptr::null_mut());
            HandleOrInvalid::from_raw_handle(raw)
        };
        OwnedHandle::try_from(handle).map(File::from).map_err(|_| io::Error::last_os_error())
    }

    fn list_of_user_alone() -> io::Result<Buffer> {
        let (mut token, mut user, mut length, mut list) = (ptr::null_mut(), Buffer::default(), 0, Buffer::default());
        // SAFETY: each call gets a buffer with its true size, and what it writes is read only if it succeeds.
        unsafe {
            check(OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &mut token))?;
            let (token, user) = (OwnedHandle::from_raw_handle(token), user.as_mut_ptr().cast::<TOKEN_USER>());
            check(GetTokenInformation(token.as_raw_handle(), TokenUser, user.cast(), BUFFER_SIZE, &mut length))?;
            let list = list.as_mut_ptr().cast::<ACL>();
            check(InitializeAcl(list, BUFFER_SIZE, ACL_REVISION))?;
            check(AddAccessAllowedAce(list, ACL_REVISION, FILE_ALL_ACCESS, (*user).User.Sid))?;
        }
        Ok(list)
    }

    fn check(succeeded: i32) -> io::Result<()> {
        if succeeded == 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
    }
}
