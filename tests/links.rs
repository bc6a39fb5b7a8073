//! The documentation's relative links, pictures and anchors lead somewhere.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use percent_encoding::percent_decode_str;
use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::support::{repository, write};

/// What a Markdown file links to, and the anchors that it offers.
#[derive(Default)]
struct Page {
    links: Vec<String>,
    anchors: BTreeSet<String>,
}

impl Page {
    fn read(path: &Path) -> Self {
        let (mut page, mut heading) = (Self::default(), None);
        for event in Parser::new_ext(&fs::read_to_string(path).unwrap(), Options::ENABLE_TABLES) {
            match event {
                Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
                    page.links.push(dest_url.into_string());
                }
                Event::Start(Tag::Heading { .. }) => heading = Some(String::new()),
                Event::Text(text) | Event::Code(text) => {
                    if let Some(heading) = &mut heading {
                        heading.push_str(&text);
                    }
                }
                Event::End(TagEnd::Heading(_)) => page.add_heading(&heading.take().unwrap()),
                _ => {}
            }
        }
        page
    }

    /// Makes an anchor as GitHub does. A heading that repeats gets `-1`, `-2` and so on.
    fn add_heading(&mut self, text: &str) {
        let mut slug = text.to_lowercase().replace(' ', "-");
        slug.retain(|letter| letter.is_alphanumeric() || "-_".contains(letter));
        let (mut anchor, mut repeats) = (slug.clone(), 0);
        while !self.anchors.insert(anchor) {
            repeats += 1;
            anchor = format!("{slug}-{repeats}");
        }
    }
}

fn markdown_under(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(markdown_under(&path));
        } else if is_markdown(&path) {
            files.push(path);
        }
    }
    files
}

fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "md")
}

/// The links of a page that lead to no file, or to no heading. Links to the web are not followed.
fn broken_links(page: &Path) -> Vec<String> {
    let mut targets = BTreeMap::new();
    let mut links = Page::read(page).links;
    links.retain(|link| !link.contains("://") && !link.starts_with("mailto:"));
    links.retain(|link| {
        let link = percent_decode_str(link).decode_utf8_lossy();
        let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
        let path = if file.is_empty() { page.to_owned() } else { page.with_file_name(file) };
        if anchor.is_empty() || !path.exists() || !is_markdown(&path) {
            return !path.exists();
        }
        !targets.entry(path).or_insert_with_key(|path| Page::read(path)).anchors.contains(anchor)
    });
    links
}

#[test]
fn every_link_in_the_documentation_resolves() {
    let root = repository();
    let mut pages =
        Vec::from(["README.md", "CONTRIBUTING.md", "CHANGELOG.md"].map(|it| root.join(it)));
    pages.extend(["docs", "examples"].iter().flat_map(|folder| markdown_under(&root.join(folder))));
    let mut broken = Vec::new();
    for page in pages {
        let name = page.strip_prefix(root).unwrap().display();
        broken.extend(broken_links(&page).iter().map(|link| format!("{name}: {link}")));
    }
    assert!(broken.is_empty(), "these links lead nowhere:\n{}", broken.join("\n"));
}

#[test]
fn the_readme_lists_every_page_of_the_manual() {
    let links = Page::read(&repository().join("README.md")).links;
    for entry in fs::read_dir(repository().join("docs")).unwrap() {
        let page = format!("docs/{}", entry.unwrap().file_name().display());
        assert!(!is_markdown(page.as_ref()) || links.contains(&page), "README.md lacks {page}");
    }
}

#[test]
fn missing_files_pictures_and_headings_are_found() {
    let folder = tempfile::tempdir().unwrap();
    write(&folder.path().join("docs/a b.md"), "# The `Ui` (C#)\n## Limits\n## Limits\n");
    let page = folder.path().join("index.md");
    write(
        &page,
        "# Top\n\
         [1](#top) [2](docs/a%20b.md#the-ui-c) [3](docs/a%20b.md#limits-1) [4](docs) `[5](code.md)`\n\
         [6](#bottom) ![7](gone.png)\n\n\
         | Table |\n|---|\n| [8](docs/a%20b.md#limits-2) [9](gone.md#top) |\n",
    );
    assert_eq!(
        broken_links(&page),
        ["#bottom", "gone.png", "docs/a%20b.md#limits-2", "gone.md#top"]
    );
}
