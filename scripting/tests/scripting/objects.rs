//! Rust makes C# objects, calls their methods and reaches their members.

use filbert::scene::Name;
use filbert_ecs::{prelude::*, reflect::Value};
use filbert_scripting::{CallError, ScriptObject};
use glam::{Vec2, vec2};

use crate::game::Game;

const SCRIPTS: &str = include_str!("objects.cs");

#[derive(Clone, Default, Reflect)]
struct Holder {
    full_name: String,
    home: Vec2,
}

fn text(text: &str) -> Value {
    Value::String(text.into())
}

#[test]
fn an_object_is_made_called_and_released() {
    let mut game = Game::new(SCRIPTS);
    let world = &mut game.world;
    let account = ScriptObject::create(world, "Bank.Account", &[text("Zoë")]).unwrap();
    let mut arguments = [Value::Int(4), text("opened"), Value::default()];
    assert_eq!(account.call(world, "TryWithdraw", &mut arguments), Ok(Value::Bool(true)));
    assert_eq!(arguments, [Value::Int(4), text("opened -4"), Value::Int(6)]);

    account.set(world, "Owner", text("!")).unwrap();
    account.set(world, "Tier", text("Gold")).unwrap();
    assert_eq!(account.get(world, "Tier"), Ok(Value::Variant("Gold".into(), Vec::new())));
    let holder = Holder { full_name: "Ann".into(), home: vec2(1.0, 2.0) };
    let moved = account.call(world, "Move", &mut [holder.to_value()]).unwrap();
    let fields = [("FullName".into(), text("Ann!")), ("Home".into(), vec2(2.0, 4.0).to_value())];
    assert_eq!(moved.fields(), fields);

    let class = ScriptObject::class("Bank.Account");
    assert_eq!(class.get(world, "s_opened"), Ok(Value::Int(1)));
    assert_eq!(class.call(world, "Sum", &mut [vec![1, 2].to_value()]), Ok(Value::F32(3.0)));
    assert_eq!(class.call(world, "Which", &mut [Value::Int(1)]), Ok(text("int")));
    assert_eq!(class.call(world, "Which", &mut [Value::F32(1.0)]), Ok(text("double")));

    account.clone().release(world);
    assert_eq!(account.get(world, "Owner"), Err(CallError::Mismatch("the object is gone".into())));
}

#[test]
fn a_script_that_rust_calls_can_use_the_engine() {
    let mut game = Game::new(SCRIPTS);
    let entity = game.spawn("Ann", "Bank.Teller");
    let (teller, world) = (ScriptObject::script(entity, "Bank.Teller"), &mut game.world);
    teller.set(world, "Served", Value::UInt(5)).unwrap();
    assert_eq!(teller.get(world, "Served"), Ok(Value::Int(5)));
    let hired = teller.call(world, "Hire", &mut [Value::Entity(entity)]).unwrap();
    assert_eq!(world.get(Entity::from_value(&hired).unwrap()), Some(&Name::new("Trainee of Ann")));
    assert!(!world.contains(entity));
}

#[test]
fn mistakes_and_exceptions_are_errors_that_say_why() {
    let mut game = Game::new(SCRIPTS);
    let world = &mut game.world;
    let account = ScriptObject::create(world, "Bank.Account", &[text("")]).unwrap();
    account.call(world, "Loop", &mut []).unwrap();
    let too_much = &mut [Value::Int(256), text(""), Value::default()];
    for (result, expected) in [
        (ScriptObject::class("Account").get(world, "Owner"), "there is no class named Account"),
        (ScriptObject::class("Bank.Account").get(world, "Owner"), "no static member named Owner"),
        (account.call(world, "Fail", &mut [Value::Int(1)]), "takes 1 arguments"),
        (account.call(world, "TryWithdraw", too_much), "256 doesn't fit the type Byte"),
        (account.call(world, "Fail", &mut []), "Test.cs:44: InvalidOperationException: overdrawn"),
        (account.set(world, "Number", Value::Int(1)).map(|()| text("")), "can't be written"),
        (account.get(world, "Next"), "refers to itself"),
    ] {
        let message = result.unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    assert_eq!(game.faults(), []);
    assert_eq!(account.get(&mut World::new(), "Owner"), Err(CallError::Unavailable));
}
