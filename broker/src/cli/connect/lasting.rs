//! A path of the program that lasts. `uvx`, `pipx run` and `npx` run it from a cache, which they may empty at any time.

use std::{
    env, fs, io,
    path::{Path, PathBuf},
};

use aquarium_protocols::{Error, Result};

use crate::base::paths;

/// Where the program of the wheel and of the npm package finds its libraries, from its own folder.
const LIBRARIES: &str = "../../aquarium_desktop.libs";

pub fn is_in_a_cache(program: &Path) -> bool {
    // npm's and uv's are known by their own folders, wherever a setting has put them.
    let is_cache = |name: &str| [".cache", "_npx"].contains(&name) || name.starts_with("archive-v");
    let moved = env::var_os("XDG_CACHE_HOME").and_then(|dir| fs::canonicalize(dir).ok());
    moved.is_some_and(|dir| program.starts_with(dir)) || program.iter().filter_map(|name| name.to_str()).any(is_cache)
}

/// Every version gets the same path, so copying a later one upgrades each client.
pub fn copy_out(program: &Path) -> Result<PathBuf> {
    let copy = paths::profiles_dir().with_file_name("connected/program/bin/aquarium");
    let copy_all = || {
        for library in fs::read_dir(program.with_file_name(LIBRARIES)).into_iter().flatten() {
            let library = library?;
            replace(&library.path(), &copy.with_file_name(LIBRARIES).join(library.file_name()))?;
        }
        replace(program, &copy)
    };
    copy_all()
        .map_err(|cause| Error::io(format_args!("copy the program out of a cache to {}", copy.display()), cause))?;
    Ok(copy)
}

/// In one step, since a server may be running the old file.
fn replace(source: &Path, target: &Path) -> io::Result<()> {
    let folder = target.with_file_name("");
    fs::create_dir_all(&folder)?;
    let draft = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
    fs::copy(source, &draft)?;
    Ok(draft.persist(target)?)
}
