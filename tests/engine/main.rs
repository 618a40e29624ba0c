//! All integration tests, in one program so that the engine is compiled into them once.

mod benchmarks;
mod clock;
mod commands;
mod epd;
mod evaluation;
mod layers;
mod long_counts;
mod mates;
mod networks;
mod notation;
mod options;
mod perft;
mod pgn;
mod pgn_dialects;
mod play;
mod protocols;
mod review;
mod rules;
mod search;
mod searching;
mod settings;
mod sight;
mod strength;
mod support;
mod table;
#[cfg(feature = "syzygy")]
mod table_writer;
#[cfg(feature = "syzygy")]
mod tablebases;
mod threads;
mod uci;
mod xboard;
