use super::load;
use crate::{DataFlags, Interpolation};

#[test]
fn gaps_and_uneven_times_follow_the_rule() {
    let text = "time,x,y\n10,0,\n11,1,4\n12,,4\n13,3,4\n15,9,NA\n16,,\n";
    for (interpolation, x) in [
        (Interpolation::Linear, [0.0, 1.0, 2.0, 3.0, 6.0, 9.0]),
        (Interpolation::Hold, [0.0, 1.0, 1.0, 3.0, 3.0, 9.0]),
    ] {
        let dataset = load(
            "a.csv",
            text,
            &DataFlags { interpolation: Some(interpolation), ..DataFlags::default() },
        )
        .unwrap();
        assert_eq!(dataset.examples[0].trace.values(), [x, [4.0; 6]].concat());
        assert!(
            dataset.warnings[0].contains("resampled to a step of 1")
                && dataset.warnings[1].contains("filled gaps")
        );
    }
}

#[test]
fn noise_in_the_times_does_not_change_the_step() {
    for (origin, step) in [(0.0, 0.3), (1.7e9, 0.01), (5.0, 1.0 / 3.0)] {
        let rows: String =
            (0..2000).map(|row| format!("{},{row}\n", origin + f64::from(row) * step)).collect();
        let dataset = load("a.csv", format!("time,x\n{rows}"), &DataFlags::default()).unwrap();
        assert!(
            (dataset.signature.step / step - 1.0).abs() < 1e-8 && dataset.warnings.is_empty(),
            "{:?}",
            dataset.signature
        );
    }
}
