//! The tests of one model.

/// Tests that `model` holds, and that it fails with `message` without each of the safeguards.
macro_rules! check {
    ($model:ident $(, $test:ident: $safeguard:ident => $message:literal)* $(,)?) => {
        mod $model {
            #[test]
            fn holds() {
                gmp_models::check(concat!(module_path!(), "::holds"), None, super::$model);
            }

            $(
                #[test]
                #[should_panic(expected = $message)]
                fn $test() {
                    let test = concat!(module_path!(), "::", stringify!($test));
                    gmp_models::check(test, Some(gmp_models::Safeguard::$safeguard), super::$model);
                }
            )*
        }
    };
}
