//! Steps a saved scene, with its hierarchy and physics, and with no graphics, audio or .NET:
//!
//! `cargo run -p filbert --no-default-features --features physics --example headless [SCENE]`

use std::path::PathBuf;

use filbert::prelude::*;

const STEPS_A_SECOND: u32 = 60;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let bundled = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/headless/drop.scene");
    let path = std::env::args_os().nth(1).map_or(bundled.into(), PathBuf::from);

    let mut engine = Engine::new(Pool::new(2));
    let opened = engine.open(&path).map_err(|error| error.to_string())?;
    let mut app = App::new(&engine);
    app.load(&opened.scene)?;
    for _ in 0..3 * STEPS_A_SECOND {
        app.frame(1.0 / f64::from(STEPS_A_SECOND))?;
    }

    for (name, place) in app.world.iter::<(&Name, &WorldTransform)>() {
        let [x, y, _] = place.0.translation.to_array();
        println!("{} is at {x:.1}, {y:.1}", name.0);
    }
    println!("hash={:016x}", app.world.state_hash()?);
    Ok(())
}
