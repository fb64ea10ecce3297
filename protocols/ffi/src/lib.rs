//! The C library; `aquarium.h` documents it.
//!
//! The work is done by an `aquarium` process, so the caller's gets no runtime, thread or signal handler from it.

use std::{
    env,
    ffi::{CStr, CString, c_char},
    io::{BufRead, BufReader, Write},
    net::Shutdown,
    os::{
        fd::OwnedFd,
        unix::{net::UnixStream, process::CommandExt},
    },
    panic::{AssertUnwindSafe, catch_unwind},
    process::{Child, Command},
    ptr,
    sync::{Mutex, PoisonError},
};

use aquarium_protocols::{Code, Delivery, Error, Result, answer::envelope};
use serde_json::{Map, Value, json};

const ABI_VERSION: u32 = 1;

pub struct Handle {
    helper: Child,
    /// A socket and not a pipe, since writing to a closed pipe would raise SIGPIPE in the caller.
    link: Mutex<BufReader<UnixStream>>,
}

fn json_object(text: Option<&str>, what: &str) -> Result<Map<String, Value>> {
    serde_json::from_str(text.filter(|text| !text.trim().is_empty()).unwrap_or("{}")).map_err(|fault| {
        Error::invalid(format!("the {what} are not a JSON object: {fault}"), r#"Write them as in {"session": "a"}."#)
    })
}

fn flags(name: &str, value: &Value) -> Vec<String> {
    let flag = format!("--{}", name.replace('_', "-"));
    match value {
        Value::Null | Value::Bool(false) => Vec::new(),
        Value::Bool(true) => vec![flag],
        Value::Array(items) => items.iter().flat_map(|item| flags(name, item)).collect(),
        Value::String(text) => vec![format!("{flag}={text}")],
        other => vec![format!("{flag}={other}")],
    }
}

impl Handle {
    fn open(options: Option<&str>) -> Result<Self> {
        let mut options = json_object(options, "options")?;
        let program = options.shift_remove("program").and_then(|it| it.as_str().map(Into::into));
        let program = program.or_else(|| env::var_os("AQUARIUM_PROGRAM")).unwrap_or("aquarium".into());
        let start = || {
            let (ours, theirs) = UnixStream::pair()?;
            let mut command = Command::new(&program);
            command
                .args(["--output=json", "library"])
                .args(options.iter().flat_map(|(name, value)| flags(name, value)));
            command.stdin(OwnedFd::from(theirs.try_clone()?)).stdout(OwnedFd::from(theirs)).process_group(0);
            Ok(Self { helper: command.spawn()?, link: Mutex::new(BufReader::new(ours)) })
        };
        let handle = start().map_err(|cause: std::io::Error| {
            let hint = "Put aquarium on PATH, or give its path as the option program.";
            Error::new(Code::MissingDependency, format!("could not run {}: {cause}", program.display()), hint)
        })?;
        let greeting: Value = serde_json::from_str(&handle.exchange("")?).map_err(Error::internal)?;
        match greeting.get("error") {
            Some(error) => Err(serde_json::from_value(error.clone()).unwrap_or_else(Error::internal)),
            None => Ok(handle),
        }
    }

    fn exchange(&self, request: &str) -> Result<String> {
        let mut link = self.link.lock().unwrap_or_else(PoisonError::into_inner);
        let ended =
            Error::new(Code::SessionNotFound, "the aquarium process has ended", "Close this handle, and open another.");
        link.get_mut().write_all(request.as_bytes()).map_err(|_| ended.clone())?;
        let mut line = String::new();
        match link.read_line(&mut line) {
            Ok(_) if line.pop() == Some('\n') => Ok(line),
            _ => Err(ended.after(Delivery::DeliveryUncertain)),
        }
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        let _ = self.link.get_mut().unwrap_or_else(PoisonError::into_inner).get_ref().shutdown(Shutdown::Both);
        let _ = self.helper.wait();
    }
}

fn without_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(Error::internal("the call hit a bug in libaquarium")))
}

fn to_c(json: String) -> *mut c_char {
    // JSON escapes NUL, so there is none.
    CString::new(json).unwrap_or_default().into_raw()
}

/// # Safety
/// `text` is null, or a string that ends in NUL and outlives the result.
unsafe fn from_c<'a>(text: *const c_char) -> Result<Option<&'a str>> {
    // SAFETY: it is not null here, and the caller vouches for the rest.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) }.to_str());
    text.transpose().map_err(|fault| Error::invalid(format!("a string is not UTF-8: {fault}"), "Encode it as UTF-8."))
}

#[unsafe(no_mangle)]
pub extern "C" fn aquarium_abi_version() -> u32 {
    ABI_VERSION
}

/// # Safety
/// `options` is null or a string, and `error` is null or can be written.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn aquarium_open(options: *const c_char, error: *mut *mut c_char) -> *mut Handle {
    // SAFETY: the header asks this of the caller.
    let (options, error) = unsafe { (from_c(options), error.as_mut()) };
    let opened = without_panic(|| Handle::open(options?));
    if let Some(error) = error {
        *error =
            opened.as_ref().err().map_or(ptr::null_mut(), |it| to_c(envelope("open", &Err(it.clone())).to_string()));
    }
    opened.map_or(ptr::null_mut(), |handle| Box::into_raw(Box::new(handle)))
}

/// # Safety
/// `handle` is null or open, and the others are null or strings.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn aquarium_call(
    handle: *const Handle,
    tool: *const c_char,
    arguments: *const c_char,
) -> *mut c_char {
    // SAFETY: the header asks this of the caller.
    let (handle, tool, arguments) = unsafe { (handle.as_ref(), from_c(tool), from_c(arguments)) };
    let name = tool.clone().ok().flatten().unwrap_or_default();
    let answered = without_panic(|| {
        let handle = handle.ok_or_else(|| Error::invalid("the handle is NULL", "Get one from aquarium_open."))?;
        let (args, directory) = (json_object(arguments?, "arguments")?, env::current_dir().unwrap_or_default());
        let request = json!({"tool": tool?.unwrap_or_default(), "args": args, "directory": directory.to_str()});
        handle.exchange(&format!("{request}\n"))
    });
    to_c(answered.unwrap_or_else(|error| envelope(name, &Err(error)).to_string()))
}

/// # Safety
/// `envelope` is null, or came from this library and has not been freed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn aquarium_free(envelope: *mut c_char) {
    if !envelope.is_null() {
        // SAFETY: it came from `CString::into_raw` in `to_c`.
        drop(unsafe { CString::from_raw(envelope) });
    }
}

/// # Safety
/// `handle` is null, or open and in use by no other thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn aquarium_close(handle: *mut Handle) {
    if !handle.is_null() {
        // SAFETY: it came from `Box::into_raw` in `aquarium_open`.
        let handle = unsafe { Box::from_raw(handle) };
        let _ = catch_unwind(AssertUnwindSafe(|| drop(handle)));
    }
}
