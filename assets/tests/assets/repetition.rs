//! Loading reuses names, sizes and values from one entity to the next, and has short cuts for plain
//! numbers and text. None of that may show in the result.

use filbert_assets::{Data, Scene, SceneComponent, SceneEntity};
use filbert_ecs::prelude::*;
use filbert_scene::StableId;

use crate::support::{Random, empty_world, scene, scene_text};

#[derive(Clone, Default, Reflect)]
struct Cargo {
    mass: f32,
    label: String,
    crates: Vec<Crate>,
    spare: Option<Crate>,
    state: State,
}

#[derive(Clone, Default, Reflect)]
struct Crate {
    count: u8,
}

#[derive(Clone, Default, Reflect)]
enum State {
    #[default]
    Idle,
    Moving {
        speed: f32,
    },
}

fn loaded_and_saved(body: &str) -> Vec<SceneEntity> {
    let mut world = empty_world();
    world.register::<Cargo>();
    scene(body).spawn(&mut world).unwrap();
    Scene::capture(&world).entities
}

#[test]
fn an_entity_loads_the_same_after_any_other() {
    let values = [
        "{}",
        "{ mass: 1.5 }",
        "{ gone: 1.5 }",
        "{ mass: 2, gone: 1 }",
        r#"{ mass: "heavy", label: "a" }"#,
        r#"{ mass: 3, label: "longer" }"#,
        "{ crates: [] }",
        "{ crates: [{ count: 1 }] }",
        "{ crates: [{ gone: 1 }] }",
        "{ crates: [{ count: 2 }, { count: 3, gone: 4 }, {}] }",
        "{ crates: [{ count: 300 }, { count: 5 }] }",
        "{ spare: none }",
        "{ spare: { count: 1 } }",
        "{ spare: some({ count: 1 }) }",
        "{ spare: some({ gone: 1 }) }",
        "{ state: Idle }",
        "{ state: Moving { speed: 1 } }",
        "{ state: Idle { speed: 1 } }",
        "{ state: Moving { gone: 1 } }",
        "7",
    ];
    for second in values {
        let last = format!("entity 3 {{ Cargo: {second} }}");
        let alone = loaded_and_saved(&last);
        for first in values {
            let body =
                format!("entity 1 {{ Cargo: {first} }} entity 2 {{ Cargo: {first} }} {last}");
            assert_eq!(loaded_and_saved(&body)[2..], alone, "{second} after {first}");
        }
    }
}

#[test]
fn a_number_is_read_as_the_standard_library_reads_it() {
    let mut random = Random(1);
    for _ in 0..20_000 {
        let mut text = ["", "-"][random.below(2)].to_owned();
        for (part, is_present) in [("", true), (".", random.below(4) > 0)] {
            let digits = (0..random.below(12)).map(|_| random.below(10).to_string());
            text.extend([part.to_owned()].into_iter().chain(digits).filter(|_| is_present));
        }
        text += ["", "", "", "e2", ".", "x"][random.below(6)];
        let read = Scene::from_text(&scene_text(&format!("entity 1 {{ A: 1, B: [{text},] }}")));
        let read = read.ok().map(|scene| scene.entities[0].components[1].data.clone());
        let expected = Data::parse_number(&text).map(|number| Data::List(vec![number]));
        // A word is a variant. Debug text tells 0.0 from -0.0, as `==` does not.
        if !text.starts_with(char::is_alphabetic) {
            assert_eq!(format!("{read:?}"), format!("{expected:?}"), "{text}");
        }
    }
}

#[test]
fn a_float_is_written_as_the_wider_one_that_it_is_read_as() {
    let mut random = Random(2);
    let edges = [0.0, -0.0, 1.0, 1e-4, 9.999_999e-5, 1e16, 9.999_999e15, 7.038_531e-26, f32::NAN];
    for value in (0..20_000).map(|_| f32::from_bits(random.bits() as u32)).chain(edges) {
        let text = Data::F32(value).to_string();
        assert_eq!(text, Data::F32(value).with_numbers_as_read().to_string());
        let back = text.parse::<f64>().unwrap() as f32;
        assert!(back.to_bits() == value.to_bits() || value.is_nan(), "{text}");
    }
}

#[test]
fn a_special_character_is_found_anywhere_in_a_long_string() {
    for special in ['"', '\\', '\n', '\r', '\0', '\u{7f}', '\u{85}', '£', '太'] {
        for before in 0..40 {
            let text = format!("{}{special}{}", "a".repeat(before), "b".repeat(20));
            let mut entity = SceneEntity::new(StableId(1));
            entity.components.push(SceneComponent::new(text.clone(), Data::String(text)));
            let scene = Scene::from_entities(vec![entity], None);
            let written = scene.to_text();
            assert!(!written.contains(|letter: char| letter.is_control() && letter != '\n'));
            assert_eq!(Scene::from_text(&written).unwrap(), scene);
        }
    }
}
