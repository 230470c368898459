format: jb-book
root: book/index
parts:
  - caption: Verdicts
    chapters:
      - file: notebooks/claims
  - caption: ORIGAMI
    chapters:
      - file: notebooks/folding
      - file: notebooks/wildfire
      - file: notebooks/active_learning
      - file: notebooks/objectives
      - file: notebooks/amortization
      - file: notebooks/speed
  - caption: Guide
    chapters:
      - file: book/guide/running
      - file: book/guide/library
      - file: book/guide/data
      - file: book/guide/trials
      - file: book/guide/maintaining
      - file: book/references
