//! The manual's pages, so that their Rust samples are compiled as doc tests.

#[doc = include_str!("../../docs/animation.md")]
struct Animation;

#[doc = include_str!("../../docs/architecture.md")]
struct Architecture;

#[doc = include_str!("../../docs/assets.md")]
struct Assets;

#[doc = include_str!("../../docs/audio.md")]
struct Audio;

#[doc = include_str!("../../docs/data-assets.md")]
struct DataAssets;

#[doc = include_str!("../../docs/formats.md")]
struct Formats;

#[doc = include_str!("../../docs/game-ui.md")]
struct GameUi;

#[doc = include_str!("../../docs/input.md")]
struct Input;

#[doc = include_str!("../../docs/lighting.md")]
struct Lighting;

#[doc = include_str!("../../docs/meshes.md")]
struct Meshes;

#[doc = include_str!("../../docs/particles.md")]
struct Particles;

#[doc = include_str!("../../docs/physics.md")]
struct Physics;

#[doc = include_str!("../../docs/profiling.md")]
struct Profiling;

#[doc = include_str!("../../docs/rendering.md")]
struct Rendering;

#[doc = include_str!("../../docs/saved-games.md")]
struct SavedGames;

#[doc = include_str!("../../docs/scripting.md")]
struct Scripting;

#[doc = include_str!("../../docs/scripting-api.md")]
struct ScriptingApi;

#[doc = include_str!("../../docs/scripting-determinism.md")]
struct ScriptingDeterminism;

#[doc = include_str!("../../docs/text.md")]
struct Text;

#[doc = include_str!("../../docs/tile-maps.md")]
struct TileMaps;
