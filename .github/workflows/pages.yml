name: Publish

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency: pages

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: ./.github/actions/install
      - run: make book ARGS=--export
        env:
          REFOLD_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html
      - uses: actions/upload-artifact@v7
        with:
          name: notebooks
          path: _build/notebooks/*.ipynb

  # Colab opens only an .ipynb file in a GitHub repository, so the links lead to this branch.
  # It holds the chapters, and the notebook that runs Table 5.2 on a GPU.
  notebooks:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v6
      - run: git switch --orphan refold-notebooks
      - uses: actions/download-artifact@v7
        with:
          name: notebooks
      - run: |
          git add -- *.ipynb
          git -c user.name=github-actions -c user.email=github-actions@github.com \
            commit --message "Publish the notebooks of $GITHUB_SHA"
          git push --force origin refold-notebooks

  deploy:
    needs: notebooks
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
