name: Install Refold
description: Create .venv, with a CPU build of torch
runs:
  using: composite
  steps:
    - uses: actions/setup-python@v5
      with:
        python-version: "3.11"
        cache: pip
    - shell: bash
      run: |
        python -m venv .venv
        .venv/bin/pip install torch torchvision --index-url https://download.pytorch.org/whl/cpu
        make install
