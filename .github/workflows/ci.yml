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
        pg: [14, 15, 16, 17, 18, 19]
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

  macos:
    name: PostgreSQL 18 on macOS
    runs-on: macos-15
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - name: Install PostgreSQL from Homebrew
        run: |
          brew install postgresql@18
          echo "$(brew --prefix postgresql@18)/bin" >>"$GITHUB_PATH"
      - name: Run the unit tests
        run: pipx run pytest -q test/unit
      # The other suites need libfaketime's Linux interface.
      - name: Build, install and check, as a user would
        run: |
          make -j "$(getconf _NPROCESSORS_ONLN)"
          make install
          initdb --no-locale --encoding=UTF8 "$RUNNER_TEMP/data"
          pg_ctl --wait -D "$RUNNER_TEMP/data" -l "$RUNNER_TEMP/server.log" start
          make installcheck
      - name: Show the differences
        if: failure()
        run: cat regression.diffs

  docker:
    name: Docker image
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v4
      - run: docker build -t ksid .
      - name: Make an ID in it
        run: |
          docker run -d --name ksid -e POSTGRES_HOST_AUTH_METHOD=trust ksid
          until docker exec ksid pg_isready -h localhost; do sleep 1; done
          docker exec ksid psql -U postgres -c 'CREATE EXTENSION ksid; SELECT ulid_generate()'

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
          - test-cross
          - test-memory
          - test-migrations
          - test-clients
          - test-engines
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
