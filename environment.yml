# From the top of a clone: micromamba create -f environment.yml (or conda env create -f ...)
name: mdad
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - backports.zstd>=1.0
  - charset-normalizer>=3.4
  - click>=8.4
  - ipykernel>=6.29
  - ipywidgets>=8.1
  - jinja2>=3.1
  - joblib>=1.5
  - jupyterlab>=4.2
  - latex2mathml>=3.77
  - matplotlib-base>=3.9
  - msgspec>=0.19
  - nbconvert-core>=7.16
  - numba>=0.61
  - numpy>=2.0
  - pandas>=2.2
  - papermill>=2.6
  - platformdirs>=4
  - pooch>=1.8
  - pyarrow>=17
  - pygments>=2.17
  - python-calamine>=0.3
  - pyyaml>=6
  - scikit-learn>=1.5
  - scipy>=1.15
  - seaborn-base>=0.13
  - statsmodels>=0.14.4
  - threadpoolctl>=3.5
  - tqdm>=4.66
  # For --scheduler, and for the tests.
  - distributed>=2025.1
  - hatchling>=1.27
  - hypothesis
  - openpyxl
  - pytest
  - pytest-xdist
  - pip
  - pip:
      - --editable .[embeddings]
