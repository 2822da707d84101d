# Fails if any drill loses, duplicates or strands a message, and if a drill proves nothing.
name: relcheck

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  zero-loss:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22

      # Build your service here, and start any database that it needs. relcheck starts a RabbitMQ of its own.
      - name: Install the project
        if: hashFiles('package-lock.json') != ''
        run: npm ci

      # relcheck is on no public registry. Have it as a dev dependency, or set the repository variable
      # RELCHECK_PACKAGE to the path or URL of the tarball that `npm pack` makes of it.
      - name: Find relcheck
        env:
          RELCHECK_PACKAGE: ${{ vars.RELCHECK_PACKAGE }}
        run: |
          if [ -x node_modules/.bin/relcheck ]; then
            echo "$PWD/node_modules/.bin" >> "$GITHUB_PATH"
          elif [[ "$RELCHECK_PACKAGE" == *.tgz ]]; then
            # npm would take a bare vendor/relcheck.tgz for the name of a GitHub repository.
            [[ "$RELCHECK_PACKAGE" == /* || "$RELCHECK_PACKAGE" == *://* ]] || RELCHECK_PACKAGE="./$RELCHECK_PACKAGE"
            npm install --global --prefix "$RUNNER_TEMP/relcheck" "$RELCHECK_PACKAGE"
            echo "$RUNNER_TEMP/relcheck/bin" >> "$GITHUB_PATH"
          else
            echo "::error::Add relcheck as a dev dependency, or set the variable RELCHECK_PACKAGE to its .tgz file."
            exit 1
          fi

      - name: Assert zero loss
        run: relcheck chaos all --app relcheck.yaml --junit relcheck.xml --html relcheck.html --markdown "$GITHUB_STEP_SUMMARY"

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: relcheck
          path: |
            relcheck.xml
            relcheck.html
