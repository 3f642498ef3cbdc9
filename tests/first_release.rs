//! A program that uses all of the first release's API, and the stored files of every release.
//!
//! Never edit it to make it build: it stands for users' code.

use std::collections::{BTreeMap, HashSet};
use std::error::Error;
use std::fmt::Debug;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use backplate::{
    Decomposition, Directions, Element, Iteration, Matrix, Monitor, Output, Parameter,
    PrincipalComponents, Report, Robpca, RobpcaError, Schedule, ScheduleError, Settings,
    SettingsError, Silent, SolveError, SolveOptions, Solver, Stop, SubtractError, Subtraction,
    solve,
};

#[derive(Default)]
struct Watcher {
    residuals: Mutex<Vec<f64>>,
    cancels: bool,
}

impl Monitor for Watcher {
    fn progress(&self, _: &str, _: u64, _: Option<u64>) {}

    fn iteration(&self, iteration: &Iteration) {
        let Iteration { index, seconds, residual, change, error, threshold, step, .. } = *iteration;
        let _: (usize, f64, [Option<f64>; 4]) = (index, seconds, [change, error, threshold, step]);
        self.residuals.lock().unwrap().push(residual);
    }

    fn warning(&self, _: &str) {}

    fn is_cancelled(&self) -> bool {
        self.cancels
    }
}

/// The traits that users' code may rest on.
const _: fn() = || {
    fn value<T: Debug + Clone + PartialEq + Send + Sync + 'static>() {}
    fn key<T: Copy + Eq + std::hash::Hash>() {}
    fn error<T: Error + Send + Sync + 'static>() {}
    fn stored<T: serde::Serialize + Debug + Clone + Send + Sync>() {}
    fn element<T: Element>() {}
    fn job<T: Debug + Clone + Send + Sync>() {}
    value::<(Settings, SolveOptions, Schedule, Parameter, Decomposition, Iteration, Stop)>();
    value::<(Robpca, Directions, PrincipalComponents)>();
    value::<(SettingsError, SolveError, ScheduleError, RobpcaError)>();
    key::<(Output, Solver)>();
    let _ = (error::<SettingsError>, error::<SubtractError>, error::<SolveError>);
    let _ = (error::<ScheduleError>, error::<RobpcaError>);
    stored::<(Report, Iteration, Stop, Solver)>();
    let _ = (element::<u8>, element::<u16>, element::<f32>, element::<f64>);
    job::<(Subtraction, Matrix<'static>, Silent)>();
    let _ = [Stop::Residual, Stop::Change, Stop::Reference, Stop::IterationLimit, Stop::Stalled];
    let _ = [SolveError::Range, SolveError::Diverged, SolveError::Option(String::new())];
    let _ = [RobpcaError::NoSpread, RobpcaError::NotConverged, RobpcaError::Cancelled];
};

/// Twenty pictures in which a square moves.
fn pictures(folder: &Path) -> PathBuf {
    let frames = folder.join("frames");
    std::fs::create_dir(&frames).unwrap();
    for step in 0..20 {
        let is_square = |x, y| (4 * step..4 * step + 12).contains(&x) && (20..32).contains(&y);
        let level =
            |x, y| image::Luma([if is_square(x, y) { 230 } else { 40 + (x + y) as u8 / 2 }]);
        image::GrayImage::from_fn(96, 64, level).save(frames.join(format!("{step}.png"))).unwrap();
    }
    frames
}

#[test]
fn a_subtraction_writes_every_output() {
    let folder = tempfile::tempdir().unwrap();
    let outputs = BTreeMap::from([
        (Output::Masks, "masks"),
        (Output::Background, "background.tif"),
        (Output::Foreground, "foreground"),
        (Output::Sparse, "sparse.npy"),
        (Output::Overlay, "overlay"),
        (Output::Panels, "panels"),
        (Output::Plate, "plate.png"),
        (Output::Activity, "activity.csv"),
        (Output::Events, "events.csv"),
        (Output::Objects, "objects.csv"),
        (Output::SaveModel, "scene.model"),
        (Output::Report, "report.json"),
    ]);
    let mut job = Subtraction::new(pictures(folder.path()), Settings::default()).overwrite(true);
    for (&output, name) in &outputs {
        job = job.output(output, folder.path().join(name));
    }
    assert!(job.run(&Watcher { cancels: true, ..Watcher::default() }).unwrap_err().is_cancelled());

    let Report { frames, width, height, rank, damaged, .. } = job.run(&Silent).unwrap();
    assert_eq!((frames, width, height, rank > 0, damaged), (20, 96, 64, true, false));
    assert!(outputs.values().all(|name| folder.path().join(name).exists()));
    let objects = std::fs::read_to_string(folder.path().join("objects.csv")).unwrap();
    assert!(objects.starts_with("frame,time_s,x,y,width,height,area,centroid_x,centroid_y,region"));
    assert!(objects.lines().nth(11).unwrap().starts_with("11,0.4,40,20,12,12,"));
}

#[test]
fn every_setting_is_taken_and_survives_a_file() {
    let all = "threshold=25 min-area=4 max-area=900 max-objects=3 cleanup=off shadows=keep \
               polarity=darker stabilize=on region=a=0,0,9,9 exclude=b=1,1,2,2 event-gap=2s \
               absorb-after=never window=1min sample=all fit-on=/empty.mp4 fit-start=2 fit-end=9s \
               model=/scene.model solver=pcp rank=3 schedule=general iterations=7 tolerance=0.01 \
               param=lambda=0.5 plain=on start=00:00:01 end=99 grey=on size=64x48 fps=12.5 \
               memory=512MiB";
    let mut settings = Settings::default();
    for (key, value) in all.split(' ').filter_map(|pair| pair.split_once('=')) {
        let before = settings.clone();
        settings.set(key, value).unwrap();
        assert_ne!(settings, before, "{key}");
    }
    let (file, mut loaded) = (tempfile::NamedTempFile::new().unwrap(), Settings::default());
    std::fs::write(&file, settings.to_toml()).unwrap();
    loaded.load(&file).unwrap();
    assert_eq!(loaded.to_toml(), settings.to_toml());
}

#[test]
fn a_matrix_is_decomposed() {
    let clean = |at: usize| (2.0 + ((at % 200) as f64).sin()) * (3.0 + ((at / 200) as f64).cos());
    let spike = |at: usize| if at.is_multiple_of(23) { 50.0 } else { 0.0 };
    let values = Vec::from_iter((0..200 * 100).map(|at| clean(at) + spike(at)));
    let matrix = Matrix::new(&values, 200, 100).unwrap();
    let mut options = SolveOptions::new(2);
    (options.solver, options.rank, options.schedule) = (Solver::Lrpca, 1, Schedule::default());
    (options.iterations, options.tolerance, options.noise) = (Some(300), Some(1e-7), None);
    options.params = BTreeMap::<String, f64>::new();
    options.check().unwrap();

    let watcher = Watcher::default();
    let parts = solve(matrix, &options, &watcher).unwrap();
    assert!(parts.stop().converged() && parts.stop() != Stop::Direct, "{}", parts.stop());
    assert_eq!((parts.rank(), parts.centre()), (1, None));
    assert_eq!((parts.left().len(), parts.right().len()), (matrix.rows(), matrix.columns()));
    assert_eq!(parts.iterations().len(), watcher.residuals.lock().unwrap().len());
    assert!((parts.low_rank()[23] - clean(23)).abs() < 1e-3);
    assert!((parts.sparse(matrix).unwrap()[23] - 50.0).abs() < 1e-3);

    let refusal = |values: &[f32], rows, columns, rank| {
        let matrix = Matrix::new(values, rows, columns);
        matrix.and_then(|matrix| solve(matrix, &SolveOptions::new(rank), &Silent)).unwrap_err()
    };
    assert_eq!(refusal(&[], 0, 0, 1), SolveError::Empty);
    assert_eq!(refusal(&[1.0], 1, 2, 1), SolveError::Shape { values: 1, rows: 1, columns: 2 });
    assert_eq!(refusal(&[1.0], 1, 1, 2), SolveError::Rank { rank: 2, rows: 1, columns: 1 });
    let infinite = SolveError::NotFinite { row: 2, column: 1, value: f64::INFINITY };
    assert_eq!(refusal(&[1.0, f32::INFINITY], 2, 1, 1), infinite);
    let cancelling = Watcher { cancels: true, ..Watcher::default() };
    assert_eq!(solve(matrix, &options, &cancelling), Err(SolveError::Cancelled));
}

#[test]
fn solvers_and_schedules_keep_their_names() {
    use Solver::{AltProj, Lrpca, Pca, Pcp, ScaledGd};
    let solvers = [Lrpca, ScaledGd, AltProj, Pcp, Solver::Robpca, Pca];
    for (solver, name) in
        solvers.into_iter().zip("lrpca scaledgd altproj pcp robpca pca".split(' '))
    {
        assert!(Solver::ALL.contains(&solver) && solver.label().eq_ignore_ascii_case(name));
        assert_eq!((name.parse(), Solver::try_from(solver.to_string())), (Ok(solver), Ok(solver)));
        assert!(solver.working_bytes(100, 10, 2) > 0);
        for Parameter { key, help, default, range, .. } in solver.parameters() {
            assert!(range.contains(default) && !help.is_empty(), "{key}");
        }
    }
    for name in ["general", "video", "synthetic-0.1", "synthetic-0.2", "synthetic-0.3"] {
        let schedule = Schedule::builtin(name).unwrap();
        assert!(Schedule::BUILTIN_NAMES.contains(&name));
        assert!(schedule.threshold(schedule.layers()) > 0.0 && schedule.step(1).is_some());
        assert_eq!(Schedule::from_toml(&schedule.to_toml()), Ok(schedule));
    }
}

#[test]
fn a_table_has_robust_components() {
    let line = (0..40).map(f64::from).flat_map(|x| [x, 2.0 * x + x.sin()]);
    let values = Vec::from_iter(line.chain([500.0, -500.0]));
    let mut robpca = Robpca::default();
    (robpca.k, robpca.kmax, robpca.alpha, robpca.seed) = (Some(1), 2, Some(0.75), 10_u32);
    robpca.directions = Directions::All;
    assert_eq!(["auto", "9"].map(str::parse), [Ok(Directions::Auto), Ok(Directions::Count(9))]);

    let fit = robpca.fit(&values, 2, &Silent).unwrap();
    assert!((fit.loadings()[1] / fit.loadings()[0] - 2.0).abs() < 0.05);
    assert!(fit.is_outlier(40) && fit.orthogonal_distances()[40] > fit.orthogonal_cutoff());
    assert!(fit.score_distances()[20] < fit.score_cutoff() && fit.variance_shares()[0] > 0.99);
    let lengths = [fit.centre(), fit.eigenvalues(), fit.scores()].map(<[f64]>::len);
    assert_eq!((fit.k(), lengths), (1, [2, 1, 41]));
    assert_eq!(robpca.fit_classical(&values, 2, &Silent).unwrap().h(), 41);
    assert_eq!(robpca.fit(&values[..4], 2, &Silent), Err(RobpcaError::TooFewObservations(2)));
    assert!(matches!(robpca.fit(&values, 3, &Silent), Err(RobpcaError::Shape { columns: 3, .. })));
}

/// Preferences, receipts and reports have no public reader, and are opened by the tests beside theirs.
#[test]
fn every_stored_file_of_the_library_opens() {
    let (folder, mut kinds) = (tempfile::tempdir().unwrap(), HashSet::new());
    let frames = pictures(folder.path());
    for entry in std::fs::read_dir("tests/fixtures").unwrap() {
        let (path, mut settings) = (entry.unwrap().path(), Settings::default());
        let name = path.file_name().unwrap().to_str().unwrap();
        let kind = name.split('-').next().unwrap().to_owned();
        match kind.as_str() {
            "settings" => settings.load(&path).unwrap(),
            "schedule" => {
                drop(Schedule::from_toml(&std::fs::read_to_string(&path).unwrap()).unwrap())
            }
            "background" => {
                let header = std::fs::read(&path).unwrap();
                let header = header.split(|&byte| byte == b'\n').nth(1).unwrap();
                let format =
                    &serde_json::from_slice::<serde_json::Value>(header).unwrap()["format"];
                settings.set("size", format!("{}x{}", format["width"], format["height"])).unwrap();
                settings.set("model", &path).unwrap();
                assert_eq!(Subtraction::new(&frames, settings).run(&Silent).unwrap().frames, 20);
            }
            _ => continue,
        }
        kinds.insert(kind);
    }
    assert_eq!(kinds.len(), 3);
}
