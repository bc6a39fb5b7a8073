//! Wind that follows a forecast.

use filbert_assets::{Asset, AssetType, Assets, Result, Source};
use filbert_ecs::prelude::*;
use filbert_scene::script_api::{ScriptApi, component};
use filbert_scene::{AssetRef, Preview, Time};

/// The kinds of asset that this feature adds.
pub mod kind {
    filbert_scene::asset_kinds! {
        /// A `.forecast` file: one wind speed on each line, for each second of the game.
        Forecast,
    }
}

impl Asset for kind::Forecast {
    type Data = Vec<f32>;

    fn import(source: &mut Source<'_>) -> Result<Vec<f32>> {
        let parse = |(line, number): (&str, u32)| {
            line.trim().parse().map_err(|cause| source.error(Some(number), cause))
        };
        source.read_text()?.lines().zip(1..).map(parse).collect()
    }

    fn placeholder() -> Vec<f32> {
        Vec::new()
    }
}

filbert_assets::register!(AssetType::of::<kind::Forecast>().with_extensions(&["forecast"]));

/// Wind that follows a forecast.
#[derive(Clone, Copy, Debug, Default, Reflect)]
pub struct Wind {
    /// The speeds to follow. After the last one, the wind stops.
    pub forecast: AssetRef<kind::Forecast>,
    /// The speed now, in metres a second.
    pub speed: f32,
}

fn follow_forecasts(time: Res<Time>, assets: Res<Assets>, mut winds: Query<&mut Wind>) {
    for wind in winds.iter_mut() {
        let speeds = assets.get(wind.forecast);
        wind.speed = speeds.get(time.elapsed() as usize).copied().unwrap_or(0.0);
    }
}

/// Adds the component, its system and its C# function.
pub fn install(world: &mut World, schedule: &mut Schedule) {
    world.register::<Wind>();
    // The editor shows a scene in a preview world, where game logic must not run.
    if !Preview::is(world) {
        schedule.add(Stage::Update, follow_forecasts);
    }
    ScriptApi::of(world).add(
        "Wind.ForceOn(this, area)",
        "The force in newtons on a flat surface of this area that faces the wind.",
        |world: &mut World, entity: Entity, area: f32| {
            component(world, entity).map(|wind: &Wind| 0.6 * wind.speed * wind.speed * area)
        },
    );
}
