format: jb-book
root: book/index
parts:
  - caption: Verdicts
    chapters:
      - file: notebooks/claims
      - file: book/contents
      - file: book/glossary
      - file: book/deviations
      - file: book/status
  - caption: ORIGAMI
    chapters:
      - file: notebooks/folding
      - file: notebooks/wildfire
      - file: notebooks/active_learning
      - file: notebooks/objectives
      - file: notebooks/decisions
      - file: notebooks/amortization
      - file: notebooks/speed
  - caption: RecourseNet
    chapters:
      - file: notebooks/recourse
      - file: notebooks/retakes
      - file: notebooks/real_retakes
  - caption: Use the methods
    chapters:
      - file: notebooks/fold_tutorial
      - file: notebooks/retake_tutorial
      - file: book/guide/classifier
      - file: book/guide/own-data
      - file: book/guide/library
      - file: book/guide/photos
      - file: book/guide/recourse
      - file: book/guide/api
  - caption: Rerun the book
    chapters:
      - file: book/guide/running
      - file: book/guide/data
      - file: book/guide/own-rule
      - file: book/guide/gpu
      - file: book/guide/cluster
      - file: book/guide/trials
      - file: book/guide/maintaining
      - file: book/references
