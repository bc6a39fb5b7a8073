//! Saves a changed script 200 times while it plays. It prints how long each took to be compiled
//! and running, and how much the process grew.

use std::{
    fs, thread,
    time::{Duration, Instant, SystemTime},
};

use filbert::scene::{ScriptSlot, Scripts, Transform};
use filbert_bench_scripts::{Game, MOVERS};
use filbert_scripting::ScriptAssembly;

/// The number of reloads during which .NET is still optimising the C# compiler's own code.
const WARM_UP: usize = 30;
const RELOADS: usize = 200;

/// The script's source. It includes the current time, so that it is never in the cache of compiled
/// scripts.
fn script(version: usize) -> String {
    format!(
        "// {:?}
        using System.Collections.Generic;
        using Filbert;
        public class Walker : Entity
        {{
            readonly List<int> _seen = [];
            void OnUpdate(float delta)
            {{
                _seen.Add({version});
                Translation = new Vector3(_seen.Count, _seen[^1], 0);
            }}
        }}",
        SystemTime::now()
    )
}

/// Resident mebibytes, once the engine has had time to unload old code by itself.
fn settled_memory() -> f64 {
    thread::sleep(Duration::from_secs(4));
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.strip_suffix("kB"));
    line.and_then(|it| it.trim().parse().ok()).unwrap_or(f64::NAN) / 1024.0
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("Movers.cs"), MOVERS).unwrap();
    ScriptAssembly::warm_up().unwrap();
    let mut game = Game::new(100, &script(0), |world, entity, _| {
        world.insert_one(entity, Scripts::single(ScriptSlot::new("Walker"))).unwrap();
    });
    let mut reload = |version: usize| {
        let start = Instant::now();
        fs::write(folder.path().join("Walker.cs"), script(version)).unwrap();
        game.set_scripts(&ScriptAssembly::compile_folder(folder.path()).unwrap().unwrap());
        game.frame();
        let taken = start.elapsed();
        let expected = [version as f32 + 1.0, version as f32, 0.0];
        assert!(game.world.iter::<&Transform>().all(|it| it.translation.to_array() == expected));
        taken
    };

    println!("the first reload: {:.0?}", reload(1));
    (2..=WARM_UP).for_each(|version| _ = reload(version));
    let before = settled_memory();
    let mut times: Vec<_> = (WARM_UP + 1..=WARM_UP + RELOADS).map(reload).collect();
    let after = settled_memory();
    times.sort();
    println!(
        "{RELOADS} more: median {:.0?}, slowest {:.0?}",
        times[RELOADS / 2],
        times[RELOADS - 1]
    );
    println!("resident memory: {before:.1} MiB, then {after:.1} MiB ({:+.1})", after - before);
    println!("copies of the scripts in memory: {}", filbert_scripting::loaded_copies());
}
