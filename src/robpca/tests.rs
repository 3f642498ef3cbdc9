use std::sync::Mutex;

use nalgebra::{DMatrix, DVector};
use proptest::prelude::*;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Distribution, StandardNormal};

use super::*;
use crate::progress::{Monitor, Silent};

#[derive(Default)]
struct Warnings(Mutex<String>);

impl Monitor for Warnings {
    fn warning(&self, message: &str) {
        self.0.lock().unwrap().push_str(message);
    }
}

fn normal(rows: usize, columns: usize, seed: u64) -> DMatrix<f64> {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    DMatrix::from_fn(rows, columns, |_, _| StandardNormal.sample(&mut random))
}

/// Points near the plane of the first two variables. The first fifth is a cluster far off it.
fn planted(variables: usize, n: usize, seed: u64) -> DMatrix<f64> {
    normal(variables, n, seed).map_with_location(|variable, point, value| match variable {
        0 => 5.0 * value,
        1 => 3.0 * value,
        2 if point < n / 5 => 25.0 + value,
        _ => 0.1 * value,
    })
}

fn with_k(k: usize) -> Robpca {
    Robpca { k: Some(k), ..Robpca::default() }
}

fn fit(options: &Robpca, points: &DMatrix<f64>) -> PrincipalComponents {
    options.fit(points.as_slice(), points.nrows(), &Silent).unwrap()
}

fn loadings(fit: &PrincipalComponents) -> DMatrix<f64> {
    DMatrix::from_row_slice(fit.centre().len(), fit.k(), fit.loadings())
}

fn degrees_from_planted_plane(fit: &PrincipalComponents) -> f64 {
    loadings(fit).rows(0, 2).singular_values().min().min(1.0).acos().to_degrees()
}

fn are_close(found: &[f64], expected: &[f64], factor: f64) -> bool {
    found
        .iter()
        .zip(expected)
        .all(|(a, b)| (a - factor * b).abs() <= 1e-7 * factor * (1.0 + b.abs()))
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::with_cases(24)
    })]

    #[test]
    fn the_fit_follows_a_rotation_a_shift_and_a_scale(
        seed: u64, variables in 3..70_usize, n in 30..60_usize, power in -30..30,
    ) {
        let points = planted(variables, n, seed);
        let scale = 10_f64.powi(power);
        let rotation = normal(variables, variables, !seed).qr().q();
        let shift = normal(variables, 1, seed ^ 1).column(0) * 100.0;
        let mut moved = &rotation * &points;
        super::axes::subtract(&mut moved, &shift);
        let (before, after) = (fit(&with_k(2), &points), fit(&with_k(2), &(moved * scale)));

        let centre = &rotation * DVector::from_column_slice(before.centre()) - shift;
        prop_assert!(are_close(after.centre(), centre.as_slice(), scale));
        let cosines = (rotation * loadings(&before)).tr_mul(&loadings(&after)).diagonal().abs();
        prop_assert!(are_close(cosines.as_slice(), &[1.0, 1.0], 1.0));
        prop_assert!(are_close(after.eigenvalues(), before.eigenvalues(), scale * scale));
        prop_assert!(are_close(after.score_distances(), before.score_distances(), 1.0));
        prop_assert!(are_close(after.orthogonal_distances(), before.orthogonal_distances(), scale));
        prop_assert!((0..n).all(|row| after.is_outlier(row) == before.is_outlier(row)));
    }

    #[test]
    fn a_fifth_of_outliers_turns_only_the_classical_subspace(
        seed: u64, variables in 3..30_usize, n in 60..900_usize,
    ) {
        let points = planted(variables, n, seed);
        let options = Robpca { directions: Directions::Count(250), ..with_k(2) };
        let robust = fit(&options, &points);
        let classical = options.fit_classical(points.as_slice(), variables, &Silent).unwrap();
        prop_assert!(degrees_from_planted_plane(&robust) < 4.0);
        prop_assert!(degrees_from_planted_plane(&classical) > 60.0);
        prop_assert!((0..n / 5).all(|row| robust.is_outlier(row)));
    }

    #[test]
    fn small_tables_full_of_ties_give_finite_numbers_or_a_reason(
        variables in 1..6_usize,
        values in prop::collection::vec(prop::sample::select(&[0.0, 0.0, 0.0, 0.1, 7.0]), 0..90),
        k in prop::option::of(1..7_usize),
        alpha in prop::option::of(0.5..=1.0),
    ) {
        for rows in 0..=values.len() / variables {
            let options = Robpca { k, alpha, ..Robpca::default() };
            match options.fit(&values[..rows * variables], variables, &Silent) {
                Ok(fit) => {
                    let all = [fit.score_distances(), fit.loadings(), &[fit.orthogonal_cutoff()]];
                    prop_assert!(all.concat().iter().all(|value| value.abs() < 1e6), "{fit:?}");
                }
                Err(RobpcaError::NoSpread | RobpcaError::TooFewObservations(_)) => {}
                Err(other) => prop_assert!(false, "{other}"),
            }
        }
    }
}

#[test]
fn eigenvalues_and_cutoffs_are_calibrated_on_normal_data() {
    let points = planted(8, 7500, 1).columns(1500, 6000).into_owned();
    let fit = fit(&Robpca { directions: Directions::Count(100), ..Robpca::default() }, &points);
    assert_eq!(fit.k(), 2);
    assert!(
        (fit.eigenvalues()[0] / 25.0 - 1.0).abs() + (fit.eigenvalues()[1] / 9.0 - 1.0).abs() < 0.1
    );
    let flagged = (0..6000).filter(|&row| fit.is_outlier(row)).count();
    assert!((240..480).contains(&flagged), "{flagged} rows, where about 5% are expected");
}

#[test]
fn a_wild_value_changes_nothing_but_its_own_row() {
    for variables in [5, 80] {
        let mut points = planted(variables, 50, 2);
        points[(2, 0)] = 1e4;
        let far = fit(&with_k(2), &points);
        points[(2, 0)] = 1e30;
        let wild = fit(&with_k(2), &points);
        assert!(are_close(wild.eigenvalues(), far.eigenvalues(), 1.0), "{variables} variables");
        assert!(wild.is_outlier(0));
    }
}

#[test]
fn an_exact_fit_goes_on_in_fewer_dimensions_and_says_so() {
    // A tenth of the points lie off the plane, too close to it for outlyingness to tell.
    let mut points = normal(3, 100, 3);
    (0..100).for_each(|point| {
        points[(2, point)] = if point % 10 == 0 { 1e-4 * (point as f64 - 45.0) } else { 0.0 }
    });
    let points = normal(3, 3, 4).qr().q() * points;
    let warnings = Warnings::default();
    let fit = with_k(3).fit(points.as_slice(), 3, &warnings).unwrap();
    assert_eq!(fit.k(), 2);
    assert!(warnings.0.lock().unwrap().contains("exactly in 2 of the 3 dimensions"));
    let off_plane: Vec<_> = (0..100).filter(|&row| fit.orthogonal_distances()[row] > 0.0).collect();
    assert_eq!(off_plane, (0..100).step_by(10).collect::<Vec<_>>());
    assert!(off_plane.iter().all(|&row| fit.is_outlier(row)));
}

#[test]
fn a_column_that_is_a_sum_of_others_adds_no_component() {
    let mut points = normal(3, 60, 5).add_scalar(1000.0);
    points.set_row(2, &(points.row(0) + points.row(1)));
    let warnings = Warnings::default();
    let fit = with_k(3).fit(points.as_slice(), 3, &warnings).unwrap();
    assert!(warnings.0.lock().unwrap().contains("k is 2 and not 3"));
    assert_eq!(fit.orthogonal_distances(), [0.0; 60]);
}

#[test]
fn the_thread_count_does_not_change_the_result() {
    let points = planted(6, 700, 6);
    let options = Robpca { directions: Directions::Count(500), ..Robpca::default() };
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| fit(&options, &points))
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn bad_requests_are_refused() {
    struct Cancelled;
    impl Monitor for Cancelled {
        fn is_cancelled(&self) -> bool {
            true
        }
    }
    let refusal = |options: Robpca, values: &[f64]| options.fit(values, 2, &Silent).unwrap_err();
    let points = normal(2, 5000, 7);
    let values = points.as_slice();
    assert_eq!(with_k(1).fit(values, 2, &Cancelled), Err(RobpcaError::Cancelled));
    assert_eq!(refusal(with_k(1), &[3.0; 20]), RobpcaError::NoSpread);
    assert_eq!(refusal(with_k(1), &values[..4]), RobpcaError::TooFewObservations(2));
    assert!(matches!(refusal(with_k(1), &values[..7]), RobpcaError::Shape { .. }));
    assert!(matches!(refusal(with_k(1), &[1.0, f64::NAN]), RobpcaError::Value { column: 1, .. }));
    let alpha = refusal(Robpca { alpha: Some(0.25), ..with_k(1) }, values);
    assert_eq!(alpha.to_string(), "alpha is 0.25, but must be from 0.5 to 1");
    let directions = refusal(Robpca { directions: Directions::All, ..with_k(1) }, values);
    assert!(directions.to_string().starts_with("directions is 12497500"));
}
