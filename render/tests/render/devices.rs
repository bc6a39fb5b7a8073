//! Other drivers, no driver, and targets. The Vulkan loader chooses its driver from the
//! environment, so some of these run this test program again.

use std::process::Command;

use filbert_render::{Gpu, RenderError, RenderTarget};

use crate::studio::*;

/// Runs tests in a child process with more environment variables.
fn rerun(arguments: &[&str], variables: &[(&str, &str)]) {
    let mut command = Command::new(std::env::current_exe().unwrap());
    let output = command.args(arguments).envs(variables.iter().copied()).output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    let has_passed = output.status.success() && !report.contains(" 0 passed");
    assert!(has_passed, "{report}{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
#[ignore = "needs a driver with binding arrays"]
fn everything_also_passes_on_the_other_texture_path() {
    const CHILD: &str = "FILBERT_TEST_EXPECTS_BINDING_ARRAYS";
    let tests: &[&str] = match std::env::var_os("FILBERT_CORPUS") {
        Some(_) => &["--include-ignored"],
        None => &["--include-ignored", "--skip", "corpus"],
    };
    if let Ok(expected) = std::env::var(CHILD) {
        assert_eq!(GPU.has_binding_arrays().to_string(), expected, "{:?}", *GPU);
    } else if GPU.has_binding_arrays() {
        rerun(tests, &[(CHILD, "false"), ("FILBERT_NO_BINDING_ARRAYS", "1")]);
    } else if let Ok(icd) = std::env::var("FILBERT_BINDING_ARRAY_ICD") {
        rerun(tests, &[(CHILD, "true"), ("VK_ICD_FILENAMES", &icd), ("VK_DRIVER_FILES", &icd)]);
    } else {
        panic!("FILBERT_BINDING_ARRAY_ICD names no driver with binding arrays");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn having_no_adapter_is_an_error_that_names_the_cure() {
    const NOWHERE: &str = "/no/such/driver.json";
    if std::env::var("VK_DRIVER_FILES").as_deref() == Ok(NOWHERE) {
        let message = Gpu::new().unwrap_err().to_string();
        assert!(message.contains("no GPU adapter") && message.contains("mesa-vulkan-drivers"));
    } else {
        rerun(
            &["having_no_adapter"],
            &[("VK_ICD_FILENAMES", NOWHERE), ("VK_DRIVER_FILES", NOWHERE)],
        );
    }
}

#[test]
fn impossible_target_sizes_are_refused() {
    for (width, height) in [(0, 5), (5, 0), (1 << 20, 5)] {
        let result = RenderTarget::offscreen(&GPU, width, height);
        assert!(matches!(result, Err(RenderError::TargetSize { .. })));
    }
}

#[test]
fn a_saved_picture_loads_again_and_a_failed_save_names_the_file() {
    let mut studio = Studio::new(3, 2);
    studio.world.spawn((rect(0, 1, 1, 1), plain(RED)));
    let picture = studio.draw();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("shot.png");
    picture.save_png(&path).unwrap();
    let loaded = filbert_assets::Image::load(&path).unwrap();
    assert_eq!(loaded.pixels, [RED, BLACK, BLACK, BLACK, BLACK, BLACK].concat());
    let error = picture.save_png(path.join("under a file.png")).unwrap_err();
    assert!(error.to_string().contains("shot.png"), "{error}");
}

#[test]
fn a_lost_device_gives_an_error_and_no_picture() {
    let gpu = Gpu::new().unwrap();
    let target = RenderTarget::offscreen(&gpu, 4, 4).unwrap();
    assert!(target.read(&gpu).is_ok() && gpu.check().is_ok());
    gpu.device().destroy();
    assert!(matches!(target.read(&gpu), Err(RenderError::DeviceLost(_))));
    assert!(matches!(gpu.check(), Err(RenderError::DeviceLost(_))));
}

#[test]
#[should_panic = "a bug of the game's"]
fn a_guard_lets_other_panics_through() {
    _ = GPU.guard(|| panic!("a bug of the game's"));
}

#[test]
#[cfg(target_os = "linux")]
fn wgpu_backend_names_the_backends_to_try() {
    let opened = || Gpu::new().map(|gpu| gpu.description()).map_err(|error| error.to_string());
    match std::env::var("WGPU_BACKEND").as_deref() {
        Ok("dx12") => assert!(opened().unwrap_err().contains("Dx12, which WGPU_BACKEND names")),
        Ok("dx12, Vulkan") => assert!(opened().unwrap().contains("Vulkan")),
        Ok("gl") => assert!(opened().unwrap_err().contains("names \"gl\", but it takes only")),
        _ => {
            for names in ["dx12", "dx12, Vulkan", "gl"] {
                rerun(&["wgpu_backend_names"], &[("WGPU_BACKEND", names)]);
            }
        }
    }
}
