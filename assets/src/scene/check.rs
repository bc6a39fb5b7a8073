//! Finds everything that is wrong with a scene. Loading stops at the first fatal fault, and only
//! logs the others.

use std::fmt::Display;

use filbert_ecs::prelude::*;
use filbert_ecs::reflect::Shape;
use filbert_scene::{AssetId, StableId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Scene;
use super::diagnostic::{Reported, Severity};
use super::prefab::Expansion;
use super::values::Normalizer;
use crate::data::{AssetLink, Data};
use crate::database::Assets;
use crate::error::Error;

/// The faults of a scene; see [`Scene::check`].
#[derive(Debug)]
pub struct Findings {
    /// Every fault that was found. Each names its file and line.
    pub faults: Vec<Error>,
    /// The faults that stop an export: the scene or one of its assets doesn't load, a value doesn't
    /// fit, or a parent is missing.
    pub errors: Vec<Error>,
    scene: Scene,
    indices: FxHashMap<StableId, usize>,
}

impl Findings {
    /// Adds a fault, at the line of one of an entity's components.
    pub fn report(&mut self, entity: StableId, component: &str, cause: impl Display) {
        let line = self.indices.get(&entity).map(|&index| {
            let entity = &self.scene.entities[index];
            let found = entity.components.iter().find(|it| it.name == component);
            found.map_or(entity.line, |it| entity.line_of(it))
        });
        self.faults.push(self.scene.error(line.unwrap_or_default(), cause));
    }
}

impl Scene {
    /// Looks for bad values, for overrides that have lost their targets, and for references to
    /// entities and assets that aren't there. The scene is spawned in `world`, for the caller's own
    /// checks.
    pub fn check(&self, world: &mut World) -> Findings {
        let assets = world.resource::<Assets>().cloned().unwrap_or_default();
        let (mut scene, mut diagnostics, mut errors) =
            match self.expansion(world).map(Expansion::overridden) {
                Ok(expansion) => (expansion.scene.into_owned(), expansion.diagnostics, Vec::new()),
                Err(error) => (Self::default(), Vec::new(), vec![error]),
            };
        let indices = scene.entities.iter().map(|entity| entity.id).zip(0..).collect();
        let mut checker = Checker { assets, indices: &indices, cache: FxHashMap::default() };
        for (entity, link) in self.entities.iter().filter_map(|it| Some((it, it.prefab()?))) {
            let fault = checker.asset(link, "Prefab");
            errors.extend(fault.map(|cause| self.error(entity.line, cause)));
        }
        let normalizer = Normalizer::new(world);
        let (mut seen, mut faults) = (FxHashSet::default(), Vec::new());
        for entity in &scene.entities {
            diagnostics.extend(entity.missing_parent_diagnostic(self));
            for component in &entity.components {
                let (_, found) = normalizer.complete(&component.name, &component.data);
                diagnostics
                    .extend(found.into_iter().map(|it| it.at(self, entity.line_of(component))));
            }
            // Components that instances share are checked only once.
            let inherited = entity.inherited().filter(|it| seen.insert(std::ptr::from_ref(*it)));
            for component in entity.components.iter().chain(inherited) {
                let (name, line, mut causes) = (&component.name, entity.line_of(component), vec![]);
                let shape = world.components().by_name(name).and_then(|info| info.shape());
                checker.value(&component.data, shape, name, &mut causes);
                for (severity, cause) in causes {
                    let list = if severity == Severity::Error { &mut errors } else { &mut faults };
                    list.push(self.error(line, cause));
                }
            }
        }
        let reported = Reported::default();
        for diagnostic in diagnostics {
            if diagnostic.severity == Severity::Warning {
                reported.warn_once(&diagnostic);
                continue;
            }
            reported.insert(&diagnostic);
            if diagnostic.severity == Severity::Error { &mut errors } else { &mut faults }
                .push(diagnostic.error);
        }
        scene.extras.reported.0 = reported;
        errors.extend(scene.spawn(world).err());
        Findings { faults: [errors.clone(), faults].concat(), errors, scene, indices }
    }
}

struct Checker<'a> {
    assets: Assets,
    indices: &'a FxHashMap<StableId, usize>,
    cache: FxHashMap<(AssetLink, &'static str), Option<String>>,
}

impl Checker<'_> {
    fn value(
        &mut self,
        data: &Data,
        shape: Option<&Shape>,
        path: &str,
        causes: &mut Vec<(Severity, String)>,
    ) {
        let mut fault =
            |cause: &dyn Display| causes.push((Severity::Fault, format!("{path}: {cause}")));
        let mut numbers = |number: f64, is_vector: bool| {
            // An infinite range or distance may be intended, but an infinite position or colour is
            // not.
            if number.is_nan() || (is_vector && (number as f32).is_infinite()) {
                fault(&format_args!("{data} is not finite"));
            }
        };
        let float = |data: &Data| match *data {
            Data::F32(number) => f64::from(number),
            Data::F64(number) => number,
            _ => 0.0,
        };
        match (data, shape) {
            (Data::Option(Some(inner)), _) => self.value(inner, shape, path, causes),
            (_, Some(Shape::Option(inner))) => self.value(data, Some(inner), path, causes),
            (Data::F32(_) | Data::F64(_), _) => numbers(float(data), false),
            (Data::List(items), Some(Shape::Vector(_))) => {
                numbers(items.iter().map(|item| float(item).abs()).sum(), true);
            }
            (Data::Entity(Some(id)), _) if !self.indices.contains_key(id) => {
                fault(&format_args!("entity {id} is not in the scene"));
            }
            (Data::Asset(link), _) => {
                let kind = if let Some(Shape::Asset(kind)) = shape { kind } else { "" };
                causes.extend(
                    self.asset(link, kind).map(|it| (Severity::Error, format!("{path}: {it}"))),
                );
            }
            (Data::List(items), _) => {
                let shape = match shape {
                    Some(Shape::List(item) | Shape::Array(item, _)) => Some(&**item),
                    _ => None,
                };
                for (index, item) in items.iter().enumerate() {
                    self.value(item, shape, &format!("{path}[{index}]"), causes);
                }
            }
            (Data::Struct(fields) | Data::Variant(_, fields), _) => {
                for (name, inner) in fields {
                    let shape = shape.and_then(|it| Some(&data.field_in(it, name)?.shape));
                    self.value(inner, shape, &format!("{path}.{name}"), causes);
                }
            }
            _ => {}
        }
    }

    /// The reason why a link doesn't load as the named kind of asset, or `None` if it does.
    fn asset(&mut self, link: &AssetLink, kind: &'static str) -> Option<String> {
        let cached = self.cache.entry((link.clone(), kind)).or_insert_with(|| {
            let id = Some(self.assets.follow(link)).filter(|&id| id != AssetId::NONE)?;
            self.assets.check_as(id, kind).first().map(Error::to_string)
        });
        cached.clone()
    }
}
