//! `.mat`: XML that names a shader and its textures.

use std::path::{Path, PathBuf};

use filbert_assets::files::paths;
use filbert_assets::{PROJECT_FILE, Result, ShaderMaterial, excerpt};

use crate::sources::Sources;
use crate::text::Element;

pub fn read(sources: &mut Sources) -> Result<ShaderMaterial> {
    let root = Element::from_xml(&sources.read_text()?)?;
    root.expect("material")?;
    let shader = root.get("shader").ok_or_else(|| root.error("the material has no `shader`"))?;
    let folder = sources.folder();
    let project = folder.ancestors().find(|folder| folder.join(PROJECT_FILE).is_file());

    let wanted = format!("{}.wgsl", shader.trim());
    let by_name = || {
        let name = wanted.rsplit(['/', '\\']).next()?.to_lowercase();
        paths::walk(project?).into_iter().find(|file| paths::name_of(file).to_lowercase() == name)
    };
    let shader_file = match find_in_ancestors(&folder, project, &wanted).or_else(by_name) {
        Some(file) => {
            let file = sources.require("shader", &paths::relative(&folder, &file), root.line)?;
            Some(sources.reference(&file))
        }
        None => {
            let name = excerpt(&wanted);
            let cause = format!("there is no shader {name}; drawing unlit, with vertex colours");
            sources.warn(root.line, cause);
            None
        }
    };

    let mut textures = Vec::new();
    for texture in root.all("texture") {
        let name = texture.get("name").ok_or_else(|| texture.error("the texture has no `name`"))?;
        let written = texture.get("image").map(str::trim);
        let written =
            written.filter(|image| !image.is_empty() && !image.eq_ignore_ascii_case("none"));
        let image = written.map(|written| {
            let found =
                find_in_ancestors(&folder, project, written).map(|f| paths::relative(&folder, &f));
            sources.image(found.as_deref().unwrap_or(written), texture.line)
        });
        textures.push((name.to_owned(), image.transpose()?));
    }
    Ok(ShaderMaterial { shader: shader.to_owned(), shader_file, textures })
}

/// Finds a file by trying its path from `folder` and from each folder above it. A `.mat` writes
/// paths from its game's data folder, whose location is unknown. The search stops at the project's
/// root, or three levels up if there is no project.
fn find_in_ancestors(folder: &Path, project: Option<&Path>, written: &str) -> Option<PathBuf> {
    let depth = |path: &Path| path.components().count();
    let levels = project.map_or(3, |project| depth(folder) - depth(project));
    let bases = folder.ancestors().take(levels + 1);
    bases.map(|base| paths::resolve(base, written)).find(|path| path.is_file())
}
