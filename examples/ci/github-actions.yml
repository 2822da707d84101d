# Copy this to .github/workflows/relcheck.yml. It expects relcheck.yaml at the root of the repository, and
# relcheck's tarball (from `npm pack`) at vendor/relcheck.tgz.
name: relcheck
on: [push, pull_request]
permissions:
  contents: read
env:
  DRILLS: all

jobs:
  drill:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm install --global ./vendor/relcheck.tgz
      # Install and build your service here.
      - name: Run this shard
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        # Exit codes 1 and 3 are verdicts on one part. The next job gives the verdict on the whole.
        run: relcheck chaos "$DRILLS" --shard "$SHARD" --out shard || [[ $? == [13] ]]
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: relcheck-shard-${{ matrix.shard }}
          path: shard
          overwrite: true

  verdict:
    needs: drill
    # It also runs when a shard has died, and is then inconclusive.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - run: npm install --global ./vendor/relcheck.tgz
      - uses: actions/download-artifact@v5
        with:
          pattern: relcheck-shard-*
          path: shards
      - name: Join the shards
        run: relcheck report shards --html report/index.html --junit report/junit.xml --markdown "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: relcheck-report
          path: report
          overwrite: true
