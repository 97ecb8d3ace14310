# This workflow has not yet run. It passes actionlint (`./dev lint-workflow`).
name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  CARGO_TARGET_DIR: ${{ github.workspace }}/target

jobs:
  linux:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: Swatinem/rust-cache@v2
      - run: .ci/run

  # With no GPU, DX12 falls back on WARP, its software adapter.
  windows:
    runs-on: windows-latest
    timeout-minutes: 120
    env:
      WGPU_BACKEND: dx12
      MATERIAL_FX_REQUIRE_GPU: 1
    steps:
      # The fixtures and the manual are compared byte for byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: Swatinem/rust-cache@v2
      - run: cargo test --locked --no-fail-fast

  macos:
    runs-on: macos-latest
    timeout-minutes: 120
    env:
      WGPU_BACKEND: metal
      MATERIAL_FX_REQUIRE_GPU: 1
    steps:
      - uses: actions/checkout@v4
      - uses: Swatinem/rust-cache@v2
      - run: cargo test --locked --no-fail-fast

  wasm:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    strategy:
      matrix:
        backend: [webgl2, webgpu]
    steps:
      - uses: actions/checkout@v4
      - run: rustup target add wasm32-unknown-unknown
      - uses: Swatinem/rust-cache@v2
        with:
          key: ${{ matrix.backend }}
      - run: >-
          cargo build --locked --example showcase --profile web --target wasm32-unknown-unknown
          --features bevy/${{ matrix.backend }}
