# OpenBench runs `make EXE=name [EVALFILE=path]` here, and expects the engine beside this file.
# Add FEATURES=tune for an SPSA run.

EXE ?= cavalcade
FEATURES ?=
ROOT := ../..
TARGET ?= $(ROOT)/target

ifeq ($(OS),Windows_NT)
SUFFIX := .exe
endif

# Cargo would take a relative path to start from the project's root.
ifdef EVALFILE
override EVALFILE := $(if $(wildcard $(CURDIR)/$(EVALFILE)),$(CURDIR)/$(EVALFILE),$(EVALFILE))
export EVALFILE
endif

.PHONY: engine
engine:
	cargo build --release --locked --manifest-path $(ROOT)/Cargo.toml --target-dir "$(TARGET)" --bin cavalcade --features "$(FEATURES)"
	cp "$(TARGET)/release/cavalcade$(SUFFIX)" "$(EXE:.exe=)$(SUFFIX)"
