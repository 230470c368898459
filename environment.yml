# conda env create -f environment.yml && conda activate refold && refold book
name: refold
channels: [conda-forge, nodefaults]
dependencies:
  - python=3.11
  - cvxpy>=1.6
  - filelock>=3
  - hypothesis
  - ipykernel>=6.29
  - joblib>=1.4
  - jupyter-book>=1.0.4,<2
  - jupytext>=1.16
  - librosa>=0.11
  - matplotlib-base>=3.9
  - netcdf4>=1.7
  - numba>=0.60
  - numpy>=2
  - pandas>=2.2
  - papermill>=2.6
  - pillow>=10
  - pip
  - pyarrow>=17
  - pysoundfile>=0.12
  - pytest
  - pytorch>=2.5
  - pyyaml>=6
  - rasterio>=1.4
  - safetensors>=0.4
  - scikit-learn>=1.5
  - scipy>=1.13
  - threadpoolctl>=3
  - timm>=1
  - tqdm>=4.66
  - trimesh>=4.6
  - typer>=0.15
  - xarray>=2024.7
  - pip:
      - mitsuba>=3.7
      - sphinx-mathjax-offline
      - --editable .
