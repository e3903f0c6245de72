name: kerf

on:
  push:
  pull_request:
  schedule:
    - cron: "17 2 * * *"

permissions:
  contents: read

jobs:
  fuzz:
    runs-on: ubuntu-latest
    container: debian:12
    timeout-minutes: 60
    steps:
      - name: Install kerf
        env:
          KERF_GIT_URL: ${{ vars.KERF_GIT_URL }}
        run: |
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates git make
          git clone --depth 1 "${KERF_GIT_URL:?set this repository variable}" /tmp/kerf
          make -C /tmp/kerf install
      - uses: actions/checkout@v4
      - name: Fuzz
        env:
          BUDGET: ${{ github.event_name == 'schedule' && '30m' || '2m' }}
        run: |
          kerf build kernel.c
          kerf run --target ./kernel.so --engine libfuzzer --time "$BUDGET"
      - name: Keep the findings
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: kerf-out
          path: kerf-out
