# Publishes the book. In the repository's settings, Pages must have GitHub Actions as its source.
name: Book

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pages

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    permissions:
      contents: read
      pages: read
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Install Rust and mdBook
        run: |
          rustup toolchain install stable --profile minimal
          rustup default stable
          cargo install --locked mdbook@0.5.2
      - id: pages
        uses: actions/configure-pages@v5
      - run: cargo book check
      - run: mdbook build book
        env:
          # The page for a missing address finds its styles from here.
          MDBOOK_OUTPUT__HTML__SITE_URL: ${{ steps.pages.outputs.base_path }}/
      - uses: actions/upload-pages-artifact@v4
        with:
          path: target/book

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
