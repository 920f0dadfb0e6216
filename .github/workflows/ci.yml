name: CI

on:
  push:
  pull_request:
  schedule:
    - cron: "17 4 1 * *" # monthly, to meet PostgreSQL's minor releases

permissions:
  contents: read

jobs:
  test:
    name: PostgreSQL ${{ matrix.pg }} on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        pg: [14, 15, 16, 17, 18]
        os: [ubuntu-24.04]
        include:
          - { pg: 18, os: ubuntu-24.04-arm }
    env:
      MAJOR: ${{ matrix.pg }}
      PG_CONFIG: /usr/lib/postgresql/${{ matrix.pg }}/bin/pg_config
      COPT: -Werror
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the upgrade tests build the last release
      - name: Install PostgreSQL from the PostgreSQL project's packages
        run: |
          sudo apt-get update
          sudo apt-get install -y postgresql-common
          sudo /usr/share/postgresql-common/pgdg/*.sh -p -i -v "$MAJOR"
      - name: Build, install and check, as a user would
        run: |
          make -j "$(nproc)"
          sudo make install PG_CONFIG="$PG_CONFIG"
          pg_virtualenv -v "$MAJOR" make installcheck
      - name: Run every suite
        run: make test
      - name: Show the differences
        if: failure()
        run: find . -name regression.diffs -exec cat {} +

  task:
    name: make ${{ matrix.task }}
    runs-on: ubuntu-24.04
    container:
      image: debian:12 # formatters disagree between versions, so fix which ones
      options: --init --shm-size=1g
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        task:
          - lint
          - test-assert
          - test-differential PG=18 DIFFERENTIAL='--count 100000'
          - test-memory
          - test-migrations
          - test-clients
          - test-packages
          - test-matrix VERSIONS=18 # includes pg_upgrade from 14
          - fuzz FUZZ_SECONDS=30
    steps:
      - name: Install what checkout and make need
        run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git make
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - name: Let the container's root use the checkout
        run: chown -R root .
      - run: make ${{ matrix.task }}
