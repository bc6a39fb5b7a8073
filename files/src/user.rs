//! Filbert's folders among the user's own. Each is `None` if the user has no home folder.
//!
//! | Folder | Linux | macOS | Windows |
//! |---|---|---|---|
//! | [`data`] | `~/.local/share` | `~/Library/Application Support` | `%LOCALAPPDATA%` |
//! | [`config`] | `~/.config` | `~/.config` | `%APPDATA%` |
//! | [`cache`] | `~/.cache` | `~/.cache` | `%LOCALAPPDATA%` |
//!
//! Each is `filbert` in the folder above, except that the cache on Windows is `filbert\cache`.
//!
//! `XDG_DATA_HOME`, `XDG_CONFIG_HOME` and `XDG_CACHE_HOME` replace the folders that they name.
//! Windows reads none of the three, and macOS does not read `XDG_DATA_HOME`.

use std::path::PathBuf;

use etcetera::base_strategy::{BaseStrategy, choose_base_strategy, choose_native_strategy};

const NAME: &str = "filbert";

/// Where saved games, unpacked samples and an installed .NET go.
pub fn data() -> Option<PathBuf> {
    let folders = choose_native_strategy().ok()?;
    // Windows copies its roaming data folder between machines at each login. Use the local one,
    // which `etcetera` calls the cache folder.
    Some(if cfg!(windows) { folders.cache_dir() } else { folders.data_dir() }.join(NAME))
}

/// Where the editor's layout and its list of recent projects go.
pub fn config() -> Option<PathBuf> {
    Some(choose_base_strategy().ok()?.config_dir().join(NAME))
}

/// Where compiled C# goes. Anything there can be built again.
pub fn cache() -> Option<PathBuf> {
    let folder = choose_base_strategy().ok()?.cache_dir().join(NAME);
    // On Windows that is the data folder, which must outlast the clearing of the cache.
    Some(if cfg!(windows) { folder.join("cache") } else { folder })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deleting_the_cache_deletes_no_data() {
        assert!(!data().unwrap().starts_with(cache().unwrap()));
    }
}
