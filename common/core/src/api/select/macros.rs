//! The syntax of a select.

/// Performs one of several channel operations, and evaluates to its arm.
///
/// | Case | Binds |
/// |---|---|
/// | `recv(rx) -> value => ..` | an `Option`, as from `recv` |
/// | `send(tx, x) -> result => ..` | a `Result`, as from `send` |
/// | `default => ..` | nothing; it runs if no other case is ready |
///
/// As in Go, every channel and value is evaluated once, in order, before the choice, which is
/// random among the cases that are ready. The value of a send that is not chosen is dropped.
/// Without a `default` it waits, and *may switch*. It allocates only to keep values of
/// about 4 KiB or more off the stack.
///
/// ```
/// # use stage1_gm_global_lock::{chan, run, select};
/// # unsafe { run(|| {
/// let (tx, rx) = chan(1);
/// let mut log = Vec::new();
/// for n in 0..3 {
///     select! {
///         send(tx, n) -> result => result.unwrap(),
///         recv(rx) -> value => log.push(value),
///     }
/// }
/// assert_eq!(log, [Some(0)]);
/// # }) }
/// ```
#[doc(alias = "selectgo")]
#[doc(hidden)]
#[macro_export]
macro_rules! __select_arms {
    ($($arms:tt)*) => {
        $crate::__select!([] [] $($arms)*)
    };
}

/// Takes the arms one at a time: `[cases so far] [default] the rest`.
///
/// Each step declares a variable named `case`, which hygiene keeps apart from all the others. An
/// arm is matched in one step, so that a long select stays within the compiler's recursion limit.
#[doc(hidden)]
#[macro_export]
macro_rules! __select {
    ([$($cases:tt)*] [] default => $body:block $(,)? $($kind:ident $($rest:tt)*)?) => {
        $crate::__select!([$($cases)*] [$body] $($kind $($rest)*)?)
    };
    ([$($cases:tt)*] [] default => $body:expr $(, $($rest:tt)*)?) => {
        $crate::__select!([$($cases)*] [$body] $($($rest)*)?)
    };
    ([$($cases:tt)*] $default:tt $op:ident $operands:tt -> $result:pat => $body:block $(,)? $($kind:ident $($rest:tt)*)?) => {
        $crate::__select!([$($cases)* (case $op $operands $result => $body)] $default $($kind $($rest)*)?)
    };
    ([$($cases:tt)*] $default:tt $op:ident $operands:tt -> $result:pat => $body:expr $(, $($rest:tt)*)?) => {
        $crate::__select!([$($cases)* (case $op $operands $result => $body)] $default $($($rest)*)?)
    };

    ([$(($case:ident $op:ident ($channel:expr $(, $value:expr)? $(,)?) $result:pat => $body:expr))*] [$($default:expr)?]) => {{
        // The cases end before the arm runs, so that the arm may assign to a channel's variable.
        #[allow(unused_mut, unused_variables, unused_assignments, clippy::unused_unit)]
        let ($($case,)*) = {
            $(
                let channel = &$channel;
                let mut $case = $crate::__select_case::Case::$op(channel $(, $value)?);
            )*
            let chosen = $crate::__select!(@choose [$($case.erase()),*] $($default)?);
            let mut index = 0;
            ($({
                index += 1;
                $case.result_if(chosen + 1 == index)
            },)*)
        };
        $(if let ::core::option::Option::Some(result) = $case {
            let $result = result.into_inner();
            $body
        } else)* {
            $crate::__select!(@otherwise $($default)?)
        }
    }};

    (@choose $cases:tt) => { $crate::__select_case::wait($cases) };
    (@choose $cases:tt $default:expr) => { $crate::__select_case::try_now($cases) };
    (@otherwise) => { ::core::unreachable!("a select without a default chooses a case") };
    (@otherwise $default:expr) => { $default };

    ($($unknown:tt)*) => {
        ::core::compile_error!(
            "expected `recv(rx) -> value => ..`, `send(tx, x) -> result => ..` or one `default => ..`"
        )
    };
}
