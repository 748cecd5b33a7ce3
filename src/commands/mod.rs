//! The commands. Each is a module with a clap `Args` and a `run(Args)`, and one line in the list below.

// Benchmarks
mod bench;
mod compare;

// Reports
mod report;

// Studies
mod study;

// Sealed files
mod decrypt;
mod encrypt;

// Other programs' files
mod inspect;
mod migrate;

// Transfer
mod receive;
mod send;

// The web page
mod ui;

// Ciphers
mod block;
mod list;
mod verify;

// Child processes
mod worker;

// Shell integration
mod completions;
mod man;

macro_rules! commands {
    ($($variant:ident => $module:ident,)*) => {
        #[derive(clap::Subcommand)]
        #[allow(clippy::large_enum_variant, reason = "only one is ever made")]
        pub enum Command {
            $($variant($module::Args),)*
        }

        impl Command {
            pub fn run(self) -> anyhow::Result<()> {
                match self {
                    $(Self::$variant(args) => $module::run(args),)*
                }
            }
        }
    };
}

// In the order of `--help`.
commands! {
    // Benchmarks
    Bench => bench,
    Compare => compare,

    // Reports
    Report => report,

    // Studies
    Study => study,

    // Sealed files
    Encrypt => encrypt,
    Decrypt => decrypt,

    // Other programs' files
    Migrate => migrate,
    Inspect => inspect,

    // Transfer
    Receive => receive,
    Send => send,

    // The web page
    Ui => ui,

    // Ciphers
    List => list,
    Verify => verify,
    Block => block,

    // Child processes
    Worker => worker,

    // Shell integration
    Completions => completions,
    Man => man,
}
