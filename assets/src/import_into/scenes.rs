//! Chooses paths for imported scenes.
//!
//! Scenes may refer to each other in a cycle, so a scene's text is known only once all have paths.
//! But whether an existing file can be reused depends on that text, so the choice is repeated until
//! it is stable.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::plan::{Content, Plan};
use crate::data::{AssetLink, Data};
use crate::error::Result;
use crate::files::{FileKind, paths};
use crate::scene::Scene;

/// Where an imported file goes.
#[derive(Clone)]
pub(super) enum Target {
    File(PathBuf),
    /// A free path, for a file that is missing from the source project too.
    Missing(PathBuf),
    /// Wherever the scene with this index goes.
    Scene(usize),
}

pub(super) struct IncomingScene {
    pub scene: Scene,
    /// The path that it had in its own project.
    pub destination: PathBuf,
    pub links: FxHashMap<AssetLink, Target>,
}

/// Adds the scenes to the plan, and returns their paths.
pub(super) fn choose_paths(plan: &mut Plan, scenes: &[IncomingScene]) -> Result<Vec<PathBuf>> {
    let mut choices: Vec<_> = scenes.iter().map(|it| plan.choices(&it.destination)).collect();
    let mut next_destination = |plan: &mut Plan, number: usize| {
        let is_usable = |to: &PathBuf| {
            plan.is_free(to) || (!plan.has(to) && scenes[number].is_at(plan, to, None))
        };
        let to = choices[number].find(is_usable).expect("the numbers have no end");
        plan.add(&to, Content::Reserved).map(|()| to)
    };
    let mut destinations =
        (0..scenes.len()).map(|it| next_destination(plan, it)).collect::<Result<Vec<_>>>()?;

    let mut users = vec![Vec::new(); scenes.len()];
    for (user, scene) in scenes.iter().enumerate() {
        for target in scene.links.values() {
            if let Target::Scene(used) = *target {
                users[used].push(user);
            }
        }
    }
    // An existing file that seemed to be a copy may turn out to refer to other scenes. The scene
    // then needs another path, and the scenes that use it are checked again.
    let mut unchecked: Vec<_> = (0..scenes.len()).collect();
    while let Some(number) = unchecked.pop() {
        let to = &destinations[number];
        if to.exists() && !scenes[number].is_at(plan, to, Some(&destinations)) {
            plan.remove(to);
            destinations[number] = next_destination(plan, number)?;
            unchecked.extend(users[number].iter().chain([&number]));
        }
    }

    for (incoming, to) in scenes.iter().zip(&destinations) {
        let text = text_with_links(incoming.scene.clone(), |link| {
            let to = incoming.path_of(link, &destinations);
            let is_missing = matches!(incoming.links[link], Target::Missing(_));
            AssetLink {
                path: paths::relative(plan.root(), to),
                id: (!is_missing).then(|| plan.assets.id_of(to)),
            }
        });
        plan.add(to, Content::Text(text))?;
    }
    Ok(destinations)
}

impl Target {
    /// The target's path, given the scenes' paths. A scene that has no path yet gives a
    /// placeholder.
    pub fn path<'a>(&'a self, destinations: &'a [PathBuf]) -> &'a Path {
        match self {
            Self::File(path) | Self::Missing(path) => path,
            Self::Scene(number) => {
                destinations.get(*number).map_or(Path::new("any.scene"), PathBuf::as_path)
            }
        }
    }
}

impl IncomingScene {
    fn path_of<'a>(&'a self, link: &AssetLink, destinations: &'a [PathBuf]) -> &'a Path {
        self.links[link].path(destinations)
    }

    /// Whether the file at `to` is a copy of this scene. If `destinations` is `None`, links to
    /// other scenes are not compared.
    fn is_at(&self, plan: &Plan, to: &Path, destinations: Option<&[PathBuf]>) -> bool {
        let Ok(there) = plan.assets.project().load_scene(to) else { return false };
        let compared = |path: &Path| match destinations.is_none()
            && FileKind::of(path) == Some(FileKind::Scene)
        {
            true => AssetLink::default(),
            false => AssetLink { path: path.to_string_lossy().into_owned(), id: None },
        };
        let target =
            |link: &AssetLink| plan.assets.path_of(plan.assets.follow(link)).unwrap_or_default();
        let own = |link: &AssetLink| compared(self.path_of(link, destinations.unwrap_or_default()));
        text_with_links(there, |link| compared(&target(link)))
            == text_with_links(self.scene.clone(), own)
    }
}

fn text_with_links(mut scene: Scene, relink: impl Fn(&AssetLink) -> AssetLink) -> String {
    let mut new = FxHashMap::default();
    scene.visit_data(|data| match data {
        Data::Asset(link) if !link.path.is_empty() => {
            *link = new.entry(link.clone()).or_insert_with(|| relink(link)).clone();
        }
        _ => {}
    });
    scene.to_text()
}
