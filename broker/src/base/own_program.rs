//! Running this program again in another role, even after an upgrade has replaced or removed its files.
//!
//! `/proc` still leads to the program. A package may also bring libraries, which go with it. Those are held open,
//! and the new process preloads them from there.

use std::{
    env,
    ffi::{CStr, CString, OsStr, OsString, c_int, c_void},
    fs::File,
    os::{
        fd::{AsRawFd, FromRawFd},
        unix::{ffi::OsStrExt, process::CommandExt},
    },
    path::{Path, PathBuf},
    process::Command,
    sync::OnceLock,
};

use nix::libc::{dl_iterate_phdr, dl_phdr_info};
use rustix::io::{FdFlags, fcntl_setfd};

const PROGRAM: &str = "/proc/self/exe";
const PRELOAD: &str = "LD_PRELOAD";
/// It is set where `PRELOAD` is ours, to what that held before.
const PERSONS_PRELOAD: &str = "AQUARIUM_LD_PRELOAD";

static LIBRARIES: OnceLock<Vec<File>> = OnceLock::new();

/// By the paths that the loader took, which show whether it began at the program's folder. The kernel's do not.
fn loaded_libraries() -> Vec<PathBuf> {
    unsafe extern "C" fn note(library: *mut dl_phdr_info, _: usize, paths: *mut c_void) -> c_int {
        // SAFETY: the loader passes a valid record, whose name is a C string, and `paths` is the list below.
        let (name, paths) = unsafe { (CStr::from_ptr((*library).dlpi_name), &mut *paths.cast::<Vec<PathBuf>>()) };
        paths.push(OsStr::from_bytes(name.to_bytes()).into());
        0
    }
    let mut paths: Vec<PathBuf> = Vec::new();
    // SAFETY: `note` uses the list only during this call.
    unsafe { dl_iterate_phdr(Some(note), (&raw mut paths).cast()) };
    paths
}

fn name() -> OsString {
    env::args_os().next().unwrap_or("aquarium".into())
}

/// A descriptor that [`command`] has passed on is taken over, so that no app inherits it.
fn open(library: PathBuf) -> Option<File> {
    let passed_on = library.to_str().and_then(|path| path.strip_prefix("/proc/self/fd/")?.parse().ok());
    let Some(descriptor) = passed_on else { return File::open(library).ok() };
    // SAFETY: the loader has just read it, lists it once, and keeps no descriptor.
    let file = unsafe { File::from_raw_fd(descriptor) };
    fcntl_setfd(&file, FdFlags::CLOEXEC).ok().map(|()| file)
}

fn libraries() -> impl Iterator<Item = &'static File> {
    LIBRARIES.get().into_iter().flatten()
}

/// # Safety
/// It changes the environment, so there must be no other thread yet.
pub unsafe fn hold() {
    let program = env::current_exe().unwrap_or_default();
    let folder = program.parent().filter(|it| it.parent().is_some());
    let is_ours = |path: &PathBuf| path.starts_with("/proc") || folder.is_some_and(|it| path.starts_with(it));
    LIBRARIES.get_or_init(|| loaded_libraries().into_iter().filter(is_ours).filter_map(open).collect());
    // Apps must not inherit ours.
    if let Some(own) = env::var_os(PERSONS_PRELOAD) {
        // SAFETY: the caller's promise.
        unsafe {
            env::remove_var(PERSONS_PRELOAD);
            if own.is_empty() { env::remove_var(PRELOAD) } else { env::set_var(PRELOAD, own) }
        }
    }
    // `ps` would call it `exe`.
    if let Some(name) = Path::new(&name()).file_name().and_then(|it| CString::new(it.as_bytes()).ok()) {
        let _ = nix::sys::prctl::set_name(&name);
    }
}

/// Takes the folder in `/proc` of a process that has the libraries open.
fn preloading(holder: &str) -> Vec<(&'static str, OsString)> {
    let paths: String = libraries().map(|file| format!("/proc/{holder}/fd/{} ", file.as_raw_fd())).collect();
    if paths.is_empty() {
        return Vec::new();
    }
    let own = env::var_os(PRELOAD).unwrap_or_default();
    vec![(PRELOAD, [paths.as_ref(), &*own].join(OsStr::new(""))), (PERSONS_PRELOAD, own)]
}

/// What the program needs if other code than [`command`] starts it. They serve for as long as this process lives.
pub fn variables() -> Vec<(&'static str, OsString)> {
    preloading(&std::process::id().to_string())
}

/// It inherits the descriptors, since the HTTP server lets no other process look at its own.
pub fn command(role: &str) -> Command {
    let mut command = Command::new(PROGRAM);
    command.arg0(name()).arg(role).envs(preloading("self"));
    // SAFETY: it makes only system calls that are safe between fork and exec.
    unsafe { command.pre_exec(|| Ok(libraries().try_for_each(|file| fcntl_setfd(file, FdFlags::empty()))?)) };
    command
}
