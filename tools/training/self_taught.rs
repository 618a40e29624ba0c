//! The network that has learnt from nothing but the engine's own games. The self-play tools start
//! from it, so that what they make is self-taught too.

use cavalcade::eval::network::FILE;
use cavalcade::eval::network::format::NetworkFile;

/// A network that was built in with `EVALFILE` takes its place.
pub fn file() -> NetworkFile {
    let bytes = match option_env!("EVALFILE") {
        None | Some("") => include_bytes!("../../networks/self-taught.nnue"),
        Some(_) => FILE,
    };
    NetworkFile::from_bytes(bytes).expect("the build script or a test has checked it")
}
