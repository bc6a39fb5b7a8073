//! CSV files and plots, and runs that resume them.

use std::fs;
use std::path::Path;

use filbert_sim::glam::Vec2;
use filbert_sim::prelude::*;

use crate::support::herd;

fn recorded<Row: Reflect>(rows: impl IntoIterator<Item = Row>) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut recorder = Recorder::create(&file).unwrap();
    rows.into_iter().for_each(|row| recorder.write(&row).unwrap());
    recorder.flush().unwrap();
    fs::read_to_string(&file).unwrap()
}

#[test]
fn each_part_of_a_row_gets_a_column() {
    #[derive(Clone, Default, Reflect)]
    enum Mood {
        #[default]
        Calm,
    }
    #[derive(Clone, Default, Reflect)]
    struct Row {
        at: Option<Vec2>,
        counts: [i8; 2],
        mood: Mood,
        alive: bool,
    }
    let row = Row { at: Some(Vec2::new(0.1, -2.0)), counts: [-1, 2], ..Row::default() };
    assert_eq!(
        recorded([row, Row::default()]),
        "at.x,at.y,counts.0,counts.1,mood,alive\n0.1,-2.0,-1,2,Calm,false\n,,0,0,Calm,false\n"
    );
    let error = Recorder::<Vec<u8>>::create("never made").err().unwrap();
    assert!(error.to_string().contains("no fixed set of columns"));
}

#[test]
fn floats_read_back_with_the_same_bits() {
    let mut rng = Random::new(0).shared("floats");
    let edges = [-0.0, 5e-324, f64::MAX, f64::INFINITY, f64::NEG_INFINITY, 0.1 + 0.2];
    let any = (0..2000).map(|_| f64::from_bits(rng.random())).filter(|x| !x.is_nan());
    let floats: Vec<_> = any.chain(edges).collect();
    let read = recorded(floats.clone());
    let read = read.lines().skip(1).map(|line| line.parse::<f64>().unwrap().to_bits());
    assert!(read.eq(floats.iter().map(|x| x.to_bits())));
}

#[test]
fn text_stays_text() {
    let texts = ["=1+1", "+x", "-x", "@x", " =x", "\t1", "'x", "a,\"b\"\nc", "渲染", "a=b"];
    assert_eq!(
        recorded(texts.map(String::from)),
        "value\n'=1+1\n'+x\n'-x\n'@x\n' =x\n'\t1\n''x\n\"a,\"\"b\"\"\nc\"\n渲染\na=b\n"
    );
}

fn options(folder: &Path, steps: u64) -> RunOptions {
    let mut options = RunOptions::default();
    (options.csv, options.checkpoint) = (Some(folder.join("a.csv")), Some(folder.join("a.state")));
    (options.steps, options.checkpoint_every) = (steps, 4.try_into().unwrap());
    options
}

#[test]
fn observing_and_saving_change_nothing_and_a_longer_run_extends_the_file() {
    let [once, twice] = [(); 2].map(|()| tempfile::tempdir().unwrap());
    let mut unobserved = herd(50, false);
    unobserved.run_to(15).unwrap();
    let run =
        |folder: &Path, steps| herd(50, false).run(&options(folder, steps), World::len).unwrap();
    assert_eq!(run(once.path(), 15), unobserved.hash().unwrap());

    run(twice.path(), 6);
    let csv = twice.path().join("a.csv");
    fs::write(&csv, fs::read_to_string(&csv).unwrap() + "7,51\n8,half a ro").unwrap();
    for _ in 0..2 {
        assert_eq!(run(twice.path(), 15), unobserved.hash().unwrap());
        assert_eq!(fs::read(&csv).unwrap(), fs::read(once.path().join("a.csv")).unwrap());
    }
}

#[test]
fn a_resume_that_would_spoil_the_csv_file_is_refused_and_leaves_it_alone() {
    let folder = tempfile::tempdir().unwrap();
    let (csv, options) = (folder.path().join("a.csv"), |steps| options(folder.path(), steps));
    herd(9, false).run(&options(6), World::len).unwrap();
    let good = fs::read_to_string(&csv).unwrap();
    let refusal = |options| herd(9, false).run(&options, World::len).unwrap_err().to_string();

    assert!(refusal(options(5)).contains("at step 6, past the 5 asked for"));
    let other_columns = herd(9, false).run(&options(9), |_| [0; 2]).unwrap_err();
    assert!(other_columns.to_string().contains("its columns are step, value;"));
    let mut same_file = options(9);
    same_file.plot = Some(csv.clone());
    assert!(refusal(same_file).contains("two outputs"));
    for (plot, cause) in [("absent/plot.svg", "folder does not exist"), (".", "it is a folder")] {
        let mut unwritable = options(9);
        unwritable.plot = csv.parent().map(|folder| folder.join(plot));
        assert!(refusal(unwritable).contains(cause));
    }
    assert_eq!(fs::read_to_string(&csv).unwrap(), good);

    let edited = good.replacen("0,0", "0,1", 1) + "notes";
    fs::write(&csv, &edited).unwrap();
    assert!(refusal(options(9)).contains("no longer starts with"));
    assert_eq!(fs::read_to_string(&csv).unwrap(), edited);
}

fn drawn(plot: Plot) -> String {
    let file = tempfile::NamedTempFile::new().unwrap();
    plot.save(&file).unwrap();
    fs::read_to_string(&file).unwrap()
}

#[test]
fn a_plot_puts_points_where_its_axes_say_and_breaks_at_gaps() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let csv = "\u{feff}t,<a&b>,note\r\n0,0,x\r\n2,40,x\r\n4,,x\r\n6,20,x\r\n8,10,x\r\n";
    fs::write(&file, csv).unwrap();
    let svg = drawn(Plot::from_csv(&file).unwrap());
    // x from 0 to 8 spans pixels 80 to 680, and y from 0 to 40 spans 400 to 50.
    assert!(
        svg.contains("\"80.0,400.0 230.0,50.0 \"") && svg.contains("\"530.0,225.0 680.0,312.5 \"")
    );
    assert!(svg.contains(">&lt;a&amp;b&gt;<") && svg.contains(">t<") && !svg.contains("note"));
}

#[test]
fn a_long_series_stays_small_and_keeps_its_spike_and_odd_ones_draw() {
    let series = (0..=80_000).map(|x| [f64::from(x), if x == 40_001 { 8.0 } else { 0.0 }]);
    let svg = drawn(Plot::new("", "").line("", series));
    assert!(svg.len() < 30_000 && svg.contains("380.0,50.0"));

    for values in
        [&[][..], &[0.0], &[7.0, 7.0], &[f64::MIN, f64::MAX], &[0.0, 5e-324], &[1e15, 1e15 + 1.0]]
    {
        let svg = drawn(Plot::new("", "").line("", values.iter().map(|&value| [value; 2])));
        assert!(svg.len() < 10_000 && !svg.contains("NaN"), "{values:?}");
    }
}

#[test]
fn a_spreadsheets_csv_is_plotted_or_refused_by_its_line() {
    let folder = tempfile::tempdir().unwrap();
    let plot = |bytes: &[u8]| {
        fs::write(folder.path().join("a.csv"), bytes).unwrap();
        let plot = Plot::from_csv(folder.path().join("a.csv"));
        plot.map(|plot| format!("{plot:?}")).map_err(|error| error.to_string())
    };
    let expected = Ok(format!("{:?}", Plot::new("a", "x").line("café", [[1.0, 2.5]])));
    let utf_16 = "\u{feff}x,café\r\n1,2.5\r\n".encode_utf16().flat_map(u16::to_le_bytes);
    assert_eq!(plot(&Vec::from_iter(utf_16)), expected);
    assert_eq!(plot(b"x,caf\xc3\xa9,note\n1,2.5,\xe9\n"), expected);
    assert!(plot(b"x,caf\xe9\n1,2.5\n").unwrap_err().contains("line 1 is not UTF-8"));
    assert!(plot(b"x,y\n1,999\n2,\"1,000\"\n").unwrap_err().contains("line 3 has `1,000`"));
}
